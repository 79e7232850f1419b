import os

import pytest

from tests.batch.traps import ROOT

ENTRY_POINTS = """[scopeside.assays]
traps = tests.batch.traps:TRAPS
discs = tests.batch.discs:DISCS
blots = tests.blots:BLOTS
"""


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    """The tests' assays, for this process and those that it starts."""
    package = tmp_path_factory.mktemp("site") / "traps-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: traps\nVersion: 1\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, (package.parent, ROOT))))
        patch.setenv("XDG_CACHE_HOME", str(package.parent / "cache"))
        patch.delenv("PYTHONSAFEPATH", raising=False)
        yield
