import pytest

from tests.teach.rehearsal import lamps


@pytest.fixture
def lamps_installed(tmp_path, monkeypatch):
    with lamps.installed(tmp_path / "site", monkeypatch):
        yield
