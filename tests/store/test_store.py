import sqlite3
from contextlib import closing

import pytest

from appliance.errors import ScopesideError
from appliance.sources.arrival import Arrival
from appliance.store.data_folder import DataFolder
from appliance.store.reader import Reader
from appliance.store.writer import NewResult, open_writer
from tests.daemon.rig import disc_analyser, encoded


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "what? #1")


def test_a_result_comes_back_as_it_went_in(folder):
    (result,) = disc_analyser().analyse_bytes(encoded(5), "a.png")
    with open_writer(folder) as writer:
        writer.add_capture(Arrival("folder", "a.png", bytes), encoded(5), [NewResult(result)])
    assert Reader(folder).result(1).to_record() == result.to_record()


def test_a_capture_is_stored_whole_or_not_at_all(folder):
    (result,) = disc_analyser().analyse_bytes(encoded(5), "a.png")
    with open_writer(folder) as writer, pytest.raises(AttributeError):
        writer.add_capture(Arrival("folder", "a.png", bytes), encoded(5), [NewResult(result), NewResult(None)])
    assert Reader(folder).total() == 0
    assert Reader(folder).sources() == set()


def test_a_second_writer_is_refused_until_the_first_is_gone(folder):
    with open_writer(folder), pytest.raises(ScopesideError, match="another Scopeside"), open_writer(folder):
        pass
    with open_writer(folder):
        pass


def test_a_newer_database_is_refused(folder):
    with open_writer(folder):
        pass
    with closing(sqlite3.connect(folder.database)) as db, db:
        assert db.execute("pragma journal_mode").fetchone() == ("wal",)
        db.execute("insert into _sqlite_migrations (migration_set, name) values ('scopeside', 'from_the_future')")
    with pytest.raises(ScopesideError, match="newer Scopeside"), open_writer(folder):
        pass


def test_a_damaged_database_is_refused_and_left_as_it_is(folder):
    folder.root.mkdir()
    folder.database.write_bytes(b"not a database" * 100)
    with pytest.raises(ScopesideError, match="cannot be used"), open_writer(folder):
        pass
    assert folder.database.read_bytes() == b"not a database" * 100
