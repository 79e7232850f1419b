"""Classes and shares from stored measures, without the pixels."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import LEFT_OUT_FOR, Findings, FoundObject
from appliance.assays.sperm.assay import SPERM
from appliance.assays.sperm.criteria import CLASSES
from appliance.assays.sperm.report import DOUBT, FOUND_AS
from appliance.assays.sperm.shape_class import SHAPES
from appliance.errors import UsageError
from appliance.exports.wording import settings_in_words
from appliance.imaging.frame import PixelSize
from appliance.pipeline.review import Relabel, replay

NORMAL_CELL = {
    "shape": "normal",
    "length_px": 45.0,
    "width_px": 29.0,
    "ratio": 1.55,
    "area_px": 1025,
    "acrosome_share": 0.5,
    "vacuoles": 0,
    "vacuole_share": 0.0,
    "vacuoles_behind": 0,
    "midpiece_width_px": 6.0,
    "midpiece_angle": 5,
    "tail_followed_px": 450.0,
    "tail_coiled": False,
}


def cell(**measures):
    measures = NORMAL_CELL | measures
    label = measures["shape"] or "unclassified"
    return FoundObject(1, 0, 0, 45, 29, label, 1.0, measures=measures | {FOUND_AS: label})


def reported(cells, um_per_px=0.1, context=None, **settings):
    findings = Findings(640, 512, cells, context or {})
    return SPERM.report(findings, SPERM.parse_settings(settings), um_per_px and PixelSize(um_per_px, "user"))


def pooled(*reports, **settings):
    return SPERM.pool([each.summary for each in reports], SPERM.parse_settings(settings))


@given(
    st.builds(
        cell,
        shape=st.sampled_from(SHAPES),
        length_px=st.floats(25, 70),
        width_px=st.floats(18, 40),
        ratio=st.floats(1, 2.5),
        acrosome_share=st.floats(0, 1),
        vacuoles=st.integers(0, 3),
    ),
    st.sampled_from([None, 0.1]),
    st.none() | st.sampled_from(CLASSES[:-1]),
)
def test_a_head_is_normal_exactly_when_it_failed_nothing(found, um_per_px, chosen):
    (head,) = reported([replace(found, label=chosen or found.label)], um_per_px).objects
    assert (head.label == "normal") == (head.measures["failed"] == "")
    assert head.label == "normal" or head.measures["normal_form"] is False


def test_limits_follow_the_stain_and_each_can_be_overridden():
    long = [cell(length_px=52.0, ratio=1.79)]
    assert reported(long, stain="Diff Quik").objects[0].label == "normal"
    (head,) = reported(long, stain="pap").objects
    assert (head.label, head.measures["failed"]) == ("tapered", "length")
    assert reported(long, stain="papanicolaou", max_length_um=5.3).objects[0].label == "normal"


@pytest.mark.parametrize(
    "settings", [{"min_length_um": 6}, {"max_ratio": 1.2}, {"min_acrosome_share": 0.8}, {"stain": "giemsa"}]
)
def test_limits_that_no_head_could_meet_are_refused(settings):
    with pytest.raises(UsageError, match=r"must be above|papanicolaou"):
        SPERM.parse_settings(settings)


@pytest.mark.parametrize(
    ("um_per_px", "cause"), [(None, "unknown"), (0.5, "Check the pixel"), (0.03, "Check the pixel")]
)
def test_without_a_believable_pixel_size_heads_keep_their_shape_class(um_per_px, cause):
    report = reported([cell(), cell(length_px=30.0, width_px=19.0), cell(shape="tapered")], um_per_px)
    assert [each.label for each in report.objects] == ["normal", "normal", "tapered"]
    assert [report.summary[key] for key in ("normal_heads", "small", "normal_forms", "who_limit")] == [None] * 4
    assert report.summary["tapered"] == pytest.approx(1 / 3)
    assert report.objects[0].measures["length_px"] == 45
    assert cause in report.warnings[0]


def test_a_reviewers_class_overrules_the_criteria():
    failing = cell(shape="amorphous", acrosome_share=0.1)
    cut = cell(shape=None, **{LEFT_OUT_FOR: "cut by the edge"})
    added = FoundObject(9, 0, 0, 45, 29, "pyriform", 1.0)
    edited = [
        replace(failing, label="normal"),
        replace(cut, label="tapered"),
        added,
        replace(cell(), label="unclassified"),
    ]
    report = reported([*edited, cut])
    assert [each.label for each in report.objects if each.counted] == ["normal", "tapered", "pyriform"]
    assert (report.summary["normal_heads"], report.summary["abnormal_acrosome"]) == (pytest.approx(1 / 3), 0)
    assert report.summary["left_out"] == 2


def test_a_reviewer_can_give_back_the_class_that_other_limits_took_away():
    findings, _ = replay(Findings(640, 512, [cell()]), [Relabel(kind="relabel", object_id=1, label="normal")])
    assert reported([cell()], max_length_um=4.2).objects[0].label == "tapered"
    assert reported(findings.objects, max_length_um=4.2).objects[0].label == "normal"


def test_no_coil_is_a_finding_only_where_no_tail_was_lost_inside_the_picture():
    lost = {"tail_followed_px": 30.0, "tail_coiled": None}
    beside_lost = reported([cell()] * 9 + [cell(**lost)])
    assert (beside_lost.summary["coiled_tail"], beside_lost.summary["short_tail"]) == (None, None)
    assert "short tail, coiled tail" in beside_lost.warnings[0]
    assert pooled(reported([cell()] * 9), beside_lost)["coiled_tail"] is None
    assert reported([cell()] * 9 + [cell(**lost, tail_leaves_picture=True)]).summary["coiled_tail"] == 0


@given(
    st.lists(
        st.builds(
            cell,
            vacuoles=st.sampled_from([None, 0]),
            midpiece_angle=st.sampled_from([None, 5]),
            tail_followed_px=st.sampled_from([None, 450.0]),
            tail_coiled=st.sampled_from([None, False, True]),
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([None, 0.1]),
)
def test_a_withheld_share_has_its_cause(cells, um_per_px):
    report = reported(cells, um_per_px)
    causes = " ".join(report.warnings)
    for key in ("vacuolated", "bent_neck", "coiled_tail"):
        assert (report.summary[key] is None) == (key.replace("_", " ") in causes)
    assert (report.summary["normal_forms"] is None) == ("normal forms" in causes or "pixel size" in causes)


def test_eight_normal_forms_in_200_are_too_close_to_the_limit_to_tell():
    field = reported([cell()] * 2 + [cell(midpiece_angle=90)] * 3 + [cell(shape="amorphous")] * 45)
    assert (field.summary["who_limit"], field.summary["against_who_limit"]) == (0.04, None)
    sample = pooled(*[field] * 4)
    assert (sample["count"], sample["normal_heads"], sample["normal_forms"]) == (200, 0.1, 0.04)
    assert (sample["normal_forms_low"], sample["normal_forms_high"]) == pytest.approx((0.017, 0.077), abs=0.001)
    assert sample["against_who_limit"] == "too close to tell"


@pytest.mark.parametrize(("normal", "verdict"), [(0, "below"), (30, "above")])
def test_a_whole_sample_is_set_against_the_limit(normal, verdict):
    assert (
        reported([cell()] * normal + [cell(shape="tapered")] * (200 - normal)).summary["against_who_limit"] == verdict
    )


def test_tails_that_were_not_judged_widen_the_interval_and_do_not_lower_the_share():
    others, unseen = [cell(shape="tapered")] * 180, cell(tail_followed_px=None)
    known, partly = (reported(others + [cell()] * (20 - count) + [unseen] * count).summary for count in (0, 8))
    assert partly["normal_forms"] == pytest.approx(known["normal_forms"])
    assert partly["normal_forms_low"] < known["normal_forms_low"]


def test_the_limit_is_withheld_where_most_tails_were_not_judged():
    report = reported([cell(tail_followed_px=None)] * 15 + [cell()] * 5)
    assert [report.summary[key] for key in ("normal_forms", "who_limit", "short_tail")] == [None] * 3
    assert report.summary["normal_heads"] == 1
    assert "no WHO limit" in report.warnings[0]


def test_a_blank_field_has_no_cells_and_no_shares():
    report = reported([])
    assert (report.summary["count"], report.summary["normal_heads"], report.warnings) == (0, None, [])
    assert {each.key for each in SPERM.quantities} <= set(report.summary)


def test_a_field_that_could_not_be_classed_adds_nothing_to_the_goal():
    doubted = reported([cell(shape=None)] * 30, context={DOUBT: "Not sperm."})
    sample = pooled(reported([cell(), cell(shape="pyriform")]), doubted, reported([]))
    assert (sample["count"], sample["normal_heads"]) == (2, 0.5)


def test_the_printed_settings_hold_the_stain_s_size_limits():
    words = settings_in_words(SPERM, {"stain": "papanicolaou", "max_length_um": 5.0})
    assert [words[each] for each in ("Stain", "Shortest head, µm", "Longest head, µm")] == [
        "Papanicolaou",
        "3.7",
        "5.0",
    ]
