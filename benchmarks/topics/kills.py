"""What is lost or doubled when the daemon is killed at random moments, and how soon a large folder opens."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.daemon.station import open_station
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench
from benchmarks.figures import COUNT, SECONDS, Figure, Table
from benchmarks.filled_station import RESULTS, fill
from benchmarks.killing import kill_repeatedly

KILLS = 200


def measure(bench: Bench) -> list[Table]:
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        outcome = kill_repeatedly(Path(scratch), KILLS)
        opening = _opening(DataFolder(Path(scratch, "large")))
    given = outcome.promises
    load = (
        f"of {len(given.watched)} watched files, {len(given.uploaded)} uploads, {len(given.edited)} edits "
        f"and {len(given.signed)} signatures"
    )
    figures = [
        Figure("acknowledged and lost", len(outcome.lost), COUNT, at_most=0, note=_first(outcome.lost) or load),
        Figure("doubled", len(outcome.doubled), COUNT, at_most=0, note=_first(outcome.doubled)),
        Figure(
            "faults in the database or the images",
            len(outcome.faults),
            COUNT,
            at_most=0,
            note=_first(outcome.faults) or "integrity and foreign keys after each kill; hashes and pools at the end",
        ),
    ]
    return [Table(f"{KILLS} kills under load", figures), Table(f"A data folder of {RESULTS:,} results", [opening])]


def _first(names: list[str]) -> str:
    return "; ".join(names[:3])


def _opening(folder: DataFolder) -> Figure:
    fill(folder)
    analyser, started = Analyser(HEMOCYTOMETER), time.perf_counter()
    with open_station(folder, analyser):
        seconds = time.perf_counter() - started
    size = f"a database of {folder.database.stat().st_size / 1e6:.0f} MB"
    return Figure("opening it", seconds, SECONDS, at_most=1, note=size)
