"""From tubules to a field's and a sample's numbers."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.presentation import PooledField
from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.criteria import NOT_SEMINIFEROUS
from appliance.imaging.frame import PixelSize

SETTINGS, HALF_A_MICRON = TESTIS.parse_settings({}), PixelSize(0.5, "user")
USUAL = {"stage": None, "suggested_stage": "VI", "cut": False, "axis_ratio": 1.1, "diameter_px": 400.0}
USUAL |= {"epithelium_height_px": 120.0, "lumen_share": 0.16, "roundness": 0.95}


def tubule(label="unstaged", **measures):
    return FoundObject(1, 10, 10, 400, 400, label, 0.9, measures=USUAL | measures)


def reported(*tubules, size=HALF_A_MICRON, settings=SETTINGS):
    return TESTIS.report(Findings(2000, 2000, list(tubules)), settings, size)


def frequencies(*tubules):
    table = TESTIS.study([PooledField("net", reported(*tubules))], SETTINGS)[0]
    return {row[0]: row[1:] for row in table.rows}, table.note


def test_suggestions_enter_no_frequency():
    summary = reported(tubule(), tubule()).summary
    assert [summary[key] for key in ("count", "unstaged", "middle", "middle_share")] == [2, 2, 0, None]
    assert frequencies(tubule())[0] == {}


def test_shares_are_of_the_staged_tubules_and_say_how_many_those_are():
    tubules = tubule("early"), tubule("early"), tubule("middle", stage="VI"), tubule("late"), tubule()
    field, (rows, note) = reported(*tubules), frequencies(*tubules)
    assert field.summary["early_share"] == 0.5
    assert "only the 4 of 5 tubules" in " ".join(field.warnings)
    assert rows["Early (I-V)"] == (2, 50.0, "6.8 to 93.2", 40.7)
    assert (rows["VI"][:2], rows["Middle (VI-VIII)"][-1]) == ((1, 25.0), 31.1)
    assert "4 of 5" in note


def test_the_middle_stages_have_no_share_while_a_middle_tubule_is_unsplit():
    rows, _ = frequencies(tubule("middle", stage="VI"), tubule("middle"))
    assert (rows["Middle (VI-VIII)"][1], rows["VI"][1]) == (100, None)


@pytest.mark.parametrize(("label", "stage"), [("middle", "VI"), ("late", "IX-XII"), ("unstaged", None)])
def test_a_new_label_overrules_the_stage(label, stage):
    assert reported(tubule(label, stage="VI")).objects[0].measures["stage"] == stage


def test_cut_oblique_foreign_and_doubtful_tubules_stay_out_of_the_means():
    odd = {"cut": True}, {"axis_ratio": 2.0}, {"not_staged_for": NOT_SEMINIFEROUS}, {"doubtful": True}
    tubules = [tubule(), *(tubule(diameter_px=900.0, **each) for each in odd)]
    field = reported(*tubules)
    assert [field.summary[key] for key in ("diameter_um", "count", "cut", "oblique", "measured")] == [200, 2, 1, 1, 1]
    assert field.summary["not_tubules"] == 2
    assert "Left out 1 of 5 outlines: not surely a tubule." in field.warnings
    assert ["diameter_um" in each.measures for each in field.objects[:3]] == [True, False, False]
    assert reported(*tubules, settings=TESTIS.parse_settings({"oblique_above": 3})).summary["measured"] == 2


def test_germ_cells_in_layers_or_a_persons_stage_make_a_doubtful_outline_count():
    assert reported(tubule(doubtful=True, stageable=True), tubule("late", doubtful=True)).summary["count"] == 2


def test_the_frequencies_say_how_many_stages_are_a_machines():
    tubules = tubule("early", staged_by="taught/lab"), tubule("late", staged_by="person"), tubule("late"), tubule()
    assert "A taught method staged 1 of them, and a person 2." in frequencies(*tubules)[1]


def test_without_a_pixel_size_lengths_are_in_pixels_and_do_not_pool_with_micrometres():
    field = reported(tubule(), size=None)
    assert (field.summary["diameter_px"], field.summary["diameter_um"]) == (400, None)
    assert "in pixels" in field.warnings[-1]
    pooled = TESTIS.pool([field.summary, reported(tubule()).summary], SETTINGS)
    assert (pooled["diameter_px"], pooled["diameter_um"], pooled["roundness"]) == (None, None, 0.95)


def test_a_tubule_added_in_review_counts_without_measures():
    summary = reported(replace(tubule("late"), measures={})).summary
    assert (summary["late"], summary["measured"], summary["diameter_um"]) == (1, 0, None)


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_is_the_same_however_its_tubules_fall_into_fields(seed):
    rng = np.random.default_rng(seed)
    tubules = [
        tubule(
            str(rng.choice([each.name for each in TESTIS.labels])),
            diameter_px=rng.uniform(300, 500),
            axis_ratio=rng.uniform(1, 1.8),
            **({"spermatocytes": int(rng.integers(90))} if rng.random() < 0.5 else {}),
        )
        for _ in range(20)
    ]
    first, second = sorted(rng.integers(21, size=2))
    fields = [reported(*each).summary for each in (tubules[:first], tubules[first:second], tubules[second:])]
    assert TESTIS.pool(fields, SETTINGS) == pytest.approx(reported(*tubules).summary, abs=2e-3)
