import numpy as np
import pytest

from appliance.assays.findings import FoundObject
from appliance.evaluation.detection import Tally, detection_scores, tally


def finds(*xs: float, label: str = "live") -> list[FoundObject]:
    return [FoundObject(1, x, 0, 10, 10, label, 1.0) for x in xs]


def boxes(*xs: float) -> np.ndarray:
    return np.array([[x, 0, 10, 10] for x in xs]).reshape(-1, 4)


def test_a_box_takes_one_find_and_the_matching_is_the_best_possible():
    assert tally(finds(0, 1), boxes(0), ["live"]) == Tally(1, 2, 1, 0, 0)
    assert tally(finds(3, -4), boxes(0, 6), ["live", "live"]).matched == 2


def test_debris_is_ignored_on_both_sides():
    assert tally(finds(0, label="debris"), boxes(50), ["debris"]) == Tally(0, 0, 0, 0, 0)


def test_unmatched_finds_are_ignored_only_in_a_chain_of_five():
    assert tally(finds(0, 10, 20, 30), boxes(0), ["live"]).found == 4
    assert tally(finds(0, 10, 20, 30, 40), boxes(0), ["live"]).found == 1


@pytest.mark.parametrize(("found", "labelled"), [((), ()), ((0,), ()), ((), (0,))])
def test_an_empty_side_matches_nothing(found, labelled):
    counts = tally(finds(*found), boxes(*labelled), ["live"] * len(labelled))
    assert counts == Tally(0, len(found), len(labelled), 0, 0)


def test_count_errors_do_not_cancel_and_small_images_have_no_say_in_viability():
    scores = detection_scores([Tally(20, 25, 20, 5, 2), Tally(5, 5, 10, 5, 0)])
    assert scores == pytest.approx(
        {"f1": 50 / 60, "precision": 25 / 30, "recall": 25 / 30, "count_error": 10 / 30, "viability_error": 0.1}
    )
