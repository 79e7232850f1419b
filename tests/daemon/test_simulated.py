"""Simulated results are marked, bounded and kept apart from real ones."""

import pytest

from appliance.daemon.station import open_station
from appliance.errors import ScopesideError
from appliance.pipeline import Analyser
from appliance.simulation.stage import StageCommand
from appliance.sources.camera import parse_spec
from appliance.store import fields
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.search import FieldSearch, find_fields
from tests.daemon.rig import disc_analyser, encoded, eventually, running


def test_only_the_newest_are_kept_and_no_real_daemon_adds_to_them(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.filing.SIMULATED_SAMPLES_KEPT", 1)
    folder = DataFolder(tmp_path)

    def stored():
        with reading(folder) as db:
            return fields.listed(db, find_fields(db, FieldSearch())[1])

    with open_station(folder, Analyser("hemocytometer"), simulated=True) as station:
        station.start_camera(parse_spec("simulator"), opens_samples=True)
        eventually(stored)
        station.live.setup.camera.command(StageCommand(new_sample=True))
        eventually(lambda: any(each["sample_id"] > 1 for each in stored()))
    assert {(each["simulated"], each["sample_id"] > 1) for each in stored()} == {(True, True)}
    assert len(list(folder.images.rglob("*.png"))) == len(stored())
    with pytest.raises(ScopesideError, match="holds simulated results"), open_station(folder, disc_analyser()):
        pass


def test_the_demo_stays_out_of_real_and_default_data_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with running(tmp_path) as rig:
        rig.add("a.png", encoded(1))
    for folder in (rig.station.folder, DataFolder.default()):
        with pytest.raises(ScopesideError, match="real results"), open_station(folder, disc_analyser(), simulated=True):
            pass
