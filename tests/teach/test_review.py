"""What counts as reviewed, and a lab's own classes from review to the exports."""

import csv
import io
import shutil

import pytest

from appliance.teach.from_store import reviewed_fields
from appliance.teach.labelled import pixels_sha256
from tests.daemon.rig import encoded, running


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig


def reviewed(rig):
    with rig.station.reading() as db:
        return {each.result_id: each for each in reviewed_fields(db, rig.station.folder, rig.station.bench.assay)}


def test_a_field_is_truth_only_while_a_correction_or_a_check_stands(rig):
    sample = rig.sample("HeLa", 3, 4, 5, 6, 7, 8)
    rig.edit(1, "relabel", object_id=1, label="dead")
    assert rig.edit(2, "check")["review"]["checked"]
    for result_id, kinds in ((3, ("check", "uncheck")), (4, ("check", "undo")), (5, ("check", "leave_out"))):
        for kind in kinds:
            rig.edit(result_id, kind)
    rig.change(f"/samples/{sample['id']}", "sign")
    fields = reviewed(rig)
    assert list(fields) == [1, 2]
    assert [each.label for each in fields[1].objects] == ["dead", "live", "live"]
    assert (pixels_sha256(fields[2].frame()), fields[2].is_complete) == (fields[2].pixels_sha256, True)
    copy = rig.upload("copy.bmp", encoded(4, ".bmp"))["id"]
    rig.edit(copy, "check")
    assert list(reviewed(rig)) == [1, copy]


def test_a_class_made_in_review_is_counted_pooled_and_exported_even_when_its_list_is_gone(rig):
    before = rig.sample("HeLa", 8, 7)["pool"]["summary"]
    (made,) = rig.post("/assays/hemocytometer/classes", name=" Budding  Yeast", counts_as="live")
    assert rig.get("/assays/hemocytometer")["labels"][-1] == made
    for result_id in (1, 2):
        field = rig.edit(result_id, "relabel", object_id=2, label="budding yeast")
    assert (field["objects"][1]["label"], field["review"]["corrections"][0]["now"]) == ("budding yeast",) * 2
    assert rig.get("/samples/1")["pool"]["summary"] == before | {"class_budding yeast": 2}
    added = rig.edit(1, "add", x=300, y=60, label="budding yeast")["summary"]
    assert (added["live"], added["class_budding yeast"]) == (7, 2)

    def exported(kind):
        return rig.api.get("/export", params={"format": kind, "sample": 1}).raise_for_status().text

    assert [row["class_budding yeast"] for row in csv.DictReader(io.StringIO(exported("csv")))] == ["2", "1"]
    assert "Budding yeast (as live)" in exported("report")
    shutil.rmtree(rig.station.folder.taught / "hemocytometer")
    assert all(exported(kind) for kind in ("csv", "xlsx", "report", "overlays", "geojson", "rois"))
    assert rig.edit(1, "undo")["summary"]["class_budding yeast"] == 1


def test_a_class_needs_a_plain_new_name_and_keeps_what_it_counts_as(rig):
    rig.post("/assays/hemocytometer/classes", name="clump", counts_as="debris", colour="#123456")
    for wrong in (
        {"name": "live"},
        {"name": "=1+1"},
        {"name": "../a"},
        {"counts_as": "clump"},
        {"colour": "red;"},
        {"name": "clump"},
    ):
        body = {"name": "giant", "counts_as": "live"} | wrong
        assert rig.api.post("/assays/hemocytometer/classes", json=body).status_code == 400
    assert [each["colour"] for each in rig.get("/assays/hemocytometer/classes")] == ["#123456"]
    rig.sample("HeLa", 3)
    forged = rig.edit(1, "relabel", object_id=1, label="clump", counts_as="live")["summary"]
    assert (forged["count"], forged["class_clump"]) == (2, 1)
