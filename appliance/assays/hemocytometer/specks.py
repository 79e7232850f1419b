"""Counts dots of a few pixels. Under a weak objective they are the cells, and no detector sees them."""

import cv2
import numpy as np

from appliance.assays.hemocytometer.ruling.scene import Scene
from appliance.imaging.frame import Array

SIDE = 512  # pixels of the field's middle; a sample is enough, and quick
SIGMA = 1.2  # pixels; suits dots of 2 to 5
CLEAR_OF_NOISE = 8.0  # median curvatures
FAINTEST = 3.0  # grey levels a square pixel
CLEAR_OF_LINES = 5.0  # pixels; the corners beside a crossing curve as a dot does


def count_specks(eight_bit: Array, scene: Scene) -> int:
    """Bright or dark dots in the middle of the lit field, away from the ruling's lines."""
    middle = (scene.outline.min(axis=0) + scene.outline.max(axis=0)) / 2
    left, top = np.maximum(middle - SIDE / 2, 0).astype(int).tolist()
    grey = eight_bit[top : top + SIDE, left : left + SIDE]
    if grey.ndim == 3:
        grey = cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY)
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), SIGMA)
    xx, yy, xy = (cv2.Sobel(smooth, cv2.CV_32F, *order, scale=0.25) for order in ((2, 0), (0, 2), (1, 1)))
    # The lesser curvature: a line has none along its length.
    curvature = np.abs(xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    least = max(FAINTEST, CLEAR_OF_NOISE * float(np.median(np.abs(curvature[::3, ::3]))))
    rows, columns = np.nonzero((curvature > least) & (curvature == cv2.dilate(curvature, np.ones((5, 5), np.uint8))))
    places = np.column_stack([columns + left, rows + top]) + 0.5
    if scene.grid is None:
        return len(places)
    return int((scene.grid.distances_to_lines(places).min(axis=1) > CLEAR_OF_LINES).sum())
