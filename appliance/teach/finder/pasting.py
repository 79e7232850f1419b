"""A scene's objects pasted into it again: as a clump, or fainter. A few fields seldom show enough of either."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from appliance.teach.finder.scenes import Scene

_MOST_IN_A_CLUMP, _FAINT_ONES = 30, 3
_SPACING, _JITTER, _CLOSEST = (0.8, 1.05), 0.07, 0.7  # in diameters
_FAINTEST, _MOST_BLUR = 0.45, 0.12  # a share of the contrast, and one of the diameter
_ELONGATED = 1.5  # the usual box's longer side over its shorter
_ALIKE = 1.4  # times the usual size
# What is cut out, in boxes, and how steeply it fades at its rim. A clump's members must not hide each other.
_CLOSELY, _SOFTLY = (1.1, 5), (1.4, 3)

# A hexagonal packing as complex numbers, from its middle outwards.
_LATTICE = np.array(sorted((a + b * np.exp(1j * np.pi / 3) for a in range(-4, 5) for b in range(-4, 5)), key=abs))


def can_be_pasted(scenes: Sequence[Scene]) -> bool:
    """Rods would lose their ends, and the finder would then take a magnified one for two."""
    sides = np.vstack([each.boxes[:, 2:] for each in scenes])
    return bool(np.median(sides.max(axis=1) / sides.min(axis=1)) < _ELONGATED)


def with_pasted(scene: Scene, spot: Array, reach: float, rng: Generator, *, faint: bool) -> tuple[Scene, Array]:
    """The part of the scene within reach of the spot, with more objects round that; and the spot's place in it."""
    left, top = corner = np.maximum(spot - reach, 0).astype(int)
    right, bottom = np.ceil(spot + reach).astype(int)
    pixels, boxes = scene.pixels[top:bottom, left:right].copy(), list(scene.boxes - (left, top, 0, 0))
    places = spot + scene.diameter * _layout(rng, faint=faint)
    is_free = (np.linalg.norm(places[:, None] - scene.centres, axis=2) > _CLOSEST * scene.diameter).all(axis=1)
    is_usual = np.abs(np.log(np.sqrt(scene.boxes[:, 2:].prod(axis=1)) / scene.diameter)) < np.log(_ALIKE)
    donors = scene.boxes[is_usual & ~scene.merged]
    for place in rng.permutation(places[is_free] - corner) if len(donors) else ():
        if box := _paste(pixels, place, scene, donors[rng.integers(len(donors))], rng, faint=faint):
            boxes.append(box)
    merged = np.pad(scene.merged, (0, len(boxes) - len(scene.boxes)))
    unsure = [(x - left, y - top, radius) for x, y, radius in scene.unsure]
    return replace(scene, pixels=pixels, boxes=np.reshape(boxes, (-1, 4)), merged=merged, unsure=unsure), spot - corner


def _layout(rng: Generator, *, faint: bool) -> Array:
    """Places round the origin, in diameters."""
    if faint:
        places = 2 * rng.choice(_LATTICE[:7], _FAINT_ONES, replace=False)
    else:
        count = int(np.exp(rng.uniform(np.log(2), np.log(_MOST_IN_A_CLUMP))))
        places = _LATTICE[:count] * rng.uniform(*_SPACING) + rng.normal(0, _JITTER, (count, 2)) @ (1, 1j)
    places = places * np.exp(2j * np.pi * rng.random())
    return np.column_stack([places.real, places.imag])


def _paste(pixels: Array, place: Array, scene: Scene, box: Array, rng: Generator, *, faint: bool) -> list[float] | None:
    """Gives the copy's box, or None where it or its original is not whole."""
    (x, y, width, height), (grown, steepness) = box.tolist(), _SOFTLY if faint else _CLOSELY
    columns, rows = int(grown * width) + 1, int(grown * height) + 1
    left, top = round(x + (width - columns) / 2), round(y + (height - rows) / 2)
    to_left, to_top = round(place[0] - columns / 2), round(place[1] - rows / 2)
    cell: Array = scene.pixels[top : top + rows, left : left + columns].astype(np.float32)
    under = pixels[to_top : to_top + rows, to_left : to_left + columns]
    if min(left, top, to_left, to_top) < 0 or not cell.shape[:2] == under.shape[:2] == (rows, columns):
        return None
    radii = np.hypot(np.linspace(-1, 1, rows)[:, None], np.linspace(-1, 1, columns))
    opacity = np.clip((1.07 - radii) * steepness, 0, 1)
    if faint:
        opacity *= rng.uniform(_FAINTEST, 1)
        cell = cv2.GaussianBlur(cell, (0, 0), 0.1 + rng.uniform(0, _MOST_BLUR) * scene.diameter)
    under[:] = under + (opacity.T * (cell - under).T).T
    return [x - left + to_left, y - top + to_top, width, height]
