"""How fast a watched folder's files are taken, and what a large folder costs."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import cv2
import httpx

from appliance.sources.arrival import WatchedFile
from appliance.sources.folder import stamp_of
from appliance.store import captures
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer
from appliance.store.sql import put
from appliance.vision.network import usable_cores
from benchmarks.bench import Bench, UnavailableError, read_pixels
from benchmarks.figures import COUNT, MEGABYTES, MILLISECONDS, SECONDS, SHARE, TIMES, Figure, Table

DROPPED, ON_ONE_CORE, OLD_FILES, SINGLES = 10_000, 400, 100_000, 9
SETTLING_S, PATIENCE_S = 5, 120
RATE = "{:.1f} a second"


@dataclass(frozen=True)
class _Daemon:
    pid: int
    api: httpx.Client
    ready_s: float

    def total(self) -> int:
        return self.api.get("results?limit=1").json()["total"]

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def processor_s(self) -> float:
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class _Drop:
    taken: int
    rate: float
    answers_ms: list[float]
    megabytes: list[float]


def measure(bench: Bench) -> list[Table]:
    picture = _pictures(bench)
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        one, two = (_drop(Path(scratch, f"{cores} cores"), picture, ON_ONE_CORE, cores).rate for cores in (1, 2))
        with _large_folder(Path(scratch, "large"), picture) as large:
            drop = _drop(Path(scratch, "drop"), picture, DROPPED, usable_cores())
    fifth = max(1, len(drop.megabytes) // 5)
    early, late = median(drop.megabytes[fifth : 2 * fifth]), median(drop.megabytes[-fifth:])
    slow = quantiles(drop.answers_ms, n=20, method="inclusive")[-1]
    figures = [
        Figure("results", drop.taken, COUNT, at_least=DROPPED, note="real fields, all in one subfolder"),
        Figure("taken", drop.rate, RATE, at_least=25, note="from the drop to the last result"),
        Figure(
            "growth of memory", late - early, MEGABYTES, at_most=25, note=f"second to last fifth, from {early:.0f} MB"
        ),
        Figure(
            "newest 50 results", slow, MILLISECONDS, at_most=200, note=f"95th centile; most {max(drop.answers_ms):.0f}"
        ),
        Figure("two cores against one", two / one, TIMES, at_least=1.7, note=f"{ON_ONE_CORE} files"),
    ]
    return [
        Table(f"{DROPPED:,} files of 1024 x 768 dropped at once", figures),
        Table(f"A folder of {OLD_FILES:,} files that were taken earlier", large),
    ]


def _pictures(bench: Bench) -> Callable[[int], bytes]:
    """Real fields, also mirrored. Each number gives other pixels, so that none is passed over as a duplicate."""
    real = [read_pixels(each.path)[..., ::-1] for each in bench.images("trypan-insect", None)]
    fields = [each[::down, ::across] for down, across in product((1, -1), repeat=2) for each in real]

    def picture(number: int) -> bytes:
        pixels = fields[number % len(fields)].copy()
        pixels[:8, :8] = 4 * (number // len(fields)) % 256
        return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    return picture


@contextmanager
def _daemon(root: Path, cores: int, data: str = "data") -> Iterator[_Daemon]:
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    command = ["taskset", "-c", chosen, sys.executable, "-m", "appliance", "run", "--port", "0"]
    command += ["--watch", root / "inbox", "--data", root / data, "--set", "chamber=improved-neubauer"]
    started = time.perf_counter()
    with subprocess.Popen([*command, "--set", "dilution=2"], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=60) as api:
                api.get("status").raise_for_status()
                yield _Daemon(process.pid, api, time.perf_counter() - started)
        finally:
            process.terminate()


def _drop(root: Path, picture: Callable[[int], bytes], count: int, cores: int) -> _Drop:
    for folder in ("inbox", "flask"):
        (root / folder).mkdir(parents=True)
    with ThreadPoolExecutor(usable_cores()) as writers:
        list(writers.map(lambda number: (root / f"flask/{number:05}.jpg").write_bytes(picture(number)), range(count)))
    answers_ms, megabytes, taken = [], [], 0
    with _daemon(root, cores) as daemon:
        (root / "flask").rename(root / "inbox/flask")
        started = advanced = time.perf_counter()
        while taken < count and time.perf_counter() < advanced + PATIENCE_S:
            time.sleep(0.5)
            asked = time.perf_counter()
            total = daemon.api.get("results?limit=50").json()["total"]
            answers_ms.append(1000 * (time.perf_counter() - asked))
            megabytes.append(daemon.megabytes())
            if total > taken:
                taken, advanced = total, time.perf_counter()
    shutil.rmtree(root)
    if not taken:
        raise UnavailableError("the daemon took no file")
    return _Drop(taken, taken / (advanced - started), answers_ms, megabytes)


@contextmanager
def _large_folder(root: Path, picture: Callable[[int], bytes]) -> Iterator[list[Figure]]:
    """Its daemon idles while the caller works, which is long enough to include a scan. The figures come afterwards."""
    figures: list[Figure] = []
    (root / "inbox").mkdir(parents=True)
    with open_writer(DataFolder(root / "data")) as writer, writer.transaction() as db:
        for number in range(OLD_FILES):
            path = root.resolve() / f"inbox/old {number}.jpg"
            path.touch()
            capture_id = put(db, "captures", source="folder", sha256=f"{number:064}", deleted=True)
            captures.mark_taken(db, WatchedFile(str(path), stamp_of(str(path))), capture_id)
    with _daemon(root, usable_cores()) as daemon:
        time.sleep(SETTLING_S)
        before, started = daemon.processor_s(), time.perf_counter()
        yield figures
        idle_s = time.perf_counter() - started
        idle = (daemon.processor_s() - before) / idle_s
        delays = [_delay(daemon, root / f"inbox/new {number}.jpg", picture(number)) for number in range(SINGLES)]
    with _daemon(root, usable_cores(), data="new data") as unseen:
        pass
    note = "the files are empty, and noted as taken and since deleted"
    figures += [
        Figure("ready", daemon.ready_s, SECONDS, at_most=5, note=note),
        Figure("ready, where none was taken", unseen.ready_s, SECONDS, at_most=5),
        Figure("idle, of one core", idle, SHARE, at_most=0.02, note=f"over {idle_s:.0f} s"),
        Figure("a finished file to its result", max(delays), SECONDS, at_most=1, note=f"the slowest of {SINGLES}"),
    ]


def _delay(daemon: _Daemon, path: Path, content: bytes) -> float:
    before = daemon.total()
    path.write_bytes(content)
    written = time.perf_counter()
    while daemon.total() == before and time.perf_counter() < written + PATIENCE_S:
        time.sleep(0.02)
    return time.perf_counter() - written
