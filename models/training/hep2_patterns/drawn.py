"""HEp-2 cells drawn from the descriptions of their patterns, before any optics or noise."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.hep2.labels import DEBRIS, MITOTIC, PATTERNS
from appliance.imaging.frame import Array

CANVAS, DIAMETER = 104, 52
_Y, _X = ((np.mgrid[:CANVAS, :CANVAS] - (CANVAS - 1) / 2) / (DIAMETER / 2)).astype(np.float32)


def blur(picture: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def spread(rng: Generator, low: float, high: float) -> float:
    """Even on a logarithmic scale."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


@cache
def _sheet_of_grain(step: int) -> Array:
    sheet = blur(np.random.default_rng(100 + step).standard_normal((512, 512), np.float32), 2 ** (step / 3))
    return sheet / sheet.std()


def grain(rng: Generator, size: float) -> Array:
    top, left = rng.integers(512 - CANVAS, size=2)
    return _sheet_of_grain(round(3 * math.log2(size)))[top : top + CANVAS, left : left + CANVAS]


def _inside(radius: Array, softness: float = 0.07) -> Array:
    return np.clip((1 - radius) / softness + 0.5, 0, 1)


def _ellipse(rng: Generator, size: float, stretch: float, shift: float = 0, rough: float = 0.02) -> Array:
    """The distance from its middle, which is 1 at its edge."""
    x, y = rng.normal(0, shift, 2).tolist()
    return cv2.magnitude((_X - x) / stretch, (_Y - y) * stretch) / size + rough * grain(rng, 8)


def _places(rng: Generator, where: Array, count: int) -> tuple[Array, Array]:
    allowed = np.flatnonzero(where)
    return np.divmod(rng.choice(allowed, count) if len(allowed) else np.zeros(count, int), CANVAS)


def _dots(rng: Generator, where: Array, count: int, size: float, unevenness: float = 0.4) -> Array:
    picture = np.zeros((CANVAS, CANVAS), np.float32)
    picture[_places(rng, where, count)] = rng.lognormal(0, unevenness, count)
    return blur(picture, size) * (2 * math.pi * size**2)


def _nucleoli(rng: Generator, radius: Array) -> Array:
    count = int(rng.integers(1, 7))
    size = rng.uniform(4.2, 8) / count**0.35
    picture = np.zeros((CANVAS, CANVAS), np.float32)
    for y, x in zip(*_places(rng, radius < 0.62, count), strict=True):
        axes = size * rng.uniform(1.2, 2.8, 2)
        cv2.ellipse(picture, ((float(x), float(y)), tuple(axes), rng.uniform(0, 180)), rng.uniform(0.75, 1), -1)
    return blur(picture, 0.9)


def _strands(rng: Generator, where: Array, count: int, steps: int, heading: float | None, wander: float) -> Array:
    """Curves that set off at `heading` from the outward direction, or all one way."""
    y, x = _places(rng, where, count)
    start = rng.uniform(0, math.pi) if heading is None else np.arctan2(_Y[y, x], _X[y, x])[:, None] + heading
    angles = start + rng.normal(0, 0.25, (count, 1)) + np.cumsum(rng.normal(0, wander, (count, steps)), axis=1)
    rows, columns = (
        (at[:, None] + np.cumsum(way(angles), axis=1)).astype(int) for at, way in ((y, np.sin), (x, np.cos))
    )
    weights = np.repeat(rng.lognormal(0, 0.5, count), steps)
    picture = np.bincount((rows % CANVAS * CANVAS + columns % CANVAS).ravel(), weights, CANVAS**2)
    picture = blur(picture.reshape(CANVAS, CANVAS).astype(np.float32), rng.uniform(0.55, 0.9))
    return picture / (3 * picture.std() + 1e-6)


