"""Real processes, with functions that do what a broken decoder does."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from appliance.errors import RefusalError
from appliance.imaging import guard
from appliance.imaging.guard import DecoderLostError, DecodingInterruptedError, call_guarded, interrupt_decoding
from appliance.pipeline import pages_of_bytes
from benchmarks.encodings import tiff

SPIN = re.match, "(a+)+$", "a" * 60 + "b"
STACK = np.arange(3 * 20 * 30, dtype=np.uint16).reshape(3, 20, 30)
CONTENT = tiff(STACK, photometric="minisblack")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("work", "limits", "cause"),
    [
        (SPIN, {"LEAST_SECONDS": 0.05, "PATIENCE": 1000}, "did not finish"),
        ((time.sleep, 600), {"PATIENCE": 0.02}, "did not finish"),
        ((ctypes.string_at, 0), {}, "crashed"),
    ],
)
def test_a_hang_or_a_crash_is_a_refusal_and_the_next_file_is_read(work, limits, cause, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(DecoderLostError, match=cause):
        for name, limit in limits.items():
            patch.setattr(guard, name, limit)
        call_guarded(0, *work)
    np.testing.assert_array_equal([page.frame.pixels for page in pages_of_bytes(CONTENT, "a")], STACK)


def test_a_decoder_cannot_take_memory_that_its_file_does_not_call_for():
    with pytest.raises(RefusalError, match="memory"):
        call_guarded(1000, bytearray, 2 * guard.LEAST_MEMORY)


def test_a_process_that_is_killed_from_outside_costs_no_page():
    process = call_guarded(0, os.getpid)
    pages = pages_of_bytes(CONTENT, "a")
    first = next(pages)
    os.kill(process, signal.SIGKILL)
    np.testing.assert_array_equal([page.frame.pixels for page in (first, *pages)], STACK)


def test_one_process_serves_file_after_file_even_if_one_is_left_half_read():
    process = call_guarded(0, os.getpid)
    next(pages_of_bytes(CONTENT, "a"))
    assert isinstance(next(pages_of_bytes(b"no picture", "b")).frame, RefusalError)
    assert call_guarded(0, os.getpid) == process


def test_processes_that_a_rush_needed_are_kept_for_a_while(monkeypatch):
    monkeypatch.setattr(guard, "MOST_IDLE", 1)

    def two_at_once():
        with guard.guard() as first, guard.guard() as second:
            return {first.call(0, os.getpid), second.call(0, os.getpid)}

    processes = two_at_once()
    assert two_at_once() == processes
    monkeypatch.setattr(guard, "SPARE_S", 0)
    assert set(filter(psutil.pid_exists, {call_guarded(0, os.getpid), *processes})) < processes


def test_a_hanging_file_holds_up_no_other_thread_and_no_shutdown():
    with ThreadPoolExecutor(1) as pool:
        hanging = pool.submit(call_guarded, 10**9, time.sleep, 600)
        until(lambda: guard._busy)
        np.testing.assert_array_equal([page.frame.pixels for page in pages_of_bytes(CONTENT, "a")], STACK)
        interrupt_decoding()
        assert isinstance(hanging.exception(60), DecodingInterruptedError)


def test_a_hanging_process_dies_with_a_parent_that_is_killed():
    script = (
        "import os; from appliance.imaging.guard import call_guarded\n"
        "call_guarded(10**10, exec, 'import os, time; print(os.getpid(), file=os.sys.stderr); time.sleep(600)')"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stderr.readline()))
        parent.kill()

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(has_ended)
