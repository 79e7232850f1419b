"""Peak memory of `scopeside export` on a million objects, as a process of its own."""

from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench
from benchmarks.figures import MEGABYTES, Figure, Table
from benchmarks.filled_station import fill_with_objects
from benchmarks.topics.footprint import run_scopeside

OBJECTS = 1_000_000


def measure(bench: Bench) -> list[Table]:
    figures = []
    with TemporaryDirectory() as scratch:
        folder = DataFolder(Path(scratch))
        fill_with_objects(folder, OBJECTS)
        for name in ("csv", "xlsx"):
            out = folder.root / f"objects.{name}"
            run = run_scopeside("export", "--data", folder.root, "--format", name, "--table", "objects", "--out", out)
            # It prints nothing, so the time to its first line is the time to its end.
            note = f"{run.first_result_seconds:.0f} s; a file of {out.stat().st_size / 1e6:.0f} MB"
            figures.append(Figure(f"peak memory, {name}", run.peak_mb, MEGABYTES, at_most=300, note=note))
    return [Table(f"Exporting {OBJECTS:,} objects", figures)]