def _nuclear(pattern: str, rng: Generator, radius: Array) -> Array:
    nucleus, nucleoli = _inside(radius), _nucleoli(rng, radius)
    dome = nucleus * (1 - rng.uniform(0, 0.4) * radius**2)
    glow = dome * (1 + rng.uniform(0.02, 0.13) * grain(rng, spread(rng, 0.8, 2.5)))
    if pattern == "homogeneous":
        smooth = dome * (1 + spread(rng, 0.02, 0.09) * grain(rng, spread(rng, 1, 2.5)))
        edge = rng.uniform(0, 0.14) * np.exp(-(((radius - 0.94) / 0.08) ** 2))  # chromatin lines the envelope
        return smooth * (1 + edge + rng.uniform(-0.35, 0.08) * nucleoli)
    if pattern == "speckled":
        speckles = np.exp(spread(rng, 0.16, 0.55) * grain(rng, spread(rng, 0.6, 1.5)))
        if rng.random() < 0.4:
            speckles += spread(rng, 0.3, 2) * _dots(rng, radius < 0.85, rng.integers(15, 50), rng.uniform(1.2, 2))
        return dome * speckles / speckles[radius < 1].mean() * (1 - rng.uniform(0.15, 0.9) * nucleoli)
    if pattern == "nucleolar":
        clumps = np.exp(rng.uniform(0, 0.45) * grain(rng, spread(rng, 0.8, 1.6)))
        return glow + spread(rng, 0.35, 10) * nucleoli * clumps
    if pattern == "centromere":
        dots = _dots(rng, radius < 0.88, rng.integers(25, 70), rng.uniform(0.65, 1.15))
        return glow + spread(rng, 0.7, 12) * dots
    if pattern == "nuclear-dots":
        dots = _dots(rng, radius < 0.85, rng.integers(2, 15), rng.uniform(0.65, 1.2))
        return glow + spread(rng, 1.2, 10) * dots
    rim = np.exp(-(((radius - 0.96) / rng.uniform(0.05, 0.13)) ** 2))
    rim *= np.exp(rng.uniform(0.05, 0.4) * grain(rng, spread(rng, 1, 6)))
    flat = nucleus * (1 + rng.uniform(0.02, 0.1) * grain(rng, spread(rng, 0.8, 3)))
    return flat + spread(rng, 0.25, 1.6) * rim + rng.uniform(0, 0.4) * _dots(rng, radius < 0.9, 4, 1.5)


def _cytoplasmic(pattern: str, rng: Generator, radius: Array, body: Array) -> Array:
    nucleus = _inside(radius, 0.12)
    around = body * (1 - rng.uniform(0.65, 1) * nucleus)
    near = np.exp(-np.maximum(radius - 1, 0) / rng.uniform(0.3, 1.5))
    if pattern == "golgi":
        side = np.cos(np.arctan2(_Y, _X) - rng.uniform(0, 2 * math.pi)) > rng.uniform(-0.2, 0.9)
        ring = (radius > rng.uniform(0.7, 1)) & (radius < rng.uniform(1.15, 1.45))
        stacks = _dots(rng, side & ring, rng.integers(8, 45), rng.uniform(1, 2.4))
        glow = (0.6 * body + rng.uniform(-0.2, 0.6) * nucleus) * (1 + 0.08 * grain(rng, 1.2))
        return glow + spread(rng, 1, 10) * stacks / stacks.max()
    if pattern == "mitochondrial":
        beads = _strands(rng, body * near > rng.random(body.shape), rng.integers(150, 700), rng.integers(2, 6), 0, 0.7)
        beads = blur(beads, rng.uniform(0.5, 1.3)) * np.exp(0.25 * grain(rng, 3))
        crowding = 1 + rng.uniform(0, 1.2) * np.exp(-(((radius - 1.08) / 0.15) ** 2))
        return rng.uniform(0.05, 0.4) * body + around * near * crowding * (rng.uniform(0, 0.5) + 1.5 * beads)
    heading = [None, 0.0, math.pi / 2, math.pi / 2][rng.integers(4)]
    fibres = _strands(rng, body > 0.5, rng.integers(25, 140), rng.integers(18, 45), heading, rng.uniform(0.01, 0.1))
    cage = rng.uniform(0, 0.9) * np.exp(-(((radius - 1.05) / 0.1) ** 2)) * np.exp(0.4 * grain(rng, 6))
    haze = rng.uniform(0.1, 0.8) * around * near + rng.uniform(0, 0.5) * nucleus
    return haze + around * near * fibres + cage * (heading is not None)


def _interphase(pattern: str, rng: Generator) -> Array:
    stretch = math.sqrt(spread(rng, 1, 1.6 if rng.random() < 0.7 else 2.3))
    radius = _ellipse(rng, 1, stretch)
    body = _inside(_ellipse(rng, rng.uniform(1.35, 2), stretch * rng.uniform(0.9, 1.25), 0.15, 0.07), 0.25)
    if not PATTERNS[pattern].is_nuclear:
        return _cytoplasmic(pattern, rng, radius, np.maximum(body, _inside(radius)))
    most = 1.3 if pattern in ("nuclear-dots", "nucleolar") else 0.7
    level = rng.uniform(0, most) if rng.random() < 0.6 else 0.04
    cytoplasm = level * body * np.exp(rng.uniform(0.03, 0.3) * grain(rng, spread(rng, 0.7, 2.5)))
    return _nuclear(pattern, rng, radius) + cytoplasm * (1 - _inside(radius))


