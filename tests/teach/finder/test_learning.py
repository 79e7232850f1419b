"""Finders taught briefly on drawn fields."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from appliance.assays.findings import FoundObject
from appliance.assays.registry import load_assay
from appliance.errors import UsageError
from appliance.evaluation.detection import detection_scores, tally
from appliance.imaging.frame import Frame, PixelSize
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.ruling import BRIGHT, DARK
from appliance.simulation.view import View
from appliance.teach.finder.learning import learn_finder
from appliance.teach.finder.marks import Marks
from appliance.teach.finder.model import Finder
from appliance.teach.finder.objections import check_fit
from appliance.teach.finder.scenes import scenes_of
from appliance.teach.finder.trial import Trial, best_score, unmarked_clumps
from appliance.teach.labelled import LabelledField, pixels_sha256
from appliance.teach.lesson import Lesson, learn
from appliance.teach.model import TaughtModel
from appliance.vision.network import MODELS
from appliance.vision.outlines import Outlines

CHAMBER, NUCLEI = load_assay("hemocytometer"), load_assay("nuclei")


def field(seed, *, rods=True, count=24, zoom=1.0):
    """Rods among round specks that are no cells, or else glowing nuclei with their masks."""
    rng = np.random.default_rng(seed)
    ids, specks = np.zeros((2, round(360 * zoom), round(360 * zoom)), np.uint8)
    for number, place in enumerate(rng.permutation(36), start=1):
        centre = tuple(((np.array(divmod(place, 6)) * 56 + 40 + rng.uniform(-8, 8, 2)) * zoom).tolist())
        if number <= count:
            cv2.ellipse(ids, (centre, (30 * zoom, (6 if rods else 20) * zoom), rng.uniform(0, 180)), number, -1)
        elif rods:
            cv2.ellipse(specks, (centre, (16 * zoom, 16 * zoom), 0), 1, -1)
    light = 170.0 - 70 * (ids + specks > 0) if rods else 10.0 + 120 * (ids > 0)
    frame = Frame((cv2.GaussianBlur(light, (0, 0), zoom) + rng.normal(0, 2, ids.shape)).clip(0).astype(np.uint8))
    objects = [FoundObject(n, *box, "", 1) for n, box in enumerate(Outlines.of_mask(ids).boxes.tolist(), start=1)]
    mask = None if rods else ids
    return LabelledField(f"{seed}.png", "", pixels_sha256(frame), objects, True, {}, lambda: frame, lambda: mask)


def f1(finder, known, frame=None):
    found = finder.detect(frame or known.frame(), CHAMBER.parse_settings({})).as_objects("cell")
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in known.objects])
    return detection_scores([tally(found, boxes, ["cell"] * len(boxes))])["f1"]


@pytest.fixture(scope="module")
def rods_file():
    return learn_finder(CHAMBER, [field(seed) for seed in range(3)], effort=0.22)


@pytest.fixture(scope="module")
def rods(rods_file):
    return Finder(rods_file)


def classed(known, label_of):
    return replace(known, objects=[replace(each, label=label_of(each)) for each in known.objects])


def two_toned(seed):
    """The rods of its upper half are darker."""
    known = field(seed)
    pixels = known.frame().pixels
    pixels[:180] = (170 + 1.6 * (pixels[:180] - 170.0)).astype(np.uint8)
    return classed(known, lambda each: "dark" if each.centre[1] < 180 else "pale")


def simulated(seed):
    """Dyed round cells, labelled as the shipped network sees them."""
    frame = Frame(SimulatedChamber(seed, viability=0.5).render(View(um_per_px=1.4, width=480, height=400)))
    objects = Analyser(CHAMBER).analyse(frame, "a.png").findings.objects
    cells = [each for each in objects if each.label != "debris"]
    return LabelledField(f"{seed}.png", "", pixels_sha256(frame), cells, True, {}, lambda: frame, lambda: None)


def test_a_lesson_with_classes_keeps_its_finder_only_where_that_does_better(rods_file, monkeypatch):
    monkeypatch.setattr("appliance.teach.finder.learning.learn_finder", lambda *_, **__: rods_file)
    for fields, finder in ([two_toned(0), two_toned(1)], "taught"), ([simulated(0), simulated(1)], None):
        card = TaughtModel(Path("lab.onnx"), learn(CHAMBER, Lesson(fields))).card
        assert (card.finder, card.classifies) == (finder, True)


def test_the_assays_own_labels_given_at_random_stop_the_whole_lesson(rods_file, monkeypatch):
    monkeypatch.setattr("appliance.teach.finder.learning.learn_finder", lambda *_, **__: rods_file)
    fields = [classed(field(seed), lambda each: ("live", "dead")[each.id % 2]) for seed in range(3)]
    with pytest.raises(UsageError, match=r"labels contradict each other.*--learn finding"):
        learn(CHAMBER, Lesson(fields))


@pytest.mark.parametrize("ruling", [BRIGHT, DARK])
def test_a_ruling_that_it_never_saw_is_no_rods(rods, ruling):
    empty = SimulatedChamber(cells_per_ml=0, dye=False, ruling=ruling, debris_per_mm2=0)
    pixels = empty.render(View(um_per_px=2, width=500, height=400))
    assert len(rods.detect(Frame(pixels), CHAMBER.parse_settings({})).boxes) < 3


def test_rods_are_learnt_and_the_round_specks_among_them_unlearnt(rods):
    assert f1(rods, field(10)) > 0.95
    assert rods.facts.held_out_f1 > 0.85


@pytest.mark.parametrize("zoom", [0.6, 1.5])
def test_they_are_found_under_another_objective(rods, zoom):
    assert f1(rods, field(11, zoom=zoom)) > 0.85


@pytest.mark.parametrize("pixels", [field(12, count=0).frame().pixels, np.zeros((3, 90, 3), np.uint8)])
def test_a_field_without_them_has_none(rods, pixels):
    assert len(rods.detect(Frame(pixels), CHAMBER.parse_settings({})).boxes) == 0


def test_masks_teach_outlines_and_the_same_fields_in_any_order_teach_the_same_file():
    fields, new = [field(seed, rods=False) for seed in range(2)], field(5, rods=False)
    steps = []
    content = learn_finder(NUCLEI, fields, effort=0.02, after_step=lambda *step: steps.append(step))
    assert content == learn_finder(NUCLEI, fields[::-1], effort=0.02)
    assert steps[-1] == (len(steps), len(steps))
    detected = Finder(content).detect(new.frame(), NUCLEI.parse_settings({}))
    found, true = detected.id_mask > 0, new.id_mask() > 0
    assert len(detected.boxes) == len(new.objects)
    assert (found & true).sum() > 0.85 * (found | true).sum()


def scaled(known, factor):
    return replace(known, objects=[each.scaled(factor, factor) for each in known.objects])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([], "has 0; add 15"),
        ([field(0, count=9)], "has 9; add 6"),
        ([replace(field(0), is_complete=False)], "where all are marked"),
        ([classed(field(0), lambda _: "debris")], "has 0"),
        ([scaled(field(0), 1 / 360)], "boxes are in pixels"),
    ],
)
def test_labels_that_cannot_teach_say_what_to_add(fields, message):
    with pytest.raises(UsageError, match=message):
        learn_finder(CHAMBER, fields)


def test_pictures_that_the_assay_refuses_teach_nothing():
    with pytest.raises(UsageError, match=r"0\.png: the background is bright"):
        learn_finder(NUCLEI, [field(0)])


def trial(seed, hits, apart=40.0):
    """Of sure marks in a row, which hit those objects."""
    (scene,) = scenes_of(CHAMBER, CHAMBER.trunk, [field(seed)], np.random.default_rng(0))
    centres = np.arange(len(hits))[:, None] * (apart, 0)
    return Trial(scene, Marks(centres, np.full(centres.shape, 10.0), np.ones(len(hits))), np.array(hits))


def test_fields_that_stay_wrong_after_training_are_named():
    right = [trial(seed, range(24)) for seed in range(3)]
    check_fit(right, 0.5)
    with pytest.raises(UsageError, match=r"not marked in 3\.png"):
        check_fit([*right, trial(3, [-1] * 20)], 0.5)
    with pytest.raises(UsageError, match="could not be learnt"):
        check_fit([trial(0, [0, 1, -1])], 0.5)


@pytest.mark.parametrize(("false", "true", "least"), [(0.21, 0.94, 0.5), (0.69, 0.94, 0.7), (0.21, 0.31, 0.3)])
def test_the_least_score_is_as_near_to_a_half_as_the_marks_allow(false, true, least):
    tried = trial(0, [*range(24), *[-1] * 8])
    tried = replace(tried, marks=replace(tried.marks, scores=np.where(tried.hits < 0, false, true)))
    assert best_score([tried]) == pytest.approx(least)


def test_unmarked_cells_are_no_background_in_a_clump_of_cells_that_the_network_knows():
    hits = [*range(24), -1, -1]
    assert len(unmarked_clumps([trial(0, hits, apart=9)])[0]) == 2
    assert unmarked_clumps([trial(0, hits)]) == unmarked_clumps([trial(0, hits[-8:], apart=9)]) == [[]]


def test_the_pixel_size_tells_the_scale_beyond_the_search(rods):
    finder, known = rods, field(13, zoom=5)
    facts = finder.facts
    finder.facts = facts.model_copy(update={"diameter_um": facts.diameter_px})
    try:
        assert f1(finder, known, replace(known.frame(), pixel_size=PixelSize(0.2, "user"))) > 0.9
    finally:
        finder.facts = facts


def test_another_network_is_no_finder():
    with pytest.raises(UsageError, match="teach it again"):
        Finder((MODELS / "nuclei-net" / "model.onnx").read_bytes())
