"""Start-up time and peak memory of `scopeside analyze`, as a process of its own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.bench import ASSAY, Bench, UnavailableError
from benchmarks.figures import MEGABYTES, SECONDS, Figure, Table

_LAUNCHER = Path(__file__).parents[1] / "launcher.py"
_STARTS = 5


@dataclass(frozen=True)
class Run:
    first_result_seconds: float
    peak_mb: float
    status: int


def measure(bench: Bench) -> list[Table]:
    paths = [image.path for name in ("trypan-insect", "blood-neubauer", "unlabelled") for image in bench.images(name)]
    starts = [run_analyze(paths[:1]).first_result_seconds for _ in range(_STARTS)]
    note = f"median of {_STARTS} starts; slowest {max(starts):.2f} s"
    figures = [
        Figure("start to first result", median(starts), SECONDS, at_most=1, note=note),
        Figure(
            "peak memory", run_analyze(paths).peak_mb, MEGABYTES, at_most=300, note=f"{len(paths)} images in one run"
        ),
    ]
    return [Table("`scopeside analyze` on real images (val)", figures)]


def run_analyze(paths: Sequence[Path]) -> Run:
    return run_scopeside("analyze", ASSAY, "--json", *paths)


def run_scopeside(*arguments: str | Path) -> Run:
    command: list[str | Path] = [sys.executable, "-m", "appliance", *arguments]
    launched = subprocess.run([sys.executable, "-I", _LAUNCHER, *command], capture_output=True, text=True, check=True)
    run = Run(**json.loads(launched.stdout))
    if run.status:
        raise UnavailableError(f"{arguments[0]} ended with status {run.status}: {launched.stderr.strip()[-200:]}")
    return run
