"""What watching the daemon costs, and how fast it ends."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import httpx
import psutil

from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench
from benchmarks.figures import MILLISECONDS, SECONDS, SHARE, Figure, Table
from benchmarks.filled_station import RESULTS, fill

_IDLE_S, _SCRAPES = 30, 20
_STARTING_S = 0.5, 0.8, 1.2


def measure(bench: Bench) -> list[Table]:
    with TemporaryDirectory() as scratch:
        return [Table("The service", [*_watching(Path(scratch)), *_ending()])]


@contextmanager
def _daemon(*arguments: str | Path) -> Iterator[psutil.Popen]:
    command = [sys.executable, "-m", "appliance", *arguments, "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            yield daemon
        finally:
            with suppress(psutil.NoSuchProcess):
                daemon.kill()


def _client(daemon: psutil.Popen) -> httpx.Client:
    return httpx.Client(base_url=daemon.stdout.readline().split()[3], trust_env=False, timeout=60)


def _cpu_s(daemon: psutil.Popen) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in (daemon, *daemon.children(recursive=True)))


def _watching(scratch: Path) -> list[Figure]:
    fill(DataFolder(scratch))
    with _daemon("run", "--data", scratch) as daemon, _client(daemon) as web:
        time.sleep(_IDLE_S)  # a large database is checked after the start
        marks = [_cpu_s(daemon)]
        time.sleep(_IDLE_S)
        marks.append(_cpu_s(daemon))
        web.get("/api/status")
        marks.append(_cpu_s(daemon))
        for scrapes in (1, _SCRAPES):
            for _ in range(scrapes):
                web.get("/metrics").raise_for_status()
            marks.append(_cpu_s(daemon))
    note = f"processor time, with {RESULTS:,} results"
    return [
        Figure(
            "idle, with the health backlog waiting", (marks[1] - marks[0]) / _IDLE_S, SHARE, at_most=0.02, note=note
        ),
        Figure("/metrics after a change", 1000 * (marks[3] - marks[2]), MILLISECONDS, note=note),
        Figure("/metrics again", 1000 * (marks[4] - marks[3]) / _SCRAPES, MILLISECONDS, note=note),
    ]


def _ending() -> list[Figure]:
    starting = []
    for delay_s in _STARTING_S:
        with _daemon("demo") as daemon:
            time.sleep(delay_s)
            starting.append(_end(daemon))
    with _daemon("demo") as daemon, _client(daemon) as web:
        (viewer := Thread(target=_view, args=[web])).start()
        time.sleep(5)
        viewed = _end(daemon)
        viewer.join()
    return [
        Figure("SIGTERM during the start", max(starting), SECONDS, at_most=5, note=f"slowest of {len(starting)}"),
        Figure("SIGTERM while counting live for a viewer", viewed, SECONDS, at_most=5),
    ]


def _view(web: httpx.Client) -> None:
    with suppress(httpx.TransportError):
        while True:
            web.get("/api/live/frame")


def _end(daemon: psutil.Popen) -> float:
    started = time.monotonic()
    daemon.terminate()
    daemon.wait(60)
    return time.monotonic() - started
