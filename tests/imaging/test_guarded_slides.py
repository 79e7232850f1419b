"""A slide whose decoder hangs or crashes costs only its own result."""

import os

import numpy as np
import psutil
import pytest

from appliance.imaging import guard
from appliance.imaging.guard import DecoderLostError
from appliance.imaging.whole_slide import formats, guarded, open_slide
from tests import blots, scans
from tests.daemon.rig import eventually, running
from tests.daemon.slide_workers import for_blots
from tests.imaging.treacherous import with_bad_decoder

PIXELS = blots.blot_pixels([(512, 512)])[256:768, 256:768]


def test_a_slide_that_hangs_its_decoder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "_opened_here", with_bad_decoder)
    slide = open_slide(scans.write_svs(tmp_path / "a.svs", PIXELS, 0.3))
    monkeypatch.setattr(guard, "LEAST_SECONDS", 0.05)
    monkeypatch.setattr(guard, "BYTES_A_SECOND", 10**12)
    monkeypatch.setattr(guard, "PATIENCE", 1000)
    with pytest.raises(DecoderLostError, match="did not finish"):
        slide.whole((64, 64))


def test_the_daemon_outlives_slides_that_crash_their_decoder(tmp_path, monkeypatch, spots_installed):
    for_blots(monkeypatch, in_processes=False)
    monkeypatch.setattr(formats, "_opened_here", with_bad_decoder)
    with running(tmp_path) as rig:
        for name, um_per_px in {"head.svs": 0.1, "tile.svs": 0.2, "sound.svs": 0.5}.items():
            rig.add(name, scans.write_svs(tmp_path / name, PIXELS, um_per_px).read_bytes())
        rig.expect(("head.svs", None), ("tile.svs", None), ("sound.svs", 1))
        assert all("decoder crashed" in each["error"] for each in rig.results()[1:])
        assert not rig.station.slide_keeper._copying  # it is not tried again


def test_another_slide_under_the_same_name_is_read_anew(tmp_path):
    for grey in (50, 200):
        slide = open_slide(scans.write_svs(tmp_path / "a.svs", np.full_like(PIXELS, grey)))
        assert slide.whole((8, 8)).mean() == pytest.approx(grey, abs=2)


def test_a_slide_that_is_no_longer_read_is_closed(tmp_path, monkeypatch):
    def is_open():
        return any(file.path == str(path) for file in psutil.Process(reader).open_files())

    slide = open_slide(path := scans.write_ome(tmp_path / "a.ome.tif", PIXELS))
    monkeypatch.setattr(guarded, "KEPT_OPEN_S", 600)
    slide.whole((8, 8))
    reader = guard.call_guarded(0, os.getpid)
    assert is_open()
    monkeypatch.setattr(guarded, "KEPT_OPEN_S", 0.01)
    slide.whole((8, 8))
    eventually(lambda: not is_open())
