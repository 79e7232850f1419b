"""Whatever the recipe can make, the detector can use."""

import cv2
import numpy as np
import pytest

pytest.importorskip("skl2onnx")

from appliance.assays.hemocytometer.paper.detector import find_cells
from appliance.assays.hemocytometer.paper.features import Feature
from appliance.assays.hemocytometer.paper.search import search_levels
from appliance.imaging.frame import Frame
from models.training.paper import training
from models.training.paper.classifiers import GRIDS, Classifier
from models.training.paper.fields import Field, random_view
from models.training.paper.windows import Windows, describe, joined, label_windows

CENTRES = [(30, 30), (90, 40), (40, 90)]


def rings_and_a_line(group):
    pixels = np.full((120, 150), 150, np.uint8)
    for centre in CENTRES:
        cv2.circle(pixels, centre, 7, 40, 2)
    cv2.line(pixels, (125, 0), (130, 120), 250, 3)
    boxes = np.array([(x - 7.5, y - 7.5, 16, 16) for x, y in CENTRES])
    return Field("drawn", group, Frame(pixels), boxes, np.full(3, 16.0), 16.0, np.zeros(pixels.shape, bool))


@pytest.mark.parametrize("name", GRIDS)
def test_the_exported_model_gives_scikit_learns_probabilities(name):
    rng = np.random.default_rng(0)
    rows = rng.random((150, 12), np.float32)
    windows = Windows(rows[:120], rows[:120, :3].sum(axis=1) > 1.5, np.arange(120) % 3)
    classifier = Classifier(name, GRIDS[name][0] | {"trees": 10})
    expected = classifier.fit(windows, 0, probabilities=True).predict_proba(rows[120:])[:, 1]
    network = training.load(classifier.to_model(windows, 0, Feature("hog", {"cell_px": 6}), 0.5))
    np.testing.assert_allclose(network(rows[120:])[-1][:, -1], expected, atol=0.01)


@pytest.mark.parametrize("name", training.FEATURE_GRIDS)
def test_a_model_tells_the_detector_its_features(name):
    field, feature = rings_and_a_line("a"), Feature(name, training.FEATURE_GRIDS[name][0])
    levels = search_levels(field.frame, field.typical_diameter_px)
    windows = joined([part for level in levels for part in describe(feature, level, *label_windows(field, level), 0)])
    model = Classifier("knn", {"neighbours": 1}).to_model(windows, 0, feature, 0.5)
    assert training.tally_field(field, find_cells(field.frame, training.load(model), 16)).matched == len(CENTRES)


def test_training_learns_rings_and_not_lines():
    fields = [rings_and_a_line(group) for group in "abcdef"]
    trained = training.train(fields, training.Plan("hog", "rbf-svm", folds=3, mining_rounds=1, seed=0))
    assert trained.f1["drawn"] > 0.9


def test_boxes_turn_with_the_picture():
    rng = np.random.default_rng(0)
    for _ in range(8):
        view = random_view(rings_and_a_line("a"), rng)
        for x, y, _, height in view.boxes:
            assert view.frame.pixels[int(y + height / 2), int(x + 1)] == 40


def test_no_group_lies_in_two_folds():
    folds = training.grouped_folds([rings_and_a_line(group) for group in "abcdabcd"], 3)
    assert set(folds) == {0, 1, 2}
    assert folds[:4].tolist() == folds[4:].tolist()
