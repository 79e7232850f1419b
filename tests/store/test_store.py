import pytest

from appliance.daemon.station import open_station
from appliance.errors import ScopesideError
from appliance.pipeline.review import Remove
from appliance.sources.arrival import Arrival
from appliance.store import captures, erasing, fields, samples, slide_jobs
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer, reading
from appliance.store.reviewed import reviewed_fields
from tests.daemon.rig import disc_analyser, encoded

ARRIVAL = Arrival("upload", "a.png", lambda: encoded(5))


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "what? #1")


def test_a_result_comes_back_as_it_went_in(folder):
    (direct,) = disc_analyser().analyse_bytes(encoded(5), "a.png")
    with open_station(folder, disc_analyser()) as station:
        (result_id,) = station.intake.take(ARRIVAL)
    with reading(folder) as db:
        stored = fields.load_result(db, result_id)
    assert stored.to_record() == direct.to_record() | {"seconds": stored.seconds}


def test_a_capture_is_stored_whole_or_not_at_all(folder, monkeypatch):
    monkeypatch.setattr("appliance.daemon.filing.pool_again", None)
    with open_station(folder, disc_analyser()) as station, pytest.raises(TypeError):
        station.intake.take(ARRIVAL)
    with reading(folder) as db:
        assert fields.listed(db, [1]) == []
        assert captures.sources(db) == set()


def test_a_reviewed_sample_can_be_read_without_the_daemon(folder):
    with open_station(folder, disc_analyser()) as station:
        with station.reading() as db:
            recipe = station.bench.recipe(db)
        sample_id = station.samples.create({"name": "HeLa"}, recipe, "Ada", collect=True)
        (result_id,) = station.intake.take(ARRIVAL)
        station.fields.edit(result_id, 1, Remove(kind="remove", object_id=1), "Ada")
    with reading(folder) as db:
        assert samples.get(db, sample_id).pool.summary["count"] == 4
        (field,) = reviewed_fields(db, folder, sample_id)
    assert (len(field.result.objects), len(field.result.findings.objects)) == (4, 5)
    assert field.image.read_bytes() == encoded(5)


def test_a_deletion_that_was_broken_off_is_finished_at_the_next_start(folder):
    with open_station(folder, disc_analyser()) as station:
        ids = station.intake.take(ARRIVAL)
        with station.writer.transaction() as db:
            erasing.delete_fields(db, ids)
    assert list(folder.images.rglob("*.png"))
    with open_station(folder, disc_analyser()):
        assert list(folder.images.rglob("*.png")) == []


def test_an_image_that_waits_to_be_analysed_again_outlives_its_result(folder):
    with open_station(folder, disc_analyser()) as station:
        ids = station.intake.take(ARRIVAL)
        with station.reading() as db:
            recipe = station.bench.recipe(db)
    with open_writer(folder) as writer:
        with writer.transaction() as db:
            slide_jobs.add_job(db, fields.place_of(db, ids[0]).capture_id, "a.png", recipe, sample_id=None, side=1)
            erasing.delete_fields(db, ids)
        erasing.erase_images(writer)
    assert list(folder.images.rglob("*.png"))


def test_a_second_writer_is_refused_until_the_first_is_gone(folder):
    with open_writer(folder), pytest.raises(ScopesideError, match="another Scopeside"), open_writer(folder):
        pass
    with open_writer(folder):
        pass
