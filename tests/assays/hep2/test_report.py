"""Grades, votes and pools, from findings alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import FOUND_AS, Findings, FoundObject
from appliance.assays.hep2.assay import HEP2
from appliance.assays.hep2.labels import CLASSES, PATTERNS
from appliance.assays.hep2.light import SEEN_AS, Scene
from appliance.pipeline.review import Add, Relabel, replay
from tests.assays.hep2.wells import CONTROLS

SCENE = Scene(full_scale=255, noise=1, blank_signal=2, is_flooded=False, is_cut_out=False)


def field(labels, signal=100.0, clipped=0.0, found_as=None, area=2000):
    light = {"signal": signal, "clipped": clipped, "area_px": area}
    cells = [
        FoundObject(n, n, 5, 9, 9, found_as or seen, 0.9, measures=light | {SEEN_AS: seen, FOUND_AS: found_as or seen})
        for n, seen in enumerate(labels, start=1)
    ]
    return Findings(500, 500, cells, SCENE.to_json())


def reported(findings, **settings):
    return HEP2.report(findings, HEP2.parse_settings(settings), None)


def pooled(fields, **settings):
    return HEP2.pool([reported(each, **settings).summary for each in fields], HEP2.parse_settings(settings))


@pytest.mark.parametrize(
    ("signal", "intensity"), [(19, "negative"), (20, "intermediate"), (74, "intermediate"), (75, "positive")]
)
def test_the_grade_follows_the_controls(signal, intensity):
    assert reported(field(["speckled"] * 12, signal), **CONTROLS).summary["intensity"] == intensity


@pytest.mark.parametrize(("negative", "positive"), [(None, 150), (5, None), (40, 150), (0, 0), (1, 15), (150, 5)])
def test_missing_or_failing_controls_call_nothing_negative(negative, positive):
    report = reported(field([]), negative_control=negative, positive_control=positive)
    assert (report.summary["label"], report.summary["intensity"], report.summary["signal"]) == (None, None, 2)
    assert any("controls" in each for each in report.warnings)


def test_a_well_as_bright_as_a_bright_negative_control_shows_no_pattern():
    report = reported(field(["speckled"] * 12, 40), negative_control=35, positive_control=200)
    assert {report.summary["label"], *(each.label for each in report.objects)} == {"negative"}


@pytest.mark.parametrize(("specks", "area"), [(3, 400), (30, 80)])
def test_dust_sets_no_signal_and_no_label(specks, area):
    report = reported(field(["homogeneous"] * specks, 200, area=area), **CONTROLS)
    assert [report.summary[key] for key in ("signal", "label", "intensity", "needs_review")] == [2, None, None, True]
    assert {each.label for each in report.objects} == {"unclassified"}


def test_mitotic_cells_and_debris_have_no_vote():
    summary = reported(field(["speckled"] * 10 + ["mitotic"] * 20 + ["debris"] * 3)).summary
    assert [summary[key] for key in ("label", "agreement", "count", "mitotic")] == ["speckled", 1, 30, 20]
    assert not summary["needs_review"]


def test_the_field_follows_a_person_s_labels():
    edits = [Relabel(kind="relabel", object_id=n, label="golgi") for n in range(1, 8)]
    findings, _ = replay(field(["speckled"] * 12), [*edits, Add(kind="add", x=50, y=50, label="golgi")])
    report = reported(findings)
    assert [report.summary[key] for key in ("label", "second_pattern", "count")] == ["golgi", "speckled", 13]
    assert report.summary["compartment"] == "cytoplasmic"
    assert "62% of the cells are golgi, and 38% speckled" in report.warnings[0]


def test_a_person_s_label_in_a_dark_field_stays_but_names_no_pattern_for_the_field():
    dark = field(["speckled"] * 12, 5, found_as="unclassified")
    report = reported(replay(dark, [Relabel(kind="relabel", object_id=1, label="speckled")])[0])
    assert [each.label for each in report.objects[:2]] == ["speckled", "unclassified"]
    assert report.summary["label"] is None


def test_a_well_pools_all_cells_and_its_middle_signal():
    fields = [field(["speckled"] * 40, 90), field(["centromere"] * 6, 100), field(["speckled"] * 14, 200)]
    summary = pooled(fields, **CONTROLS)
    assert [summary[key] for key in ("label", "agreement", "signal", "intensity")] == ["speckled", 0.9, 100, "positive"]
    assert summary["needs_review"]


@pytest.mark.parametrize(("settings", "label"), [({}, None), (CONTROLS, "negative")])
def test_one_bright_field_among_dark_ones_goes_to_review(settings, label):
    summary = pooled([field([]), field([]), field(["speckled"] * 12)], **settings)
    assert (summary["label"], summary["needs_review"]) == (label, True)


@given(
    st.lists(st.sampled_from(CLASSES), max_size=30),
    st.floats(0, 255).map(round),
    st.sampled_from([0, 0.5]),
    st.sampled_from([{}, CONTROLS, {"negative_control": 1, "positive_control": 15}]),
)
def test_a_well_of_one_field_is_that_field(labels, signal, clipped, settings):
    findings = field(labels, signal, clipped)
    assert pooled([findings], **settings) == reported(findings, **settings).summary


@given(st.lists(st.sampled_from(CLASSES), max_size=30), st.floats(0, 17), st.sampled_from([{}, CONTROLS]))
def test_dark_cells_never_show_a_pattern(labels, signal, settings):
    report = reported(field(labels, signal), **settings)
    assert not {report.summary["label"], *(each.label for each in report.objects)} & set(PATTERNS)
