"""A data folder that is not as it was left stops Scopeside with advice, and loses nothing more."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from appliance.daemon.station import open_station
from appliance.errors import ScopesideError
from appliance.sources.arrival import Arrival
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer, reading
from tests.daemon.rig import disc_analyser, encoded, eventually

ARRIVAL = Arrival("upload", "a.png", lambda: encoded(5))


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("used"))
    with open_station(folder, disc_analyser()) as station:
        station.intake.take(ARRIVAL)
    return folder


@pytest.fixture
def folder(used, tmp_path):
    return DataFolder(shutil.copytree(used.root, tmp_path / "data"))


def execute(folder, sql):
    with closing(sqlite3.connect(folder.database)) as db, db:
        return db.execute(sql).fetchall()


def remove(folder):
    for each in folder.database_files:
        each.unlink(missing_ok=True)


def replace_by_anothers(folder):
    remove(folder)
    execute(folder, "create table recipes (name)")


def overwrite_a_page(folder):
    ((page,),) = execute(folder, "select rootpage from sqlite_schema where name = 'findings'")
    with folder.database.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)


def make_newer(folder):
    execute(folder, "insert into _sqlite_migrations (migration_set, name) values ('scopeside', 'from_the_future')")


def contents(folder):
    return {each: each.read_bytes() for each in (folder.database, *folder.images.rglob("*")) if each.is_file()}


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (remove, "is missing"),
        (lambda folder: os.truncate(folder.database, 0), "is empty"),
        (lambda folder: os.truncate(folder.database, 40_960), "is damaged"),
        (lambda folder: folder.database.write_bytes(b"not a database" * 100), "is damaged"),
        (overwrite_a_page, "is damaged"),
        (replace_by_anothers, "holds no Scopeside database"),
        (make_newer, "newer Scopeside; upgrade"),
    ],
)
def test_it_is_refused_with_advice_and_left_as_it_is(folder, scopeside, tmp_path, harm, words):
    harm(folder)
    before = contents(folder)
    with pytest.raises(ScopesideError, match=words) as refusal, open_writer(folder):
        pass
    assert "another --data" in str(refusal.value)
    export = ["export", "--format", "masks", "--out", tmp_path / "a.zip"]
    for command in (export, ["verify"], ["backup", tmp_path / "backups"]):
        outcome = scopeside(*command, "--data", folder.root)
        assert (outcome.exit_code, words in outcome.output) == (1, True), outcome.output
    assert contents(folder) == before


def test_damage_in_a_large_database_is_found_after_the_start_and_ends_all_writing(folder, monkeypatch):
    monkeypatch.setattr("appliance.store.soundness.LARGEST_CHECKED_AT_START_BYTES", 0)
    overwrite_a_page(folder)
    with open_station(folder, disc_analyser()) as station:
        eventually(station.housekeeper.problem)
        assert "scopeside restore" in station.housekeeper.problem()
        with pytest.raises(OSError, match="is damaged"), station.writer.transaction():
            pass


def test_nothing_is_acknowledged_once_the_database_was_replaced_under_the_daemon(rig, used):
    shutil.copy(used.database, rig.inbox.parent / "copy").replace(rig.station.folder.database)
    assert rig.api.post("/samples", json={"name": "HeLa"}).status_code == 507
    assert "removed or replaced" in rig.station.housekeeper.problem()


def test_what_a_power_cut_left_half_written_is_cleared_and_an_image_without_rows_is_not(folder):
    whole = folder.images / "ab" / f"{'ab' * 32}.png"
    halves = [folder.images / "unfinished", folder.images / "incoming/tmp/slide.svs"]
    for path in (whole, *halves):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"pixels")
    with open_station(folder, disc_analyser()):
        assert [each.exists() for each in (whole, *halves)] == [True, False, False]


def test_a_first_start_that_was_broken_off_is_no_damage(tmp_path):
    folder = DataFolder(tmp_path)
    folder.images.mkdir()
    (tmp_path / "scopeside.db.unfinished").write_bytes(b"half")
    with open_writer(folder), reading(folder) as db:
        assert db["results"].count == 0
        assert db.journal_mode == "wal"


def test_other_users_cannot_read_it_and_a_folder_of_other_things_stays_open(tmp_path):
    made_by_hand, home = tmp_path / "by hand", tmp_path / "home"
    for each in (made_by_hand, home):
        each.mkdir()
        each.chmod(0o755)
    (home / "letter.txt").touch()
    for root in (tmp_path / "new", made_by_hand, home):
        with open_writer(folder := DataFolder(root)):
            private = [*folder.database_files[:3], folder.images]
            assert [each.stat().st_mode & 0o077 for each in private] == [0] * 4
        assert root.stat().st_mode & 0o777 == (0o755 if root == home else 0o700)


def test_the_folder_owns_all_that_scopeside_keeps_in_it(tmp_path):
    folder = DataFolder(tmp_path)
    own = ["scopeside.db-wal", "scopeside.db.before-upgrade", "images/a", "taught/a/b", "daemon.lock"]
    own += ["accounts.json", "logins-required"]
    assert all(folder.owns(tmp_path / each) for each in own)
    assert not any(folder.owns(each) for each in (tmp_path, tmp_path / "counts.csv", tmp_path.parent / "images"))


def test_too_old_a_sqlite_is_refused_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 37, 2))
    with pytest.raises(ScopesideError, match=r"3\.38 or newer"), open_writer(DataFolder(tmp_path / "data")):
        pass
    assert not (tmp_path / "data").exists()
