"""How time, memory and the count change with an input much smaller, or ten times larger, than a usual frame."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser
from benchmarks.bench import ASSAY, Bench, cells_found, read_pixels
from benchmarks.figures import MEGABYTES, MILLISECONDS, Figure, Table
from benchmarks.topics.footprint import run_analyze
from benchmarks.topics.speed import analysis_seconds


def measure(bench: Bench) -> list[Table]:
    by_cells = sorted(bench.images("trypan-insect"), key=lambda image: len(image.labels))
    pixels = read_pixels(by_cells[len(by_cells) // 2].path)
    height, width = pixels.shape[:2]
    inputs = {
        "a tenth of the frame": pixels[: round(height / 10**0.5), : round(width / 10**0.5)],
        "the frame": pixels,
        "the frame enlarged to ten times the pixels": cv2.resize(pixels, None, fx=10**0.5, fy=10**0.5),
        "ten of the frame side by side": np.tile(pixels, (2, 5, 1)),
    }
    figures = [figure for what, each in inputs.items() for figure in _cost(bench, what, np.ascontiguousarray(each))]
    return [Table("Small and large inputs, made from one real frame of trypan-insect's val", figures)]


def _cost(bench: Bench, what: str, pixels: Array) -> list[Figure]:
    height, width = pixels.shape[:2]
    (seconds,) = analysis_seconds([pixels], fewest_timings=7)
    cells = cells_found(Analyser(ASSAY).analyse(Frame(pixels), what))
    peer = bench.peer_seconds(width, height)
    peer_note = f"; YOLO26n at 640 pixels {1000 * peer:.1f} ms" if peer else ""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.png")
        cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tofile(path)
        peak_mb = run_analyze([path]).peak_mb
    return [
        Figure(f"{what}, time", 1000 * seconds, MILLISECONDS, note=f"{width} x {height}, {cells} cells{peer_note}"),
        Figure(f"{what}, peak memory", peak_mb, MEGABYTES),
    ]
