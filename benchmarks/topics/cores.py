"""A folder on two cores against one, from the command's start to its end."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.archives import SETS, archive, timed_analyze
from benchmarks.bench import Bench, UnavailableError
from benchmarks.figures import Figure, Table

FILES = 1000


def measure(bench: Bench) -> list[Table]:
    if len(cores := sorted(os.sched_getaffinity(0))[:2]) < 2:
        raise UnavailableError("this process may use only one core")
    figures = [_gain(bench, name, cores) for name in SETS]
    return [Table(f"`scopeside analyze` on a folder of {FILES} real images (val): two cores against one", figures)]


def _gain(bench: Bench, name: str, cores: list[int]) -> Figure:
    with TemporaryDirectory() as scratch:
        folder = archive(bench, name, FILES, Path(scratch, "archive"))
        one, two = (timed_analyze(name, folder, cores=each) for each in (cores[:1], cores))
    if one.results != two.results:
        return Figure(name, None, "", note="THE RESULTS DIFFER")
    note = (
        f"{one.seconds:.1f} s and {two.seconds:.1f} s; "
        f"of the processor {one.processor_seconds:.1f} s and {two.processor_seconds:.1f} s; identical results"
    )
    return Figure(name, one.seconds / two.seconds, "{:.2f} times", at_least=1.7, note=note)
