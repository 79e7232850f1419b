"""Every assay and method through every way in but the live view, on a small, a usual and a tenfold input."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import httpx
import psutil

from appliance.exports.field_files import FIELD_FORMATS
from appliance.imaging.frame import Array
from benchmarks.bench import Bench, UnavailableError
from benchmarks.figures import MILLISECONDS, TIMES, Figure, Table
from benchmarks.sized import MOST_TIMES, SMALL, TEN_FIELDS, USUAL, Job, jobs
from benchmarks.topics.footprint import run_scopeside

_PATIENCE_S = 600
_EXPORTS = [{"format": "csv", "table": "objects"}, *({"format": each} for each in ("xlsx", "report", *FIELD_FORMATS))]


@dataclass(frozen=True)
class _Cost:
    seconds: float
    processor_s: float
    outcome: object


def measure(bench: Bench) -> list[Table]:
    return [of_job(job) for job in jobs(bench)]


def of_job(job: Job) -> Table:
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        root = Path(scratch)
        files = {size: _saved(root / size, pixels) for size, pixels in job.inputs().items()}
        options = ["--method", job.method, *(["--um-per-px", str(job.um_per_px)] if job.um_per_px else [])]
        figures = [_in_python(job, files), _by_command(job, options, files), *_by_daemon(job, options, files, root)]
    height, width = job.pixels.shape[:2]
    return Table(f"{job.name}: ten fields in one file against one of {width} x {height}", figures)


def _saved(stem: Path, pixels: Array) -> Path:
    """As cameras save them: colour as JPEG, and fluorescence without loss."""
    path = stem.with_suffix(".jpg" if pixels.ndim == 3 else ".png")
    cv2.imencode(path.suffix, pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tofile(path)
    return path


def _in_python(job: Job, files: dict[str, Path]) -> Figure:
    analyser = job.analyser()

    def count(path: Path) -> int:
        (result,) = analyser.analyse_bytes(path.read_bytes(), path.name)
        if result.error:
            raise UnavailableError(f"{job.name} did not analyse {path.stem}: {result.error}")
        return len(result.objects)

    count(files[SMALL])
    costs = _costs(count, files)
    return _figure("Python, from the file's bytes", costs, f"{_each(costs, lambda cost: cost.outcome)} objects")


def _by_command(job: Job, options: list[str], files: dict[str, Path]) -> Figure:
    costs = _costs(partial(run_scopeside, "analyze", job.assay, "--json", *options), files)
    return _figure("command line, from start to end", costs, f"{_each(costs, lambda cost: cost.outcome.peak_mb)} MB")


def _by_daemon(job: Job, options: list[str], files: dict[str, Path], root: Path) -> list[Figure]:
    (inbox := root / "inbox").mkdir()

    def upload(path: Path) -> int:
        answer = api.post("uploads", params={"name": path.name}, content=path.read_bytes()).raise_for_status()
        return answer.json()["results"][0]["id"]

    def total() -> int:
        return api.get("results?limit=1").json()["total"]

    def drop(path: Path) -> None:
        before, started = total(), time.monotonic()
        path.rename(inbox / path.name)
        while total() == before:
            if (waited := time.monotonic() - started) > _PATIENCE_S:
                raise UnavailableError(f"{job.name} took nothing from the watched folder")
            time.sleep(0.01 + waited / 20)  # asking costs the daemon time too

    def export(field_id: int) -> None:
        for request in _EXPORTS:
            api.get("export", params={"field": field_id, **request}).raise_for_status()

    with _daemon("--assay", job.assay, *options, "--watch", inbox, "--data", root / "data") as api:
        first_upload = _cost(upload, _saved(root / "first", job.pixels[::-1]))
        first_export = _cost(export, first_upload.outcome)
        uploads = _costs(upload, files)
        exports = _costs(export, {size: cost.outcome for size, cost in uploads.items()})
        drops = _costs(drop, files)
    return [
        _figure("upload", uploads),
        _figure("watched folder, from the file to its result", drops),
        _figure(f"export in {len(_EXPORTS)} formats", exports),
        *(
            Figure(f"the first {what} of a field", 1000 * cost.seconds, MILLISECONDS, note=_processor_note(cost))
            for what, cost in (("upload", first_upload), ("export", first_export))
        ),
    ]


@contextmanager
def _daemon(*arguments: str | Path) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "appliance", "run", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            if not (address := re.search(r"http://\S+/", daemon.stdout.readline())):
                raise UnavailableError("scopeside run did not start")
            with httpx.Client(base_url=f"{address[0]}api/", trust_env=False, timeout=_PATIENCE_S) as api:
                api.get("status").raise_for_status()
                yield api
        finally:
            daemon.terminate()


def _processor_s() -> float:
    """Of this process and all below it, running or ended."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))


def _cost(work: Callable, given: object) -> _Cost:
    used, started = _processor_s(), time.perf_counter()
    outcome = work(given)
    return _Cost(time.perf_counter() - started, _processor_s() - used, outcome)


def _costs(work: Callable, inputs: dict[str, object]) -> dict[str, _Cost]:
    return {size: _cost(work, given) for size, given in inputs.items()}


def _each(costs: dict[str, _Cost], value: Callable[[_Cost], float]) -> str:
    return " / ".join(f"{value(cost):.0f}" for cost in costs.values())


def _processor_note(cost: _Cost) -> str:
    return f"processor {1000 * cost.processor_s:.0f} ms"


def _figure(way: str, costs: dict[str, _Cost], *notes: str) -> Figure:
    clock, processor = (
        _each(costs, lambda cost: 1000 * cost.seconds),
        _each(costs, lambda cost: 1000 * cost.processor_s),
    )
    note = "; ".join([f"a tenth / one / ten: {clock} ms", f"processor {processor} ms", *notes])
    return Figure(way, costs[TEN_FIELDS].seconds / costs[USUAL].seconds, TIMES, at_most=MOST_TIMES, note=note)
