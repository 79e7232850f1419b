import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from appliance.evaluation.classes import class_scores
from appliance.evaluation.label_masks import merged_outlines
from appliance.evaluation.overlap import dice, hausdorff, match
from appliance.vision.outlines import Outlines

ID_MASKS = arrays(np.int32, (4, 5), elements=st.integers(0, 3))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(ID_MASKS, ID_MASKS)
def test_matching_agrees_with_trying_every_pair(found, labelled):
    expected = {
        (one, other): dice(found == one, labelled == other)
        for one in range(1, 4)
        for other in range(1, 4)
        if 2 * ((found == one) & (labelled == other)).sum() > ((found == one) | (labelled == other)).sum()
    }
    matches = match(found, labelled)
    pairs = zip(matches.found, matches.labelled, strict=True)
    assert dict(zip(pairs, matches.dice, strict=True)) == pytest.approx(expected)


def test_an_iou_of_exactly_a_half_is_no_match():
    assert len(match(np.array([[1, 1, 2, 2]]), np.array([[1, 1, 1, 1]])).found) == 0


def test_more_objects_than_16_bits_can_number_are_matched():
    ids = np.arange(1, 90_001, dtype=np.int32).reshape(300, 300)
    matches = match(ids, ids[::-1, ::-1])
    assert len(matches.found) == 90_000
    assert set(matches.found + matches.labelled) == {90_001}


def test_hausdorff_distance_is_the_worst_gap_either_way_and_passes_over_holes():
    small, large = np.zeros((2, 30, 30), bool)
    small[:10, :10] = large[:13, :14] = True
    large[5, 5] = False
    assert hausdorff(small, large) == hausdorff(large, small) == 5
    assert hausdorff(small, small & False) is None


def test_only_a_large_and_waisted_region_is_merged():
    ids = np.zeros((60, 400), np.uint8)
    for number, x, radius in [(1, 20, 12), (2, 60, 12), (3, 100, 12), (4, 160, 25), (5, 240, 12), (5, 263, 12)]:
        cv2.circle(ids, (x, 30), radius, number, -1)
    assert merged_outlines(Outlines.of_mask(ids)) == [5]


def test_class_accuracy_is_the_mean_over_classes_and_no_label_is_wrong():
    scores, classes = class_scores(["a", "a", "a", "a", "b"], ["a", "a", "b", None, "b"], ["a", "b"])
    assert (scores["class_accuracy"], scores["no_label"], scores["blanks"]) == (0.75, 1, None)
    assert classes["a"].given == {"a": 2, "b": 1, "none": 1}


def test_negatives_stay_out_of_the_accuracy_and_a_class_on_one_is_counted():
    scores, _ = class_scores(["a", *["negative"] * 3], ["a", "a", None, "negative"], ["a", "negative"])
    assert (scores["class_accuracy"], scores["blanks"], scores["blanks_given_a_class"]) == (1, 3, 1)


def test_abnormal_is_any_class_but_normal_and_unclassified_is_none():
    known = ["normal", "tapered", "small", "unclassified"]
    assert class_scores(["abnormal"] * 4, known, known)[0]["class_accuracy"] == 0.5


def test_a_class_that_the_assay_lacks_withholds_the_accuracy():
    scores, classes = class_scores(["a", "z"], ["a", "a"], ["a"])
    assert (scores["class_accuracy"], classes["a"].recall, classes["z"].recall) == (None, 1, None)
