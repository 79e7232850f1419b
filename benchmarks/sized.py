"""A real `val` field of each assay, and smaller and larger inputs made from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.registry import load_assay
from appliance.imaging.frame import Array
from appliance.pipeline import Analyser
from benchmarks.bench import Bench, read_pixels

SMALL, USUAL, TEN_FIELDS = "a tenth of a field", "a field", "ten fields in one"
MOST_TIMES = 12  # as long, for ten times the work
_SETS = {
    "hemocytometer": "trypan-insect",
    "sperm": "sperm-scian-seg",
    "hep2": "hep2-i3a-fields",
    "nuclei": "nuclei-dsb2018",
    "chromatin": "chromatin-liquid-fields",
    "testis": "testis-mouse-camera",
}


@dataclass(frozen=True)
class Job:
    assay: str
    method: str
    pixels: Array
    um_per_px: float | None

    @property
    def name(self) -> str:
        return f"{self.assay}, {self.method}"

    def analyser(self) -> Analyser:
        return Analyser(self.assay, self.method, um_per_px=self.um_per_px)

    def inputs(self) -> dict[str, Array]:
        """The ten fields are mirrored, so that they meet without a seam."""
        height, width = self.pixels.shape[:2]
        added = [(0, height), (0, 4 * width), (0, 0)][: self.pixels.ndim]
        tenth = self.pixels[: round(height / 10**0.5), : round(width / 10**0.5)].copy()
        return {SMALL: tenth, USUAL: self.pixels, TEN_FIELDS: np.pad(self.pixels, added, "symmetric")}

    def enlarged(self) -> "Job":
        """The same objects in ten times the pixels."""
        pixels = cv2.resize(self.pixels, None, fx=10**0.5, fy=10**0.5)
        return Job(self.assay, self.method, pixels, self.um_per_px and self.um_per_px / 10**0.5)


def jobs(bench: Bench) -> Iterator[Job]:
    """Every method of every assay, on the largest file of its set."""
    for assay, name in _SETS.items():
        image = max(bench.images(name), key=lambda each: each.path.stat().st_size)
        for method in load_assay(assay).methods:
            yield Job(assay, method, read_pixels(image.path), image.um_per_px)
