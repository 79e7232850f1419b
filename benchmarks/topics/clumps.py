"""Counts of touching cells. No labelled set boxes large clumps, so these are pasted together."""

import numpy as np

from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from benchmarks.bench import ASSAY, Bench, cells_found, read_pixels
from benchmarks.figures import SHARE, Figure, Table
from benchmarks.pasting import clumped_field


def measure(bench: Bench) -> list[Table]:
    return [
        Table("Pasted clumps (real cells from trypan-insect's val)", [_count_error(bench, 7), _count_error(bench, 19)])
    ]


def _count_error(bench: Bench, clump: int) -> Figure:
    analyser, rng = Analyser(ASSAY), np.random.default_rng(clump)
    counts = []
    for image in bench.images("trypan-insect"):
        assert image.boxes is not None
        pixels, cells = clumped_field(read_pixels(image.path), image.boxes, clump, rng)
        counts.append((cells_found(analyser.analyse(Frame(pixels), image.path.name)), cells))
    found, pasted = np.array(counts).T
    worst = abs(found / pasted - 1).max()
    note = f"{found.sum()} found of {pasted.sum()} in {len(counts)} fields; worst field {worst:.1%}"
    error = float(abs(found - pasted).sum() / pasted.sum())
    return Figure(f"clumps of {clump}, count error", error, SHARE, at_most=0.1, note=note)
