"""A long backlog is analysed in other processes, with the results that the daemon's own would give."""

import cv2
import numpy as np
import pytest
import tifffile

from appliance.daemon import conveyor
from appliance.daemon.spare_cores import SpareCores
from appliance.daemon.station import open_station
from appliance.pipeline import Analyser
from appliance.sources.folder import FolderSource
from appliance.store import fields
from appliance.store.data_folder import DataFolder
from tests.assays.test_adopting import FRAMES
from tests.daemon.rig import BRISK, encoded, eventually, running


@pytest.fixture
def apart(monkeypatch):
    """The names of the files that another process analysed. Any backlog is long."""
    names, analysed = [], SpareCores.analysed

    def noting(self, taking):
        if answer := analysed(self, taking):
            names.append(taking.arrival.name)
        return answer

    monkeypatch.setattr(SpareCores, "analysed", noting)
    for name, value in {"LONG_BACKLOG": 1, "SHORT_BACKLOG": 1, "usable_cores": lambda: 2}.items():
        monkeypatch.setattr(conveyor, name, value)
    return names


def test_plain_pictures_are_analysed_apart_and_every_file_gives_what_it_would_have(tmp_path, apart):
    pixels, inbox = FRAMES["nuclei"]().pixels, tmp_path / "inbox"
    inbox.mkdir()
    cv2.imwrite(inbox / "a.png", pixels)
    cv2.imwrite(inbox / "b.png", np.rot90(pixels))
    tifffile.imwrite(inbox / "stack.tif", [pixels, pixels[::-1]], photometric="minisblack")
    (inbox / "torn.png").write_bytes((inbox / "a.png").read_bytes()[:500])
    analyser, folder = Analyser("nuclei", settings={"border": "whole"}, um_per_px=0.5), DataFolder(tmp_path / "data")
    expected = [result for path in sorted(inbox.iterdir()) for result in analyser.analyse_file(path)]

    def stored():
        with station.reading() as db:
            return [fields.load_result(db, each) for (each,) in db.execute("select id from results").fetchall()]

    def essence(result):
        return result.image, result.page, result.status, result.summary, result.objects, result.image_sha256

    with open_station(folder, analyser) as station:
        station.start(FolderSource(inbox, {}, folder.images, BRISK))
        eventually(lambda: len(stored()) == len(expected))
        assert sorted(map(essence, stored())) == list(map(essence, expected))
    assert sorted(apart) == ["a.png", "b.png"]
    assert expected[0].objects


def test_a_method_that_is_not_installed_stays_in_the_daemon(tmp_path, apart):
    with running(tmp_path) as rig:
        assert rig.add("a.png", encoded(3))["summary"]["count"] == 3
    assert apart == []
