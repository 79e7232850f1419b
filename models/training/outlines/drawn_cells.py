"""Drawn HEp-2 fields, for the patterns that no set has outlines of: above all those where only the cytoplasm shines."""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from models.training.outlines.looks import smooth_noise

_SIDE, _TILE = 420, 160
_DIAMETER = 36
_PATTERNS = {
    "fibrillar": 3,
    "mitochondrial": 3,
    "golgi": 1,
    "dots": 2,
    "nucleolar": 2,
    "centromere": 2,
    "membrane": 0.5,
    "even": 2,
}


def drawn_field(rng: Generator) -> tuple[Array, Array]:
    """An 8-bit picture, and the mask of its nuclei."""
    odds = np.array(list(_PATTERNS.values()))
    pattern = rng.choice(list(_PATTERNS), p=odds / odds.sum())
    light, ids = np.zeros((_SIDE + _TILE,) * 2, np.float32), np.zeros((_SIDE + _TILE,) * 2, np.uint16)
    cytoplasmic = pattern in ("fibrillar", "mitochondrial")
    style = {
        "cytoplasm": rng.uniform(0.03, 0.25) if cytoplasmic else np.exp(rng.uniform(-4, -1.3)),
        "nucleus": rng.uniform(0.4, 1.3) if cytoplasmic or pattern == "golgi" else rng.uniform(1.15, 2.6),
        "grain": rng.uniform(0.05, 0.3),
        "reach": rng.uniform(1.25, 2.0),
    }
    spacing = rng.uniform(1.0, 1.5) if cytoplasmic else rng.uniform(0.8, 1.3)
    centres, lean = np.full((1, 2), -1000.0), rng.uniform(0, np.pi)
    for _ in range(rng.integers(25, 160)):
        x, y = rng.integers(_SIDE, size=2)
        window = slice(y, y + _TILE), slice(x, x + _TILE)
        if np.hypot(*(centres - (x, y)).T).min() < spacing * _DIAMETER:
            continue
        depth = _depth(rng, lean + rng.normal(0, 0.7))
        if ids[window][depth < (1.2 if cytoplasmic else 0.96)].any():
            continue
        centres = np.r_[centres, [(x, y)]]
        cell = _cell(rng, pattern, depth, **style) * np.exp(rng.normal(0, 0.3))
        light[window] = np.maximum(light[window] * np.where(depth < 1, 0.15, 1), cell * np.where(ids[window], 0.15, 1))
        ids[window][(depth < 1) & (ids[window] == 0)] = len(centres)
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.5, 1.3)) + rng.uniform(0, 0.3) * cv2.blur(light, (25, 25))
    levels = light / np.percentile(light, 99.8) * np.exp(rng.uniform(2.5, 5.6)) + rng.uniform(2, 20)
    levels += rng.standard_normal(levels.shape) * np.sqrt(levels) * rng.uniform(0.03, 0.25)
    middle = (slice(_TILE // 2, -_TILE // 2),) * 2
    return levels[middle].clip(0, 255).round().astype(np.uint8), ids[middle]


def _depth(rng: Generator, angle: float) -> Array:
    """The distance from a nucleus's middle, which is 1 at its edge."""
    y, x = np.mgrid[:_TILE, :_TILE].astype(np.float32) - _TILE / 2
    radius, stretch = _DIAMETER / 2 * np.exp(rng.normal(0, 0.13)), rng.uniform(1.03, 1.4)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return np.hypot(along / stretch, across * stretch) / radius * (1 + 0.05 * smooth_noise(rng, x.shape, 8))


def _cell(
    rng: Generator, pattern: str, depth: Array, *, cytoplasm: float, nucleus: float, grain: float, reach: float
) -> Array:
    def noise(knots: float) -> Array:
        return smooth_noise(rng, depth.shape, knots)

    def dots(count: int, within: float, radius: float) -> Array:
        places, drawn = np.argwhere(depth < within), np.zeros(depth.shape, np.float32)
        for y, x in places[rng.integers(len(places), size=count)].tolist():
            cv2.circle(drawn, (x, y), round(radius * rng.uniform(0.5, 1.4)), rng.uniform(0.4, 1.2), cv2.FILLED)
        return cv2.GaussianBlur(drawn, (0, 0), 0.7) * (1 if radius > 1 else 2.5)

    inside = np.clip((1 - depth) * 12 + 0.5, 0, 1)
    outward = np.maximum(depth - 1, 0) / ((reach - 1) * np.exp(0.55 * noise(5)))
    body = np.clip((1 - outward) * 6, 0, 1) * np.clip((3 - depth) * 2, 0, 1)
    around = body * (1 - inside * rng.uniform(0.85, 1)) * np.exp(-outward * rng.uniform(0.3, 2))
    holes = 1 - np.minimum(dots(rng.integers(1, 4), 0.65, 3), 1) * rng.uniform(0, 0.6)
    glow = cytoplasm * (body * (1 - inside) * (1 - 0.4 * np.minimum(outward, 1)) + inside * nucleus * holes)
    glow *= np.exp(grain * noise(rng.uniform(40, 110)))
    match pattern:
        case "fibrillar":
            fibres = np.exp(-np.square(np.sin(depth * rng.uniform(5, 12) + 2 * noise(9)) * 2))
            return glow + around * (0.6 + rng.uniform(0.1, 0.7) * fibres) * np.exp(0.45 * noise(7) + 0.15 * noise(50))
        case "mitochondrial":
            return glow + around * np.clip(noise(rng.uniform(45, 80)) + 0.7 * noise(9) + 0.5, 0, 2.5) * 0.6
        case "golgi":
            return glow + (1 - inside) * (depth < 1.45) * np.clip(noise(6) - 0.2, 0, 1) * np.clip(noise(35) + 0.5, 0, 2)
        case "dots":
            return glow + 0.03 * body + dots(rng.integers(1, 16), 0.85, 0.6)
        case "nucleolar":
            return glow + 0.03 * inside + dots(rng.integers(1, 6), 0.68, 2.8)
        case "centromere":
            return glow + 0.02 * inside + dots(rng.integers(25, 60), 0.93, 0.5) * 0.7
        case "membrane":
            return glow + inside * (0.3 + 0.5 * np.exp(np.minimum(depth - 1, 0) * 8))
    return glow + inside * holes * rng.uniform(0.25, 0.6) * np.exp(grain * noise(rng.uniform(40, 80)))
