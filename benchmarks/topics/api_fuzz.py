"""Schemathesis against the whole API, with stored samples of every assay, and against the simulator's live routes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.assays.registry import assay_names
from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench
from benchmarks.figures import COUNT, Figure, Table
from benchmarks.fuzzing import Outcome, fuzz, own_station

EXAMPLES = 50
SEED = 1
MODES = ("positive", "negative")


def measure(bench: Bench) -> list[Table]:
    outcome = Outcome()
    with TemporaryDirectory() as scratch:
        with own_station(DataFolder(Path(scratch) / "real")) as target:
            target.store_samples(assay_names())
            fuzz(target, outcome, EXAMPLES, SEED, MODES)
        with own_station(DataFolder(Path(scratch) / "simulated"), simulated=True) as target:
            fuzz(target, outcome, EXAMPLES, SEED, MODES, paths="^/api/(live|objectives)")
    statuses = ", ".join(f"{count} with {status}" for status, count in sorted(outcome.statuses.items()))
    figures = [
        Figure("requests", outcome.statuses.total(), COUNT, note=statuses),
        Figure("routes called", len(outcome.routes), COUNT, note=f"{len(outcome.succeeded)} answered 200 at times"),
        Figure("routes that take an address", len(outcome.not_called), COUNT, note=", ".join(outcome.not_called)),
        Figure("server errors, and answers unlike their description", len(outcome.faults), COUNT, at_most=0),
        *(Figure(fault, 1, COUNT, note=request.replace("\n", " ")) for fault, request in outcome.faults.items()),
    ]
    return [Table(f"Fuzzing the API, seed {SEED}", figures)]
