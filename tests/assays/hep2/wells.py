"""Drawn HEp-2 fields with known contents."""

from functools import cache

import cv2
import numpy as np

from appliance.assays.hep2.assay import HEP2
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from models.training.hep2_patterns.drawn import CANVAS, drawn_cell

COLUMNS, ROWS, STEP = 5, 4, 96
CONTROLS = {"negative_control": 5, "positive_control": 150}
_FADE = np.clip((STEP / 2 - np.hypot(*(np.mgrid[:STEP, :STEP] - (STEP - 1) / 2))) / 8, 0, 1)


@cache
def glow(*labels: str) -> np.ndarray:
    """Twenty cells that take the labels in turn, each with a peak of about 1."""
    rng, rim = np.random.default_rng(7), (CANVAS - STEP) // 2
    cells = [drawn_cell(labels[n % len(labels)], rng, most_neighbours=0) for n in range(COLUMNS * ROWS)]
    cells = [cv2.GaussianBlur(each, (0, 0), 0.7)[rim:-rim, rim:-rim] * _FADE for each in cells]
    cells = [each / np.quantile(each, 0.997) for each in cells]
    return np.pad(np.block([cells[row * COLUMNS :][:COLUMNS] for row in range(ROWS)]), 20)


def place_of(found) -> int:
    column, row = (int((at - 20) // STEP) for at in found.centre)
    return row * COLUMNS + column


def exposed(light: np.ndarray, peak: float) -> np.ndarray:
    noise = np.random.default_rng(0).normal(6, 0.7, light.shape)
    return np.clip(np.rint(light * peak + noise), 0, 255).astype(np.uint8)


def analysed(pixels: np.ndarray, method: str = "net", **settings):
    result = Analyser(HEP2, method, settings).analyse(Frame(pixels), "well")
    assert result.status == "ok", result.error
    return result
