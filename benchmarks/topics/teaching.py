"""Teaching to find cells that no shipped network saw, through `scopeside teach` and `scopeside evaluate`."""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from appliance.evaluation.dataset import LabelledImage
from benchmarks.bench import ASSAY, Bench
from benchmarks.figures import MEGABYTES, SCORE, SECONDS, Figure, Table
from benchmarks.topics.footprint import run_scopeside

_ALGAE, _FEW = "algae-phone", 3
_FAMILIAR = ((ASSAY, "trypan-insect"), ("chromatin", "chromatin-liquid-fields"))
_RATIO = "{:.2f} times"


def measure(bench: Bench) -> list[Table]:
    algae = bench.images(_ALGAE, "train")
    lessons = [("algae-phone", algae, 0.80), ("sperm-svia", bench.images("sperm-svia", "train"), 0.85)]
    for start in range(0, len(algae), _FEW):
        lessons.append((f"algae-phone from image {start + 1} on", algae[start : start + _FEW], 0.70))
    with TemporaryDirectory() as scratch:
        figures = [
            figure
            for number, (name, images, target) in enumerate(lessons)
            for figure in _lesson(name, images, target, Path(scratch, str(number)), is_timed=number < 2)
        ]
        familiar = [_time_on_familiar(bench, assay, name, Path(scratch, name)) for assay, name in _FAMILIAR]
    return [
        Table(f"Taught to `{ASSAY}` from real images (train), and scored on others (val)", figures),
        Table("Taught on sets that the shipped networks know", familiar),
    ]


def _time_on_familiar(bench: Bench, assay: str, name: str, data: Path) -> Figure:
    dataset = bench.images(name)[0].dataset
    run_scopeside("teach", assay, dataset, "--name", "ours", "--data", data)
    return _time_ratio(name, *_taught_and_shipped(assay, dataset, data))


def _time_ratio(name: str, taught: Any, shipped: Any) -> Figure:
    ratio = taught["median_seconds"] / shipped["median_seconds"]
    return Figure(f"{name}, analysis over the shipped method's", ratio, _RATIO, at_most=1.5)


def _lesson(name: str, images: Sequence[LabelledImage], target: float, folder: Path, *, is_timed: bool) -> list[Figure]:
    data, dataset = folder / "data", _set_of(images, folder / "set")
    started = time.perf_counter()
    run = run_scopeside("teach", ASSAY, dataset, "--name", "ours", "--data", data)
    seconds = time.perf_counter() - started
    taught, shipped = _taught_and_shipped(ASSAY, images[0].dataset, data)
    note = f"from {len(images)} images, on {taught['images']}; the shipped network has {shipped['f1']:.3f}"
    timed = [
        Figure(f"{name}, teaching", seconds, SECONDS, at_most=45),
        Figure(f"{name}, peak memory", run.peak_mb, MEGABYTES, at_most=1000),
        _time_ratio(name, taught, shipped),
    ]
    return [Figure(f"{name}, F1", taught["f1"], SCORE, at_least=target, note=note), *(timed if is_timed else ())]


def _set_of(images: Sequence[LabelledImage], folder: Path) -> Path:
    source, names = images[0].dataset, {each.path.name for each in images}
    folder.mkdir(parents=True)
    (folder / "images").symlink_to(source.resolve() / "images")
    for table in ("index.csv", "objects.csv"):
        header, *rows = csv.reader((source / table).read_text().splitlines())
        with (folder / table).open("w", newline="") as file:
            csv.writer(file).writerows([header, *(row for row in rows if row[header.index("image")] in names)])
    return folder


def _taught_and_shipped(assay: str, dataset: Path, data: Path) -> list[Any]:
    command = [sys.executable, "-m", "appliance", "evaluate", assay, str(dataset), "--json", "--data", str(data)]
    return [json.loads(subprocess.check_output([*command, "--method", method])) for method in ("ours", "net")]
