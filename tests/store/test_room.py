"""A disk that fills."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from appliance.config.storage import Storage
from appliance.daemon.station import open_station
from appliance.store.room import Room
from tests.daemon.rig import encoded, running
from tests.daemon.slide import camera_on, start_sample, wait_until_told


def test_a_really_full_disk_pauses_intake_stays_readable_across_restarts_and_resumes(tmp_path):
    """The disk is a tmpfs that only this test's own process sees."""
    (tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m small "$0" && exec "$@"', tmp_path / "disk"]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("this machine lets no user mount a small disk")
    command = [*mounted, sys.executable, "-m", "tests.store.full_disk", tmp_path]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


def test_below_the_least_room_no_picture_is_taken_but_people_can_still_work(tmp_path, monkeypatch):
    with running(tmp_path) as rig:
        rig.sample("HeLa", 3, 4)
    monkeypatch.setattr("tests.daemon.rig.open_station", partial(open_station, storage=Storage(least_free_mb=10**12)))
    with running(tmp_path) as rig:
        refused = rig.api.post("/uploads", params={"name": "a.png"}, content=encoded(5))
        assert (refused.status_code, "disk is full" in refused.text) == (507, True)
        start_sample(rig)
        with camera_on(rig):
            wait_until_told(rig, "disk is full")
        rig.change("/results/2", "delete")
        rig.change("/samples/1", "sign")
        assert rig.counts() == [("3.png", 3)]


@pytest.mark.parametrize(
    ("size_mb", "free_mb", "inodes", "storage", "words"),
    [
        (64_000, 1001, 99, Storage(), None),
        (64_000, 999, 99, Storage(), "is filling"),
        (64_000, 199, 99, Storage(), "is full"),
        (64_000, 9000, 0, Storage(), "is full"),
        (100, 50, 99, Storage(), None),
        (100, 9, 99, Storage(), "is full"),
        (100, 50, 99, Storage(least_free_mb=60), "is full"),
        (64_000, 9000, 99, Storage(least_free_mb=5000), "is filling"),
    ],
)
def test_it_warns_before_it_pauses(monkeypatch, size_mb, free_mb, inodes, storage, words):
    disk = SimpleNamespace(f_frsize=10**6, f_blocks=size_mb, f_bavail=free_mb, f_files=100, f_favail=inodes)
    monkeypatch.setattr(os, "statvfs", lambda path: disk)
    problem = Room.of(Path(), storage).problem
    assert words in problem if words else problem is None
