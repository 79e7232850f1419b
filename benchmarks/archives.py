"""`scopeside analyze` on a long folder, timed by the clock and by the processor."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.bench import Bench, UnavailableError

SETS = (
    "hemocytometer-trypan-insect",
    "sperm-parsing",
    "hep2-agh-fields",
    "nuclei-dsb2018",
    "chromatin-liquid-fields",
)


@dataclass(frozen=True)
class Timed:
    """`results` are without their `seconds`. `processor_seconds` include those of every process that it started."""

    seconds: float
    processor_seconds: float
    results: list[dict[str, object]]


def archive(bench: Bench, name: str, files: int, folder: Path) -> Path:
    """Links to the set's images, repeated."""
    folder.mkdir()
    for number, image in enumerate(islice(cycle(bench.images(name)), files)):
        (folder / f"{number}{image.path.suffix}").symlink_to(image.path.resolve())
    return folder


def timed_analyze(name: str, folder: Path, *options: str, cores: Collection[int] | None = None) -> Timed:
    command = [sys.executable, "-m", "appliance", "analyze", name.partition("-")[0], str(folder), "--json", *options]
    lines, spent, started = [], {}, time.perf_counter()
    pin = (lambda: os.sched_setaffinity(0, cores)) if cores else None
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=pin) as run:
        assert run.stdout is not None
        files = len(list(folder.iterdir()))
        for line in run.stdout:
            lines.append(line)
            if files - len(lines) in (8, 4, 2, 1):  # they are gone with the last line
                spent |= processor_seconds([run.pid])
    seconds = time.perf_counter() - started
    if run.returncode:
        raise UnavailableError(f"analyze ended with status {run.returncode} on {name}")
    return Timed(seconds, sum(spent.values()), [json.loads(line) | {"seconds": None} for line in lines])


def processor_seconds(pids: Sequence[int]) -> dict[int, float]:
    """So far, of these processes and of all below them."""
    spent = {}
    with suppress(psutil.NoSuchProcess):
        for root in map(psutil.Process, pids):
            for process in (root, *root.children(recursive=True)):
                spent[process.pid] = sum(process.cpu_times()[:2])
    return spent
