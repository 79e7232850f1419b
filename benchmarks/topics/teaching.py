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
    return [Table(f"Taught to `{ASSAY}` from real images (train), and scored on others (val)", figures)]


def _lesson(name: str, images: Sequence[LabelledImage], target: float, folder: Path, *, is_timed: bool) -> list[Figure]:
    data, dataset = folder / "data", _set_of(images, folder / "set")
    started = time.perf_counter()
    run = run_scopeside("teach", ASSAY, dataset, "--name", "ours", "--data", data)
    seconds = time.perf_counter() - started
    taught, shipped = (_scores(images[0].dataset, "--method", method, "--data", data) for method in ("ours", "net"))
    note = f"from {len(images)} images, on {taught['images']}; the shipped network has {shipped['f1']:.3f}"
    times = [each["median_seconds"] for each in (taught, shipped)]
    timed = [
        Figure(f"{name}, teaching", seconds, SECONDS, at_most=45),
        Figure(f"{name}, peak memory", run.peak_mb, MEGABYTES, at_most=1000),
        Figure(f"{name}, analysis over the shipped method's", times[0] / times[1], _RATIO, at_most=1.5),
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


def _scores(dataset: Path, *options: str | Path) -> Any:
    command = [sys.executable, "-m", "appliance", "evaluate", ASSAY, dataset, "--split", "val", "--json", *options]
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)