def _mitotic(pattern: str, rng: Generator) -> Array:
    """Condensed chromatin in a rounded cell: bright where the antibody binds it, and otherwise dark."""
    length, width = rng.uniform(0.55, 0.95), rng.uniform(0.2, 0.42)
    is_bright = pattern in ("homogeneous", "centromere")
    ragged = rng.uniform(0.04, 0.2) * grain(rng, rng.uniform(1.3, 2.5))
    phase = rng.random()
    if phase < 0.25:  # anaphase: two plates, with the view on one of them or between them
        gap = rng.uniform(0.45, 0.8)
        across = np.abs(_Y - gap * (is_bright and rng.random() < 0.7)) - gap
        plate = _inside(cv2.magnitude(_X / (0.8 * length), across / (0.8 * width)) + ragged, 0.2)
    elif phase < 0.4 and is_bright:  # prometaphase: a ragged ball
        plate = _inside(_ellipse(rng, 0.72, 1.1) + 0.22 * grain(rng, 2), 0.2) * np.exp(0.25 * grain(rng, 1.6))
    else:
        plate = _inside(cv2.magnitude(_X / length, _Y / width) + ragged, 0.2)
    body = _inside(_ellipse(rng, rng.uniform(0.95, 1.35), rng.uniform(0.85, 1.05)), 0.15)
    body = body * np.exp(rng.uniform(0.02, 0.2) * grain(rng, spread(rng, 0.7, 2)))
    if pattern == "centromere":
        return rng.uniform(0.2, 1.2) * body + spread(rng, 2, 8) * _dots(rng, plate > 0.8, rng.integers(30, 70), 1)
    if is_bright:
        return rng.uniform(0, 0.5) * body + rng.uniform(1.2, 2.5) * plate * (1 + 0.08 * grain(rng, 1.6))
    return rng.uniform(0.6, 2) * body * (1 - rng.uniform(0.2, 0.7) * blur(plate, 1.5))


def _debris(rng: Generator) -> Array:
    """Nothing at all, specks, fibres, or bars and lettering burnt into a picture."""
    picture, middle = np.zeros((CANVAS, CANVAS), np.float32), CANVAS // 2
    kind = rng.integers(5)
    if kind == 0:
        picture += 0.01 * grain(rng, 16)
    elif kind == 1:
        picture += _inside(_ellipse(rng, spread(rng, 0.08, 0.35), rng.uniform(1, 1.5), 0, 0.2), 0.3)
    elif kind == 2:
        bends = np.column_stack([np.linspace(0, CANVAS, 5), rng.normal(middle, 4, 5)]).astype(np.int32)
        cv2.polylines(picture, [bends], False, 1, int(rng.integers(2, 9)))
    else:
        half_width, half_height = int(rng.integers(20, 70)), int(rng.integers(2, 16))
        corners = (middle - half_width, middle - half_height), (middle + half_width, middle + half_height)
        cv2.rectangle(picture, *corners, 1, -1)
        if kind == 4:
            place = (int(rng.integers(0, 30)), middle + int(rng.integers(-20, 25)))
            letters = np.zeros(picture.shape, np.uint8)
            picture += cv2.putText(letters, f"{rng.integers(5, 200)} um", place, 0, rng.uniform(0.4, 1), 255, 1) / 128
    if rng.random() < 0.4:
        picture += spread(rng, 0.03, 0.5) * np.roll(_interphase("speckled", rng), CANVAS // 2, axis=0) * (kind > 0)
    return picture + 0.02


def drawn_cell(label: str, rng: Generator, most_neighbours: int = 3) -> Array:
    """(CANVAS, CANVAS) float32: one cell in the middle, with a nucleus of DIAMETER, among a few of its kind."""
    if label == DEBRIS:
        return _debris(rng)
    if label == MITOTIC:
        pattern = str(rng.choice(["homogeneous", "centromere", "speckled", "nucleolar"], p=[0.4, 0.2, 0.3, 0.1]))
        cell, neighbour = _mitotic(pattern, rng), _interphase(pattern, rng)
    else:
        cell = neighbour = _interphase(label, rng)
    is_cytoplasmic = label in PATTERNS and not PATTERNS[label].is_nuclear
    for _ in range(rng.integers(most_neighbours + 1)):
        angle, distance = rng.uniform(0, 2 * math.pi), DIAMETER * (rng.uniform(1.15, 1.7) + 0.3 * is_cytoplasmic)
        matrix = cv2.getRotationMatrix2D((CANVAS / 2, CANVAS / 2), rng.uniform(0, 360), 1)
        matrix[:, 2] += distance * math.cos(angle), distance * math.sin(angle)
        cell = np.maximum(cell, rng.uniform(0.6, 1.3) * cv2.warpAffine(neighbour, matrix, (CANVAS, CANVAS)))
    return cell.astype(np.float32)
