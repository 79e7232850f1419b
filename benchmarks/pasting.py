"""Real cells, cut out and pasted into touching clumps on their own image's background."""

import cv2
import numpy as np

from appliance.imaging.frame import Array

_SPACING = 0.95  # diameters between neighbours: cells in a clump press on each other a little
_ALIKE = 0.15  # cells this near the median size fill a lattice without gaps
_ALONE = 1.5  # diameters to the nearest other cell


def clump_layout(cells: int) -> Array:
    """(cells, 2) centres of a hexagonal packing, in spacings: 7 is one ring round a cell, 19 two."""
    across, down = np.mgrid[-cells : cells + 1, -cells : cells + 1].reshape(2, -1)
    lattice = np.column_stack([across + down / 2, down * np.sqrt(3) / 2])
    return lattice[np.argsort(np.hypot(*lattice.T), kind="stable")[:cells]]


def clumped_field(pixels: Array, boxes: Array, clump: int, rng: np.random.Generator) -> tuple[Array, int]:
    """An RGB image of the same size that holds nothing but clumps of `clump` cells, and how many cells that is."""
    height, width = pixels.shape[:2]
    sizes = boxes[:, 2:].mean(axis=1)
    diameter = float(np.median(sizes))
    background = cv2.medianBlur(pixels, int(8 * diameter) | 1).astype(np.float32)
    relative = (pixels / np.maximum(background, 1)).astype(np.float32)
    donors = _lone_typical_cells(boxes, diameter, width, height)

    layout = clump_layout(clump) * _SPACING * diameter
    pitch = 2 * float(np.hypot(*layout.T).max()) + 7 * diameter
    places = [
        (x, y)
        for y in np.arange(pitch / 2, height - pitch / 2, pitch)
        for x in np.arange(pitch / 2, width - pitch / 2, pitch)
    ]
    canvas = np.ones_like(relative)
    for place in places:
        turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
        for centre in rng.permutation(layout @ turn + place):
            _paste(canvas, relative, boxes[rng.choice(donors)], centre)
    grain = rng.normal(0, 1.48 * np.median(abs(pixels - cv2.blur(pixels, (5, 5)).astype(int))), (height, width, 1))
    return np.clip(canvas * background + grain, 0, 255).round().astype(np.uint8), clump * len(places)


def _lone_typical_cells(boxes: Array, diameter: float, width: int, height: int) -> Array:
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    np.fill_diagonal(distances, np.inf)
    alike = (abs(boxes[:, 2:] / diameter - 1) <= _ALIKE).all(axis=1)
    whole = ((centres > diameter) & (centres < np.array([width, height]) - diameter)).all(axis=1)
    return np.flatnonzero(alike & whole & (distances.min(axis=1) > _ALONE * diameter))


def _paste(canvas: Array, source: Array, box: Array, centre: Array) -> None:
    radius = float(box[2:].mean()) / 2
    reach = int(radius) + 2
    cell = cv2.getRectSubPix(source, (2 * reach + 1,) * 2, (box[:2] + box[2:] / 2 - 0.5).tolist())
    opacity = np.clip(radius + 0.5 - np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]), 0, 1)[..., None]
    x, y = centre.round().astype(int)
    under = canvas[y - reach : y + reach + 1, x - reach : x + reach + 1]
    under += opacity * (cell - under)
