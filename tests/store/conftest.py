import pytest

from tests.daemon.rig import running


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig
