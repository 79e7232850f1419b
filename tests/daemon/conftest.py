import pytest

from tests.daemon.rig import running


@pytest.fixture(autouse=True)
def brisk_folders(monkeypatch):
    monkeypatch.setattr("appliance.sources.folder.TICK_S", 0.02)
    monkeypatch.setattr("appliance.sources.folder.SHORTEST_REST_S", 0.05)
    monkeypatch.setattr("appliance.sources.scanning.SHORTEST_REST_S", 0.05)


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig
