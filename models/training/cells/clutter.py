"""What is in a chamber field beside cells: rulings, dust, fibres, bubbles, lettering and the field's rim.

Each function changes a float32 RGB canvas in which 1 is the background. `cell` is a cell's diameter.
"""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array


def add_ruling(canvas: Array, cell: float, rng: Generator, any_scale: bool = False) -> None:
    """Any pitch, width and polarity, far beyond the real chambers', so that no ruling is ever taken for cells."""
    side = canvas.shape[0]
    if any_scale:  # an empty field is searched at every scale, and at one its squares or crossings have a cell's size
        pitch = cell * np.exp(rng.uniform(np.log(0.6), np.log(14)))
        width = min(pitch * rng.uniform(0.03, 0.15), 1.3 * cell)
    else:
        pitch = cell * np.exp(rng.uniform(np.log(1.8), np.log(12)))
        width = min(cell * np.exp(rng.uniform(-2.8, -0.7)), pitch / 10)
    gap, every, softness = min(width * rng.uniform(1.3, 4), pitch / 3.5), rng.integers(2, 6), rng.uniform(0.5, 1.3)
    steps = np.arange(4 * side, dtype=np.float32) / 2
    y, x = np.mgrid[:side, :side].astype(np.float32) - side / 2
    turn, outlined = rng.uniform(0, np.pi) * (rng.random() < 0.6), rng.random() < 0.25
    covered = []
    for bearing, spacing in ((turn, pitch), (turn + np.pi / 2, pitch * rng.choice([1, 1, 1, 5]))):
        lines = np.arange(rng.uniform(0, spacing), 2 * side, spacing)
        triples = lines[rng.integers(every) :: every]
        distance = np.abs(steps[:, None] - np.concatenate([lines, triples - gap, triples + gap, [-99]])).min(axis=1)
        profile = 0.5 - 0.5 * np.tanh((distance - width / 2) / softness)
        profile = 3.2 * profile * (1 - profile) - 0.5 * profile if outlined else profile
        position = 2 * (x * np.cos(bearing) + y * np.sin(bearing) + side)
        covered.append(profile[position.astype(int)])
    contrast = np.exp(rng.uniform(np.log(0.06), np.log(0.8))) * (-1 if outlined or rng.random() < 0.3 else 1)
    both = np.maximum(*covered) + rng.uniform(0, 1) * np.minimum(*covered)
    canvas *= np.exp(contrast * both[..., None] * rng.normal(1, 0.15, 3)).astype(np.float32)


def add_dirt(canvas: Array, cell: float, rng: Generator) -> None:
    side = canvas.shape[0]

    def place() -> tuple[int, int]:
        return int(rng.integers(side)), int(rng.integers(side))

    def layer() -> Array:
        return np.zeros((side, side), np.float32)

    shadows, specks, sharp = layer(), layer(), layer()
    for _ in range(rng.choice([0, 2, 6, 30])):  # dust on the optics, out of focus
        cv2.circle(shadows, place(), int(cell * rng.uniform(0.2, 0.9)), -rng.uniform(0.03, 0.2), -1)
    for _ in range(rng.choice([0, 5, 20, 120])):
        cv2.circle(specks, place(), int(cell * rng.uniform(0, 0.16)), rng.uniform(-0.9, 0.35), -1)
    for _ in range(rng.choice([0, 0, 1, 3])):  # fibres and scratches
        path = place() + np.cumsum(np.cumsum(rng.normal(0, 1.2, (25, 2)), axis=0) + rng.normal(0, 4, 2), axis=0)
        target = shadows if rng.random() < 0.4 else sharp
        cv2.polylines(target, [path.astype(np.int32)], False, rng.uniform(-0.9, 0.25), int(rng.integers(1, cell * 0.7)))
    if rng.random() < 0.08:  # a bubble
        cv2.circle(
            sharp, place(), int(cell * rng.uniform(2.5, 8)), -rng.uniform(0.8, 2), int(cell * rng.uniform(0.2, 1))
        )
    mottle = cv2.resize(rng.standard_normal((rng.choice([4, 12, 40]),) * 2, np.float32), (side, side), interpolation=2)
    dirt = cv2.GaussianBlur(shadows, (0, 0), cell * rng.uniform(0.22, 0.5)) + rng.uniform(0, 0.025) * mottle
    dirt += cv2.GaussianBlur(specks + sharp, (0, 0), rng.uniform(0.6, 1.2))
    canvas *= np.exp(dirt[..., None] * rng.normal(1, 0.12, 3)).astype(np.float32)


def add_lettering(canvas: Array, cells: Array, rng: Generator) -> None:
    """A burnt-in caption or scale bar, or the maker's mark on the glass, kept clear of the cells' centres."""
    text = "".join(rng.choice(list("00012358 6,:um9DMagnifctxoe"), rng.integers(3, 14)))
    size, weight = np.exp(rng.uniform(-1.1, 0.5)), int(rng.integers(1, 3))
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, weight)
    left, bottom = (int(each) for each in rng.integers(canvas.shape[0], size=2) - (width // 2, 0))
    letters, backing = np.zeros((2, *canvas.shape[:2]), np.uint8)
    cv2.putText(letters, text, (left, bottom), cv2.FONT_HERSHEY_SIMPLEX, size, 255, weight)
    ink, paper = [((2, 2, 0.1), 0.5), ((1.7, 1.7, 1.7), 0.4), ((0.1, 0.1, 0.1), 1.6)][rng.integers(3)]
    if paper > 1:
        cv2.rectangle(backing, (left - 12, bottom - height - 4), (left + width + 12, bottom + 5), 255, -1)
    elif rng.random() < 0.6:
        backing = cv2.dilate(letters, np.ones((3, 3), np.uint8))
    clear = np.ones(canvas.shape[:2], np.float32)
    for x, y, diameter in cells[:, :3]:
        cv2.circle(clear, (int(x), int(y)), int(diameter / 2), 0, -1)
    opacity = clear * rng.choice([1, 1, 0.4]) / 255
    for mask, colour in ((backing, paper), (letters, np.array(ink))):
        canvas += (mask * opacity)[..., None] * (colour - canvas)


def add_field_rim(canvas: Array, rng: Generator) -> Array:
    """Blank what is outside an eyepiece's circle, leaving a fringe. Returns each pixel's depth inside it."""
    side = canvas.shape[0]
    radius, turn = rng.uniform(1, 3) * side, rng.uniform(0, 7)
    centre = side / 2 + (radius - rng.uniform(0, 0.4) * side) * np.array([np.cos(turn), np.sin(turn)])
    y, x = np.mgrid[:side, :side]
    depth = radius - np.hypot(x - centre[0], y - centre[1])
    fringe = np.exp(-np.maximum(depth, 0) / rng.uniform(1, 8))[..., None] * (
        rng.normal(0, 0.2, 3) - rng.uniform(0, 0.8)
    )
    canvas *= np.exp(fringe).astype(np.float32)
    canvas[depth < 0] = 1
    return depth
