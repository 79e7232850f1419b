"""A simulated testis section of the paper's size, through `scopeside analyze` as a process of its own."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path
from tempfile import TemporaryFile

import cv2
import numpy as np
import psutil
import tifffile

from appliance.imaging.frame import Array
from appliance.simulation.testis import Section
from benchmarks.bench import Bench, UnavailableError
from benchmarks.figures import COUNT, MEGABYTES, SECONDS, SHARE, Figure, Table

WIDTH, HEIGHT, UM_PER_PX, TUBULES, SEED = 21_000, 23_000, 0.23, 200, 1
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scopeside-benchmarks"
_TILE, _BLOCK = 256, 2048
_DESCRIPTION = f"Aperio Image Library\r\nsimulated|AppMag = 40|MPP = {UM_PER_PX}"


def measure(bench: Bench) -> list[Table]:
    slide, centres = cached_slide()
    run = _analyse(slide)
    counted = [each for each in run["objects"] if each["counted"]]
    found = np.array([(each["x"] + each["width"] / 2, each["y"] + each["height"] / 2) for each in counted])
    near = np.linalg.norm(centres[:, None] - found.reshape(-1, 2), axis=2) * UM_PER_PX < 40
    resolved = sum("spermatocytes" in each["measures"] for each in counted)
    figures = [
        Figure("start to result", run["wall_seconds"], SECONDS, at_most=180),
        Figure("processor time", run["cpu_seconds"], SECONDS, note="of all cores together"),
        Figure("peak memory", run["peak_mb"], MEGABYTES, at_most=1500, note="of all its processes"),
        Figure("tubules found exactly once", float((near.sum(axis=1) == 1).mean()), SHARE),
        Figure("counted objects that are no tubule", int((~near.any(axis=0)).sum()), COUNT),
        Figure("tubules whose cells were counted", resolved, COUNT),
    ]
    return [Table(f"A whole slide of {WIDTH:,} x {HEIGHT:,} pixels and {TUBULES} tubules (simulated)", figures)]


def cached_slide() -> tuple[Path, Array]:
    """An SVS file, which is written once, and its tubules' centres."""
    path = CACHE / f"testis-{WIDTH}x{HEIGHT}-{TUBULES}-{SEED}.svs"
    if not path.is_file():
        CACHE.mkdir(parents=True, exist_ok=True)
        section = Section(TUBULES, UM_PER_PX, SEED, size=(WIDTH, HEIGHT))
        np.save(path.with_suffix(".npy"), [each.centre for each in section.tubules])
        _write(path.with_suffix(".part"), section)
        path.with_suffix(".part").replace(path)
    return path, np.load(path.with_suffix(".npy"))


def _write(path: Path, section: Section) -> None:
    """With a level at a quarter and one at a sixteenth, as Aperio's scanners write them."""
    bands: list[Array] = []

    def tiles() -> Iterator[Array]:
        for top in range(0, HEIGHT, _BLOCK):
            height = min(_BLOCK, HEIGHT - top)
            lefts = range(0, WIDTH, _BLOCK)
            band = np.hstack([section.region(left, top, min(_BLOCK, WIDTH - left), height) for left in lefts])
            bands.append(_quarter(band))
            for row, column in np.ndindex(ceil(height / _TILE), ceil(WIDTH / _TILE)):
                yield band[row * _TILE : (row + 1) * _TILE, column * _TILE : (column + 1) * _TILE]

    options = {"tile": (_TILE, _TILE), "compression": "jpeg", "compressionargs": {"level": 80}, "metadata": None}
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(tiles(), shape=(HEIGHT, WIDTH, 3), dtype=np.uint8, description=_DESCRIPTION, **options)
        quarter = np.vstack(bands)
        for level in (quarter, _quarter(quarter)):
            tiff.write(level, description=_DESCRIPTION, **options)


def _quarter(pixels: Array) -> Array:
    return cv2.resize(pixels, (pixels.shape[1] // 4, pixels.shape[0] // 4), interpolation=cv2.INTER_AREA)


def _analyse(slide: Path) -> dict:
    """The result, with what it and its decoders' processes took."""
    command = [sys.executable, "-m", "appliance", "analyze", "testis", "--json", slide]
    started, peak_bytes, cpu_seconds = time.perf_counter(), 0, {}
    with TemporaryFile("w+") as output, psutil.Popen(command, stdout=output) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                processes = [run, *run.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in processes))
                cpu_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
            time.sleep(0.1)
        took = {"wall_seconds": time.perf_counter() - started, "cpu_seconds": sum(cpu_seconds.values())}
        output.seek(0)
        if run.returncode:
            raise UnavailableError(f"analyze ended with status {run.returncode}: {output.read(300)}")
        return json.load(output) | took | {"peak_mb": peak_bytes / 1e6}
