"""Simulated results are marked, bounded and kept apart from real ones."""

import pytest

from appliance.daemon.station import open_station
from appliance.errors import ScopesideError
from appliance.sources.simulator import SimulatorSource
from appliance.store.data_folder import DataFolder
from tests.daemon.rig import disc_analyser, encoded, eventually, running


def test_only_the_newest_are_kept_and_no_real_daemon_adds_to_them(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.intake.SIMULATED_KEPT", 2)
    folder = DataFolder(tmp_path)
    with open_station(folder, disc_analyser(), simulated=True) as station:
        station.start(SimulatorSource(interval_s=0))
        eventually(lambda: any(each["id"] > 3 for each in station.reader.newest(1)))
    assert [each["simulated"] for each in station.reader.newest(10)] == [True, True]
    assert len(list(folder.images.rglob("*.jpg"))) == 2
    with pytest.raises(ScopesideError, match="holds simulated results"), open_station(folder, disc_analyser()):
        pass


def test_the_demo_stays_out_of_real_and_default_data_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with running(tmp_path) as rig:
        rig.add("a.png", encoded(1))
    for folder in (rig.station.reader.folder, DataFolder.default()):
        with pytest.raises(ScopesideError, match="real results"), open_station(folder, disc_analyser(), simulated=True):
            pass
