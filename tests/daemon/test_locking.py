"""Edits are appended and never overwrite each other, and a signed sample does not change."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tests.daemon.rig import BRISK, USUAL, encoded, half_filled, running


def test_edits_are_on_record_with_the_machines_answer_and_outlive_a_restart(tmp_path):
    with running(tmp_path) as rig:
        rig.sample("HeLa", 5)
        rig.edit(1, "relabel", object_id=1, label="debris")
        rig.edit(1, "add", x=200, y=60, label="dead")
    with running(tmp_path) as rig:
        rig.edit(1, "undo")
        history = rig.edit(1, "leave_out")["history"]
        assert rig.get("/samples/1")["pool"]["pooled"] == 0
    assert [(each["made_by"], each["summary"]["count"]) for each in history] == [
        ("Scopeside", 5),
        *(("Ada", count) for count in (4, 5, 4, 4)),
    ]


def test_of_edits_made_at_once_on_one_revision_just_one_is_taken(rig):
    rig.sample("HeLa", 8)

    def remove(object_id):
        return rig.try_change("/results/1", "edits", revision=1, edit={"kind": "remove", "object_id": object_id})

    with ThreadPoolExecutor(4) as pool:
        assert sorted(each.status_code for each in pool.map(remove, range(1, 5))) == [200, 409, 409, 409]
    assert rig.get("/samples/1")["pool"]["summary"]["count"] == 7


def test_signing_shuts_every_way_in_and_reopening_is_recorded(rig):
    rig.sample("HeLa", 5, collect=True, settings={})
    rig.upload("bad.png", b"no picture")
    rig.sample("CHO", 3, settings={})
    signed = rig.change("/samples/1", "sign")
    refused = [
        rig.try_change("/results/1", "edits", edit={"kind": "leave_out"}),
        rig.try_change("/results/1", "", settings=USUAL),
        rig.try_change("/results/1", "move", sample_id=None),
        rig.try_change("/results/3", "move", sample_id=1),
        rig.try_change("/results/1", "delete"),
        rig.api.post("/results/2/retry"),
        rig.api.post("/uploads?name=a.png&sample=1", content=encoded(2)),
        rig.api.post("/samples/1/collect", json={}),
        rig.try_change("/samples/1", "", name="Other"),
        rig.try_change("/samples/1", "sign"),
        rig.try_change("/samples/1", "delete"),
    ]
    assert [each.status_code for each in refused] == [409] * len(refused)
    assert rig.post("/settings", values=USUAL)["waiting"] == 0
    assert rig.add("late.png", encoded(2))["sample_id"] is None
    assert rig.get("/samples/1") == signed
    reopened = rig.post("/samples/1/reopen", by="Ben", reason="a typing slip")
    assert [(each["action"], each["made_by"]) for each in reopened["history"][-2:]] == [
        ("signed", "Ada"),
        ("reopened", "Ben"),
    ]
    assert rig.edit(1, "leave_out")["left_out"]


def test_late_and_completed_files_of_a_signed_sample_start_another(tmp_path):
    content = encoded(12, ".bmp")
    with running(tmp_path, patience=replace(BRISK, blank_end=0.1)) as rig:
        half = rig.add("HeLa/a.bmp", half_filled(content))
        signed = rig.change("/samples/1", "sign")
        rig.add("HeLa/b.png", encoded(2))
        (rig.inbox / "HeLa/a.bmp").write_bytes(content)
        rig.expect(("HeLa/a.bmp", half["summary"]["count"]), ("HeLa/b.png", 2), ("HeLa/a.bmp", 12))
        assert rig.get("/samples/1") == signed
        assert rig.get("/samples/2")["pool"]["summary"]["count"] == 14
