"""Without a chamber: progress to the goal, two slides, and the causes of what a sample lacks."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.assays.declaration import Quantity
from appliance.assays.findings import NEEDS_REVIEW
from appliance.pipeline.pooling import Member, Progress, pool_fields
from tests.beads import BEADS, summary_of


def field(number, beads, good, side=1, um_per_px=1.0, **more):
    return Member(number, str(number), side, False, summary_of(beads, good, um_per_px), um_per_px=um_per_px, **more)


def pooled(*members, assay=BEADS):
    return pool_fields(members, assay, BEADS.parse_settings({"goal": 200}))


def test_progress_counts_pooled_fields_only_and_each_slide_apart():
    left_out = replace(field(4, 50, 1), left_out=True)
    members = field(1, 30, 1), field(2, 40, 1), field(3, 9, 1, side=2), left_out
    assert pooled(*members).progress == Progress(79, 200, (70, 9))
    assert pooled(*members, assay=replace(BEADS, two_slides=None)).progress == Progress(79, 200, None)
    assert pooled().progress == Progress(0, 200, (0, 0))


@pytest.mark.parametrize(("first", "second", "agree"), [(0, 0, True), (0, 5, True), (0, 6, False), (8, 2, True)])
def test_slides_with_few_hits_are_judged_exactly(first, second, agree):
    pool = pooled(field(1, 200, first), field(2, 200, second, side=2))
    assert (pool.slides.agree, pool.sides) == (agree, None)
    assert [pool.summary[key] is not None for key in ("share", "share_low", "share_high")] == [agree] * 3
    assert any("two slides differ" in each for each in pool.warnings) != agree
    assert (pool.summary["count"], pool.slides.second["share"]) == (400, second / 200)


@pytest.mark.parametrize("share", [0.01, 0.04, 0.3])
def test_slides_of_one_sample_disagree_at_most_one_time_in_twenty(share):
    hits = np.random.default_rng(1).binomial((200, 260), share, (600, 2)).tolist()
    agreed = [pooled(field(1, 200, one), field(2, 260, other, side=2)).slides.agree for one, other in hits]
    assert np.mean(agreed) >= 0.95


@pytest.mark.parametrize("second", [(200, None), (0, 0)])
def test_a_slide_with_no_share_is_not_compared(second):
    slides = pooled(field(1, 200, 100), field(2, *second, side=2)).slides
    assert (slides.agree, slides.p_value, slides.first["share"]) == (None, None, 0.5)
    assert pooled(field(1, 200, 100)).slides is None


def test_each_cause_of_the_pooled_fields_is_told_once():
    blurred, left_out = "It is blurred.", replace(field(4, 1, 1, warnings=("It is dark.",)), left_out=True)
    members = [field(number, 5, 1, warnings=(f"{number} are cut.", blurred)) for number in (1, 2)]
    assert pooled(*members, field(3, 5, 1, warnings=(blurred,)), left_out).warnings == [
        "Every field: It is blurred.",
        "2 of 3 fields, for example: 1 are cut.",
    ]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"um_per_px": 2.0}, "unlike pixel sizes (1 to 2 µm)"),
        ({"um_per_px": None}, "Only some fields have a pixel size"),
        ({"um_per_px": 2.0, "method": "paper"}, "different methods (net, paper)"),
        ({"um_per_px": 1.001}, "Taken together"),
    ],
)
def test_a_figure_that_is_lost_in_pooling_is_named_with_its_cause(other, cause):
    (warning,) = pooled(field(1, 5, 1, method="net"), field(2, 5, 1, **{"method": "net"} | other)).warnings
    assert cause in warning
    assert warning.endswith("no value for: Widest.")


def test_a_sample_that_needs_review_says_how_its_fields_differ():
    assay = replace(
        BEADS,
        quantities=(Quantity("colour", "Colour", "text", headline=True),),
        pool=lambda summaries, settings: {"colour": "red", NEEDS_REVIEW: True},
    )
    members = [Member(n, str(n), 1, False, {"colour": each}) for n, each in enumerate(("red", "red", "blue"))]
    assert pooled(*members, assay=assay).warnings == ["The fields differ, so review them. Colour: red in 2, blue in 1."]
    assert "leave doubt" in pooled(*members[:2], assay=assay).warnings[0]
