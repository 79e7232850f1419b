"""What ten times the pixels, objects or stored results cost in the processor's time, and in memory."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import cv2
import numpy as np

from appliance.assays.registry import load_assay
from appliance.daemon.station import open_station
from appliance.exports.request import ExportRequest
from appliance.exports.stored import open_export
from appliance.imaging.frame import Frame
from appliance.sources.arrival import Arrival
from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench, UnavailableError
from benchmarks.figures import TIMES, Figure, Table
from benchmarks.filled_station import fill, fill_with_objects
from benchmarks.sized import MOST_TIMES, SMALL, TEN_FIELDS, Job, jobs

_ENOUGH_S = 0.3  # what is quicker is repeated
_RESULTS, _OBJECTS, _FIELDS = 400, 5_000, 8


def measure(bench: Bench) -> list[Table]:
    every = list(jobs(bench))
    defaults = [job for job in every if job.method == load_assay(job.assay).default_method]
    return [
        Table("Ten times the pixels and objects, from decoded pixels", [each for job in every for each in pixels(job)]),
        Table(
            f"A sample of {10 * _FIELDS} fields against {_FIELDS}", [each for job in defaults for each in sample(job)]
        ),
        Table("Exports of ten times as much", list(stored())),
    ]


def pixels(job: Job) -> Iterator[Figure]:
    def analysing(each: Job, picture: np.ndarray) -> Callable[[], None]:
        analyser = each.analyser()

        def analyse() -> None:
            if error := analyser.analyse(Frame(picture), "timed").error:
                raise UnavailableError(f"{job.name}: {error}")

        return analyse

    inputs, enlarged = job.inputs(), job.enlarged()
    analysing(job, inputs[SMALL])()
    usual = analysing(job, job.pixels)
    seconds = _processor_s(usual)
    yield _ratio(f"{job.name}, {TEN_FIELDS}", seconds, _processor_s(analysing(job, inputs[TEN_FIELDS])))
    finer = analysing(enlarged, enlarged.pixels)
    memory = (
        f"arrays {_peak_mb(usual):.0f} and {_peak_mb(finer):.0f} MB, beside {enlarged.pixels.nbytes / 1e6:.0f} MB in"
    )
    yield _ratio(f"{job.name}, the same objects enlarged", seconds, _processor_s(finer), memory)


def sample(job: Job) -> Iterator[Figure]:
    """Each field is another cut from the job's."""
    rng, (height, width) = np.random.default_rng(0), job.inputs()[SMALL].shape[:2]

    def field() -> Arrival:
        cut = np.roll(job.pixels, rng.integers(0, job.pixels.shape[:2]), (0, 1))[:height, :width]
        return Arrival("upload", "field.bmp", cv2.imencode(".bmp", cut[..., ::-1] if cut.ndim == 3 else cut)[1].tobytes)

    costs = []
    with TemporaryDirectory() as scratch, open_station(DataFolder(Path(scratch)), job.analyser()) as station:
        station.monitor.stop()
        with station.reading() as db:
            recipe = station.bench.recipe(db)
        for fields in (1, _FIELDS, 10 * _FIELDS):
            sample_id = station.samples.create({"name": f"{fields} fields"}, recipe, "bench", collect=True)
            started = time.process_time()
            for _ in range(fields):
                station.intake.take(field())
            taking = time.process_time() - started
            costs.append((taking, _processor_s(partial(_export, station.folder, format="report", sample=sample_id))))
    for what, (_, one, ten) in zip(("taking them in", "its report"), zip(*costs, strict=True), strict=True):
        yield _ratio(f"{job.assay}, {what}", one, ten)


def stored() -> Iterator[Figure]:
    for filling, amount, tables in (
        (fill, _RESULTS, ("samples", "fields")),
        (fill_with_objects, _OBJECTS, ("objects",)),
    ):
        with TemporaryDirectory() as one, TemporaryDirectory() as ten:
            folders = DataFolder(Path(one)), DataFolder(Path(ten))
            filling(folders[0], amount)
            filling(folders[1], 10 * amount)
            for table, name in [(table, name) for table in tables for name in ("csv", "xlsx")]:
                exports = [partial(_export, each, format=name, table=table) for each in folders]
                exports[0]()
                of = f"{10 * amount:,} {'objects' if table == 'objects' else 'results'}"
                memory = "Python's memory {:.1f} and {:.1f} MB".format(*map(_peak_mb, exports)) if name == "csv" else ""
                yield _ratio(f"{table} as {name}, of {of}", *map(_processor_s, exports), memory)


def _export(folder: DataFolder, **request: object) -> None:
    with TemporaryFile() as file, open_export(folder, ExportRequest(**request)) as export:
        export.write(file)


def _processor_s(work: Callable[[], object]) -> float:
    timings: list[float] = []
    while sum(timings) < _ENOUGH_S:
        started = time.process_time()
        work()
        timings.append(time.process_time() - started)
    return float(np.median(timings))


def _peak_mb(work: Callable[[], object]) -> float:
    """Of Python's objects and of arrays; what onnxruntime and OpenCV use inside is not seen."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _ratio(what: str, one_s: float, ten_s: float, memory: str = "") -> Figure:
    note = "; ".join(filter(None, [f"{1000 * one_s:.0f} and {1000 * ten_s:.0f} ms", memory]))
    return Figure(what, ten_s / one_s, TIMES, at_most=MOST_TIMES, note=note)
