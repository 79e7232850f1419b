"""A sample's galleries, histograms, tables and references, through the API."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.exports import wording
from appliance.exports.study import MOST_BARS, binned
from appliance.store import samples
from appliance.store.database import reading
from tests.beads import bead_sample, png, with_beads
from tests.glow import BRIGHT, Run, glowing


@pytest.fixture
def rig(tmp_path):
    with with_beads(tmp_path) as rig:
        yield rig


def report(rig, **which) -> str:
    html = rig.api.get("/export", params={"format": "report", **which}).raise_for_status().text
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>|, made [^b]*by", " ", html, flags=re.DOTALL).split())


def widths(page) -> list[tuple[int, float]]:
    return [(each["result_id"], each["object"]["width"]) for each in page["exhibits"]]


def test_a_gallery_is_ranked_over_all_pooled_fields_and_paged(rig):
    path = bead_sample(rig, "A", png([5, 9], [3], cut=1), png([7], [11]), png([12]))
    rig.edit(3, "leave_out")
    assert widths(rig.get(f"{path}/galleries/0")) == [(2, 11), (1, 9), (2, 7), (1, 5), (1, 3), (1, 14)]
    page = rig.get(f"{path}/galleries/0", offset=1, limit=2)
    assert (widths(page), page["total"]) == ([(1, 9), (2, 7)], 6)
    assert len({each["span"] for each in page["exhibits"]}) == 1
    rig.edit(1, "relabel", object_id=page["exhibits"][0]["object"]["id"], label="odd")
    assert widths(rig.get(f"{path}/galleries/1")) == [(1, 9), (1, 3), (2, 11)]
    assert rig.api.get(f"{path}/galleries/2").status_code == 404


def test_histograms_and_tables_follow_the_edits(rig):
    path = bead_sample(rig, "A", png([4, 4, 6], cut=1), png([7, 9]))
    rig.edit(2, "remove", object_id=2)
    rig.edit(2, "add", x=100, y=70, label="good")
    study = rig.get(f"{path}/study")
    (histogram,) = study["histograms"]
    assert (histogram["edges"], histogram["counts"], histogram["median"]) == ([4, 5, 6, 7, 8], [2, 0, 1, 1], 5)
    (table,) = study["tables"]
    assert (table["rows"], table["words"]) == ([["All heads", 4, 0.0625]], [["All heads", "4", "0.063"]])


def test_an_empty_sample_has_nothing_to_show(rig):
    path = bead_sample(rig, "A")
    assert not any(rig.get(f"{path}/study").values())
    assert rig.get(f"{path}/galleries/0")["total"] == 0
    assert "0 of 0 pooled" in report(rig, sample=1)


def test_unlike_fields_share_no_histogram(rig):
    path, other = bead_sample(rig, "A", png([4])), bead_sample(rig, "B", png([8]))
    rig.post("/objectives", name="40x", um_per_px=0.25)
    rig.change(other, "", objective="40x")
    rig.change("/results/2", "move", sample_id=1)
    study = rig.get(f"{path}/study")
    assert (study["histograms"], "unlike pixel sizes (0.25 to 1 µm)" in study["withheld"]) == ([], True)
    assert "no value for: Widest" in report(rig, sample=1)


@given(st.lists(st.floats(-1e6, 1e6).map(lambda each: round(each, 3)) | st.integers(0, 9), min_size=1, max_size=300))
def test_every_value_is_in_the_bar_that_spans_it(values):
    edges, counts = binned(values)
    slack = 1e-5 * (edges[1] - edges[0])
    assert (sum(counts), len(edges)) == (len(values), len(counts) + 1)
    assert len(counts) <= MOST_BARS + 1
    bars = np.repeat(np.arange(len(counts)), counts)
    assert all(edges[bar] - slack <= each < edges[bar + 1] for bar, each in zip(bars, sorted(values), strict=True))


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("p", 0.0, "< 0.001"),
        ("Holm's p", 3e-12, "< 0.001"),
        ("p-value", 0.04996, "< 0.05"),
        ("p", 0.0496, "0.0496"),
        ("p", 1, "1.00"),
        ("p", None, "\N{EN DASH}"),
        ("Spacing", 0.00052, "0.00052"),
        ("Area", 12345.6, "12346"),
        ("Area", 10.827, "10.827"),
        ("Area", 1 / 3, "0.333"),
        ("Differs", True, "yes"),
    ],
)
def test_cells_are_worded(column, value, words):
    assert wording.cell(column, value) == words


def test_a_reference_holds_its_samples_as_they_were_and_each_picture_once(rig):
    twice = png([4, 4])
    bead_sample(rig, "Normal 1", twice)
    bead_sample(rig, "Normal 2", twice, png([7]))
    saved = rig.post("/references", name="Normals", sample_ids=[2, 1, 2], by="Ada")
    assert (saved["made_by"], saved["sample_ids"], saved["assay"]) == ("Ada", [1, 2], "beads")
    rig.edit(3, "remove", object_id=1)
    rig.change("/samples/1", "delete")
    path = bead_sample(rig, "Patient", png([9]))
    assert rig.change(path, "reference", reference_id=1)["history"][-1]["detail"]["name"] == "Normals"
    assert rig.get(f"{path}/study")["comparison"]["rows"] == [["Beads", 1, 3], ["Width", 9, 5]]
    rig.change(path, "reference", reference_id=None)
    assert rig.get(f"{path}/study")["comparison"] is None


def test_a_reference_that_cannot_be_right_is_refused_with_the_cause(rig):
    for pictures in ([png([4, 4, 4])], [png([4])], []):
        bead_sample(rig, "Beads", *pictures)
    rig.sample("Cells", 3)
    rig.post("/references", name="Normals", sample_ids=[1])
    for name, sample_ids, cause in [
        ("normals", [1], "already"),
        ("B", [2], "needs 3 beads"),
        ("B", [1, 3], "no pooled field"),
        ("B", [1, 4], "one assay"),
        ("B", [4], "has no references"),
        ("B", [9], "no sample 9"),
    ]:
        assert cause in rig.api.post("/references", json={"name": name, "sample_ids": sample_ids}).json()["detail"]
    assert "of the assay beads" in rig.try_change("/samples/4", "reference", reference_id=1).json()["detail"]
    assert rig.try_change("/samples/1", "reference", reference_id=9).status_code == 404
    assert [len(rig.get("/references", assay=each)["references"]) for each in ("beads", "hemocytometer")] == [1, 0]


def test_a_signed_report_stays_as_it_is_when_its_reference_is_retired(rig):
    bead_sample(rig, "Normal", png([4, 4, 4]))
    rig.post("/references", name="Normals", sample_ids=[1])
    path = bead_sample(rig, "Patient", png([9]))
    rig.change(path, "reference", reference_id=1)
    assert rig.change(path, "sign")["signed_comparison"]["table"]["rows"][1] == ["Width", 9, 4]
    signed = report(rig, sample=2)
    assert rig.post("/references/1/retire", by="Ben")["retired_by"] == "Ben"
    rig.post("/references", name="Normals", sample_ids=[1])
    assert rig.try_change(path, "reference", reference_id=2).status_code == 409
    assert rig.try_change("/samples/1", "reference", reference_id=1).status_code == 409
    assert report(rig, sample=2) == signed
    assert "Width 9 4" in signed
    rig.post(f"{path}/reopen", by="Ada", reason="Another look")
    assert "It was retired" in report(rig, sample=2)


def test_the_report_has_every_declared_part_and_no_word_of_a_chamber(rig):
    bead_sample(rig, "A", png([6] * 12, cut=2))
    rig.upload("second.png", png([], [8] * 18), sample=1, side=2)
    text = report(rig, sample=1)
    expected = ["Good share No value", "two slides disagree", "p &lt; 0.001", "slide 2 has 18; each should have 20"]
    expected += ["2 beads are cut", "median 8, of 30", "the first 16 of 30", "Width: 8 µm", "not for diagnosis"]
    assert [each for each in expected if each not in text] == []
    assert not re.search(r"chamber|dilution|\bside|pipett|include edge|40\.0%", text, re.IGNORECASE)
    rig.change("/results/1", "move", sample_id=None)
    assert "median 6, of 12" in report(rig, field=1)


def test_a_wells_report_has_the_confirmed_pattern_as_it_was_signed(tmp_path):
    with glowing(tmp_path) as rig:
        run = Run.start(rig)
        run.add_controls()
        well = run.add(BRIGHT - 1, specimen="P1", dilution=80)
        assert "not confirmed. Well 3 of the slide Run 1: P1, 1:80." in report(rig, sample=well)
        assert run.try_confirm(well, pattern="negative").is_success
        assert rig.change(f"/samples/{well}", "sign")["signed_well"]["confirmed_pattern"] == "negative"
        signed = report(rig, sample=well)
        assert "Confirmed as negative by Ada, in place of the machine" in signed
        rig.change("/samples/1", "delete")
        assert report(rig, sample=well) == signed
        assert rig.get(f"/samples/{well}/well")["well"]["confirmed_by"] == "Ada"


def test_a_folder_from_before_references_can_be_read_without_an_upgrade(tmp_path):
    with with_beads(tmp_path) as rig:
        rig.sample("Cells", 3)
    with closing(sqlite3.connect(rig.station.folder.database)) as db:
        db.executescript("""alter table samples drop column reference_id;
            alter table samples drop column signed_comparison; alter table samples drop column signed_well;
            drop table lab_references""")
    with reading(rig.station.folder) as db:
        assert samples.get(db, 1).reference_id is None
