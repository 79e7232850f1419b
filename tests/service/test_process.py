"""The real daemon as systemd sees it: the notify protocol, the journal and SIGTERM."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event

import httpx
import pytest

from appliance.daemon.health.watchdog import Watchdog
from appliance.sources.camera import parse_spec
from tests.daemon.rig import encoded, eventually, running
from tests.patience import PATIENT_COMMAND

STARTING = """
import os, signal, time
from appliance.daemon.health import process
process.LAST_MOMENT_S = 0.1
with process.as_service():
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(600)
"""
EARLY_AND_LATE = """
import atexit, os, signal, sys
from appliance.__main__ import main
def end(): os.kill(os.getpid(), signal.SIGTERM)
def on_event(event, details):
    if event == "import" and details[0] == "typer":
        end()
    if event == "import" and details[0] == "appliance.config.web":
        atexit.register(end)
        from appliance.cli import run
        from appliance.daemon.health.process import told_to_end
        run._run = lambda config: told_to_end.wait()
sys.addaudithook(on_event)
main()
"""


@pytest.fixture
def systemd(monkeypatch):
    name = f"scopeside-test-{os.getpid()}"
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as link:
        link.bind(f"\0{name}")
        link.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        monkeypatch.setenv("WATCHDOG_USEC", "1000000")
        yield link


def hear(systemd, message):
    while systemd.recv(4096) != message:
        pass


def test_it_says_when_it_is_ready_feeds_the_watchdog_and_ends_under_load_with_a_viewer(systemd, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for number in range(100):
        (inbox / f"{number}.png").write_bytes(encoded(number % 12) + bytes([number]))
    options = "--watch", inbox, "--camera", "v4l2:999", "--data", tmp_path / "data", "--port", "0"
    command = [*PATIENT_COMMAND, "run", *options]
    with (tmp_path / "journal").open("w") as journal, ThreadPoolExecutor() as viewers:
        stream = "{0.st_dev}:{0.st_ino}".format(os.fstat(journal.fileno()))
        environment = os.environ | {"JOURNAL_STREAM": stream}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=journal, text=True, env=environment) as daemon:
            try:
                assert systemd.recv(4096) == b"READY=1"
                with httpx.Client(base_url=daemon.stdout.readline().split()[3], trust_env=False, timeout=30) as api:
                    assert api.get("/api/status").status_code == 200
                    hear(systemd, b"WATCHDOG=1")
                    viewers.submit(api.get, "/api/live/frame")
                    hear(systemd, b"WATCHDOG=1")
                    daemon.terminate()
                    hear(systemd, b"STOPPING=1")
                    assert daemon.wait(30) == 0
            finally:
                daemon.kill()
    lines = (tmp_path / "journal").read_text().splitlines()
    assert any(each.startswith("<6>") and "is ready" in each for each in lines)
    assert [each for each in lines if not each.startswith(("<4>", "<6>", "<3>camera alert"))] == []


def test_a_start_that_hangs_is_ended_too(systemd):
    ended = subprocess.run([sys.executable, "-c", STARTING], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, systemd.recv(4096)) == (0, b"STOPPING=1")
    assert "without waiting" in ended.stderr


def test_a_signal_before_the_commands_are_loaded_and_another_at_the_exit_end_it_well():
    assert subprocess.run([sys.executable, "-c", EARLY_AND_LATE, "run"], timeout=60).returncode == 0


def test_the_watchdog_starves_while_a_source_the_live_loop_or_the_writer_stands_still(systemd, tmp_path, monkeypatch):
    def is_fed():
        Watchdog(rig.station).feed()
        heard = []
        with suppress(BlockingIOError):
            while True:
                heard.append(systemd.recv(4096))
        return b"WATCHDOG=1" in heard

    systemd.setblocking(False)
    with running(tmp_path) as rig:
        assert is_fed()
        with monkeypatch.context() as patch:
            patch.setattr(rig.station, "stalled", lambda: ["inbox"])
            assert not is_fed()
        with monkeypatch.context() as patch, rig.station.writer.alone():
            patch.setattr("appliance.daemon.health.writer_pulse.STALLED_S", 0.05)
            eventually(lambda: not is_fed())
            assert rig.station.monitor.stalled() == ["the database's writer"]
        rig.station.start_camera(parse_spec("v4l2:999"))
        assert is_fed()  # a lost camera is no reason for a restart
        released = Event()
        with monkeypatch.context() as patch:
            patch.setattr("appliance.daemon.live.loop.STALLED_S", 0.3)
            patch.setattr(rig.station.live, "_take_next", released.wait)
            try:
                eventually(lambda: not is_fed())
            finally:
                released.set()
        assert is_fed()
