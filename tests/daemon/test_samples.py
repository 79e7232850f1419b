"""Which sample a picture goes to, and what the sample then says."""

import os
import time
from datetime import timedelta

import pytest

from appliance.sources.naming import SamplePattern
from tests.daemon.rig import USUAL, encoded, running


def pools(rig):
    """Oldest first."""
    return [(each["name"], each["pool"]["summary"].get("count")) for each in reversed(rig.get("/samples")["samples"])]


def test_folder_and_uploads_pool_in_the_collecting_sample_under_its_settings(rig):
    rig.add("before.png", encoded(1))
    rig.sample("HeLa", collect=True, settings=USUAL | {"dilution": 10})
    first = rig.add("a.png", encoded(5))
    rig.post("/samples/1/collect", side=2)
    second = rig.upload("b.png", encoded(7))
    rig.post("/samples/1/collect", collecting=False)
    assert rig.add("after.png", encoded(2))["sample_id"] is None
    pool = rig.get("/samples/1")["pool"]
    area_mm2 = first["summary"]["area_mm2"] + second["summary"]["area_mm2"]
    assert pool["summary"]["cells_per_ml"] == pytest.approx(12 * 10 * 1e4 / area_mm2)
    assert (pool["sides"]["first"]["count"], pool["sides"]["second"]["count"]) == (5, 7)


def test_a_sample_that_was_left_collecting_does_not_get_the_next_persons_pictures(rig, monkeypatch):
    monkeypatch.setattr("appliance.daemon.sample_desk.ONE_SITTING", timedelta(0))
    rig.sample("HeLa", collect=True)
    assert rig.upload("a.png", encoded(5))["sample_id"] is None


def test_the_same_picture_is_pooled_once_even_in_another_format(rig):
    rig.sample("HeLa", 5, 5)
    rig.upload("5.tif", encoded(5, ".tif"), sample=1)
    pool = rig.get("/samples/1")["pool"]
    assert (pool["summary"]["count"], pool["not_pooled"]) == (5, {"2": "duplicate", "3": "duplicate"})


def test_a_subfolder_names_the_sample_and_one_answer_completes_it(rig):
    rig.sample("Other", collect=True)
    for count, name in enumerate(["HeLa/a.png", "CHO/a.png", "HeLa/b.png"], 1):
        rig.add(name, encoded(count))
    assert pools(rig) == [("Other", None), ("HeLa", 4), ("CHO", 2)]
    assert rig.post("/settings", values=USUAL)["waiting"] == 0
    assert rig.get("/samples/2")["pool"]["summary"]["cells_per_ml"] > 0


def test_a_pattern_names_sample_and_side_and_each_day_is_its_own_sample(tmp_path):
    (tmp_path / "inbox").mkdir()
    for count, (name, days_ago) in enumerate([("CHO_a_1.png", 1), ("CHO_b_1.png", 1), ("CHO_a_2.png", 0)], 1):
        (tmp_path / "inbox" / name).write_bytes(encoded(count))
        os.utime(tmp_path / "inbox" / name, (0, time.time() - days_ago * 86_400 - 10 + count))
    with running(tmp_path, pattern=SamplePattern("{sample}_{side}_*")) as rig:
        rig.expect(("CHO_a_1.png", 1), ("CHO_b_1.png", 2), ("CHO_a_2.png", 3))
        assert pools(rig) == [("CHO", 3), ("CHO", 3)]
        assert [each["side"] for each in rig.get("/samples/1")["fields"]] == [1, 2]


def test_a_new_dilution_at_the_bench_starts_a_new_sample_but_a_corrected_one_does_not(rig):
    rig.post("/settings", values=USUAL)
    rig.add("HeLa/a.png", encoded(1))
    rig.change("/samples/1", "", settings={"dilution": 4})
    assert rig.add("HeLa/b.png", encoded(2))["settings"]["dilution"] == 4
    rig.post("/settings", values={"dilution": 10})
    assert rig.add("HeLa/c.png", encoded(4))["settings"]["dilution"] == 10
    assert pools(rig) == [("HeLa", 3), ("HeLa", 4)]


