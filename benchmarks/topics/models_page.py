"""What the Models page asks of a daemon with 100,000 results."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlite_utils import Database

from appliance.daemon.station import open_station
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.suggesting import LOOKED_AT
from appliance.web.api import models
from benchmarks.bench import Bench
from benchmarks.figures import MILLISECONDS, Figure, Table
from benchmarks.filled_station import RESULTS, fill

ASSAY = "hemocytometer"
REPEATS = 7


def measure(bench: Bench) -> list[Table]:
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        fill(folder := DataFolder(Path(scratch)))
        with open_station(folder, Analyser(ASSAY)) as station:
            with station.writer.transaction() as db:
                _make_newest_whole(db)
            listed = _milliseconds(lambda: models.models(station, ASSAY))
            first, *again = _milliseconds(lambda: models.suggestions(station, ASSAY))
    figures = [
        Figure("methods, protocols and log", median(listed), MILLISECONDS, at_most=100, note="processor time"),
        Figure("fields worth correcting, at first", first, MILLISECONDS, at_most=1000, note="processor time"),
        Figure("the same again", median(again), MILLISECONDS, at_most=100, note="processor time"),
    ]
    return [Table(f"The Models page with {RESULTS:,} results stored", figures)]


def _make_newest_whole(db: Database) -> None:
    """The copies lack the objects and thumbnails that suggestions are made from."""
    newest = f"between {RESULTS - LOOKED_AT} and {RESULTS}"
    db.execute(
        f"update reports set objects = (select objects from reports where result_id = 1) where result_id {newest}"
    )
    db.execute(
        f"""insert into findings select id, 'picture ' || id, thumbnail, findings.findings from results, findings
        where id {newest} and result_id = 1"""
    )


def _milliseconds(ask: Callable[[], object]) -> list[float]:
    taken = []
    for _ in range(REPEATS):
        started = time.thread_time()
        ask()
        taken.append(1000 * (time.thread_time() - started))
    return taken
