"""What must hold for every kind of camera. V4L2 is missing only because it has no stand-in."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from appliance.sources.camera import Camera, parse_spec
from appliance.sources.camera import camera as supervision
from tests.sources.camera.peers import Mjpeg, Rtsp, reaches, serving, until, went_offline


@pytest.fixture(scope="module", params=["simulator", "basler", Mjpeg, Rtsp])
def camera(request):
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("PYLON_CAMEMU", "1")
        text = request.param if isinstance(request.param, str) else stack.enter_context(serving(request.param)).url
        camera = stack.enter_context(Camera(parse_spec(text)))
        reaches(camera, "live")
        yield camera
    assert not psutil.pid_exists(camera.process_id)


def test_frames_come_in_order_with_their_times(camera):
    first = until(camera.next_frame)
    second = until(lambda: camera.next_frame(first.number))
    assert first.number < second.number
    assert first.captured_s < second.captured_s <= time.monotonic()
    assert first.frame.pixels.shape == second.frame.pixels.shape
    assert not np.array_equal(first.frame.pixels, second.frame.pixels)


def test_a_slow_reader_misses_frames_and_gets_the_newest(camera):
    first = until(camera.next_frame)
    later = until(lambda: camera.next_frame(first.number + 3))
    assert until(lambda: camera.next_frame(first.number)).number >= later.number


def test_a_crashed_driver_is_replaced(camera, caplog):
    os.kill(camera.process_id, signal.SIGKILL)
    went_offline(caplog, "crashed")
    assert until(camera.next_frame)


def test_a_hung_driver_is_killed_and_replaced(camera, monkeypatch, caplog):
    until(camera.next_frame)
    os.kill(hung := camera.process_id, signal.SIGSTOP)
    time.sleep(0.2)  # for its last words, or the silence must be sat out
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + supervision.SILENT_S)
    monkeypatch.setattr(supervision, "time", later)
    went_offline(caplog, "hangs")
    assert until(camera.next_frame)
    until(lambda: not psutil.pid_exists(hung))


def test_even_a_hung_process_dies_with_its_parent():
    script = (
        "from appliance.sources.camera import *\n"
        "with Camera(parse_spec('simulator')) as camera:\n"
        "    while not camera.next_frame(): pass\n"
        "    print(camera.process_id, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        child.suspend()
        parent.kill()

    def is_gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(is_gone)