def test_a_fault_in_pooling_costs_only_its_own_file_and_can_be_tried_again(rig, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("appliance.daemon.reporting.pool_fields", None)
        assert rig.add("HeLa/a.png", encoded(1))["status"] == "failed"
    assert rig.add("HeLa/b.png", encoded(2))["status"] == "ok"
    assert rig.post("/results/1/retry")["summary"]["count"] == 1


def test_a_full_sample_takes_no_more_and_nothing_is_lost(rig, monkeypatch):
    monkeypatch.setattr("appliance.daemon.placing.MOST_FIELDS", 1)
    rig.add("HeLa/a.png", encoded(1))
    rig.add("HeLa/b.png", encoded(2))
    assert pools(rig) == [("HeLa", 1), ("HeLa", 2)]
    assert rig.api.post("/uploads?name=c.png&sample=1", content=encoded(3)).status_code == 409


def test_a_half_written_picture_leaves_the_pool_when_it_is_whole(rig):
    content = encoded(12)
    rig.add("HeLa/a.png", content[:500])
    (rig.inbox / "HeLa/a.png").write_bytes(content)
    rig.expect(("HeLa/a.png", 12))
    assert rig.get("/samples/1")["pool"]["not_pooled"] == {}


def test_a_wrong_dilution_is_corrected_for_all_fields_and_edits_stay(rig):
    rig.sample("HeLa", 5, 7)
    rig.edit(1, "remove", object_id=1)
    before = rig.get("/samples/1")["pool"]["summary"]
    after = rig.change("/samples/1", "", settings={"dilution": "1+9"})
    assert after["pool"]["summary"]["cells_per_ml"] == pytest.approx(5 * before["cells_per_ml"])
    assert [each["settings"]["dilution"] for each in after["fields"]] == [10, 10]
    assert after["history"][-1]["detail"]["settings"] == {"dilution": {"from": 2, "to": 10}}
    assert rig.try_change("/results/1", "", settings={"dilution": 3}).status_code == 400


def test_a_field_with_another_dilution_moves_only_when_told_to_take_the_samples(rig):
    rig.sample("HeLa", 5, 7)
    rig.sample("CHO", 3, settings=USUAL | {"dilution": 10})
    assert "dilution" in rig.try_change("/results/1", "move", sample_id=2).json()["detail"]
    assert pools(rig) == [("HeLa", 12), ("CHO", 3)]
    assert rig.change("/results/1", "move", sample_id=2, adopt_settings=True)["settings"]["dilution"] == 10
    assert pools(rig) == [("HeLa", 7), ("CHO", 8)]


def test_a_stale_change_is_refused_but_new_fields_do_not_make_one_stale(rig):
    seen = rig.sample("HeLa", 5)["revision"]
    rig.upload("b.png", encoded(2), sample=1)
    assert rig.try_change("/samples/1", "sign", revision=seen).status_code == 409
    assert rig.try_change("/samples/1", "", revision=seen, notes="first").status_code == 200
    assert rig.try_change("/samples/1", "", revision=seen, notes="second").status_code == 409
    assert rig.get("/samples/1")["notes"] == "first"


def test_a_sample_takes_a_copy_of_its_protocol(rig):
    rig.post("/protocols", name="Usual", settings={"chamber": "thoma", "dilution": "1+4"})
    assert rig.post("/samples", name="HeLa", protocol="Usual")["settings"]["dilution"] == 5
    saved = rig.post("/protocols", name="Usual", settings=USUAL)
    assert rig.api.delete(f"/protocols/{saved['id']}").json() == {"protocols": []}
    assert rig.get("/samples/1")["settings"]["chamber"] == "thoma"


def test_another_assay_gets_samples_and_review_from_its_declaration(spots_installed, rig):
    rig.sample("Dots", assay="spots", settings={}, collect=True)
    assert rig.add("a.png", encoded(3))["assay"] == "spots"
    rig.edit(1, "add", x=50, y=50, label="spot")
    assert pools(rig) == [("Dots", 4)]
    rig.sample("HeLa", 2)
    assert rig.try_change("/results/2", "move", sample_id=1).status_code == 400
