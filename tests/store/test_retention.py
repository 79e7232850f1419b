"""Retention takes only what is old and that nobody has worked on."""

import time
from contextlib import closing
from functools import partial
from sqlite3 import connect

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlite_utils import Database

from appliance.config.storage import Storage
from appliance.daemon.station import open_station
from appliance.store import ages, retention
from appliance.store.ages import DAY_S
from appliance.store.migrations.upkeep_and_models import AGES
from appliance.store.verifying import Verdict, verify_folder
from tests import beads
from tests.daemon.rig import encoded, eventually, running
from tests.glow import Run, glowing

TODAY_S = 1.8e9


def grow_old(rig, days):
    """What is stored now."""
    with rig.station.writer.transaction() as db:
        ages.count_time(db, time.time(), 0)
        ages.count_time(db, time.time(), days * DAY_S)


def removed(rig, keep_days=30):
    return [(each.sample_id, each.fields) for each in retention.remove_old(rig.station.writer, keep_days)]


def test_untouched_old_work_goes_with_a_record_and_its_files_are_not_taken_again(tmp_path, monkeypatch, caplog):
    with running(tmp_path) as rig:
        rig.add("HeLa/a.png", encoded(3))
        rig.add("loose.png", encoded(4))
        rig.add("broken.png", b"no picture")
        grow_old(rig, 31)
        rig.add("young.png", encoded(5))
        rig.station.housekeeper.do_round()
        assert len(rig.results()) == 4  # it is off unless set
    inbox = {each: each.read_bytes() for each in rig.inbox.rglob("*.png")}
    monkeypatch.setattr("tests.daemon.rig.open_station", partial(open_station, storage=Storage(keep_days=30)))
    with running(tmp_path) as rig:
        eventually(lambda: "retention removed 1 samples and 3 fields older than 30 days" in caplog.text)
        record = [(each["made_by"], each["sample_id"], each["fields"]) for each in rig.get("/deletions")["deletions"]]
        assert record == [("Retention", None, 2), ("Retention", 1, 1)]
    assert {each: each.read_bytes() for each in rig.inbox.rglob("*.png")} == inbox
    (rig.inbox / "loose.png").touch()
    with running(tmp_path) as rig:
        rig.add("new.png", encoded(6))
        rig.expect(("young.png", 5), ("new.png", 6))
        assert verify_folder(rig.station.folder) == Verdict(images=2)


def test_signed_and_corrected_work_stays_with_all_its_fields_and_images(rig):
    for name in ("signed", "reopened", "edited", "undone", "diluted", "continued", "untouched"):
        rig.sample(name, 3, 4)
    rig.change("/samples/1", "sign")
    rig.change("/samples/2", "sign")
    rig.post("/samples/2/reopen", by="Ada", reason="Another look")
    rig.edit(5, "remove", object_id=1)
    rig.edit(7, "remove", object_id=1)
    rig.edit(7, "undo")
    rig.change("/samples/5", "", settings={"dilution": 4})
    rig.edit(rig.upload("loose.png", encoded(6))["id"], "remove", object_id=1)
    rig.change(f"/results/{rig.upload('set.png', encoded(7))['id']}", "", settings={"dilution": 4})
    grow_old(rig, 31)
    rig.upload("5.png", encoded(5), sample=6)
    assert removed(rig, keep_days=32) == []
    assert removed(rig) == [(7, 2)]
    assert len(rig.results()) == 15
    assert verify_folder(rig.station.folder) == Verdict(images=5)


def test_work_that_begins_during_a_removal_stays(rig):
    rig.sample("first", 3)
    rig.sample("second", 4)
    loose = rig.upload("loose.png", encoded(5))["id"]
    grow_old(rig, 31)
    removing = retention.remove_old(rig.station.writer, 30)
    assert next(removing).sample_id == 1
    rig.change("/samples/2", "sign")
    rig.edit(loose, "remove", object_id=1)
    assert list(removing) == []


def test_the_samples_of_a_reference_stay(tmp_path):
    with beads.with_beads(tmp_path) as rig:
        for name in ("Normal", "Other"):
            beads.bead_sample(rig, name, beads.png([4, 4, 4]))
        rig.post("/references", name="Normals", sample_ids=[1])
        grow_old(rig, 31)
        assert removed(rig) == [(2, 1)]


def test_controls_and_the_other_wells_of_a_slide_stay(tmp_path):
    with glowing(tmp_path) as rig:
        run = Run.start(rig)
        run.add_controls()
        run.add(60)
        grow_old(rig, 31)
        assert removed(rig) == []


def ages_after(lives):
    """A result is stored in each life of the daemon: (what the clock says at its start, how long it runs)."""
    with closing(connect(":memory:")) as connection:
        db = Database(connection)
        for statement in (*AGES, "create table results (id integer primary key autoincrement)"):
            db.execute(statement)
        for clock_s, ran_s in lives:
            ages.count_time(db, clock_s, None)
            db.execute("insert into results default values")
            ages.count_time(db, clock_s, 0)
            ages.count_time(db, clock_s + ran_s, ran_s)
        return [ages.older_than(db, days).result_id for days in (30, 1)]


def test_nights_and_weekends_without_power_count():
    working_days = [(TODAY_S + day * DAY_S, 8 * 3600) for day in range(33) if day % 7 < 5]
    assert ages_after(working_days)[0] == 3


@pytest.mark.parametrize("wrong_s", [0, TODAY_S - 400 * DAY_S, TODAY_S + 31 * DAY_S, 4.1e9])
def test_a_clock_that_is_wrong_after_a_power_cut_and_then_right_again_ages_nothing(wrong_s):
    assert ages_after([(TODAY_S, 3600), (wrong_s, 3600), (TODAY_S + 7200, 3600)]) == [0, 0]


@given(st.lists(st.tuples(st.floats(0, 5e9), st.floats(0, DAY_S)), max_size=5))
def test_no_clock_makes_a_month_of_five_starts(lives):
    assert ages_after(lives)[0] == 0
