"""Other stains, lamps, lenses and cameras."""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array

_GREY = np.full((3, 3), 1 / 3)
_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)  # about the grey axis


def restained(density: Array, rng: Generator, *, wild: float, offset: float, noise: float = 0.07) -> Array:
    """`density` is (3, h, w). A share `wild` gets any hue; `offset` is how far the white may be off."""
    is_wild = rng.random() < wild
    hue = rng.uniform(-np.pi, np.pi) if is_wild else rng.normal(0, 0.25)
    saturation = 0 if rng.random() < 0.1 else np.exp(rng.normal(0, 0.4 if is_wild else 0.2))
    mixing = _GREY + saturation * (np.cos(hue) * (np.eye(3) - _GREY) + np.sin(hue) * _QUARTER_TURN)
    mixing = (mixing + rng.normal(0, 0.15 * is_wild, (3, 3))) * np.exp(rng.normal(0, 0.35 if is_wild else 0.15))
    planes = np.tensordot(mixing.astype(np.float32), density, 1)
    if is_wild:  # pale parts against dark ones
        planes *= (np.abs(planes.mean(axis=0)) + np.float32(0.2)) ** np.float32(rng.uniform(-0.35, 0.25))
    planes += (rng.normal(0, offset) + rng.normal(0, offset / 3, (3, 1, 1))).astype(np.float32)
    if rng.random() < 0.3:
        planes += smooth_noise(rng, planes.shape[1:], 3) * np.float32(0.06)
    planes = np.stack([through_lens(plane, lens) for lens in [_lens(rng)] for plane in planes])
    if rng.random() < 0.35:
        planes += rng.standard_normal((rng.choice([1, 3]), *planes.shape[1:]), np.float32) * rng.uniform(0, noise)
    return planes


def refocused(plane: Array, rng: Generator) -> Array:
    return through_lens(plane, _lens(rng))


def _lens(rng: Generator) -> float:
    """A blur in pixels; below 0, sharpening."""
    return float(rng.choice([0, rng.uniform(0.4, 1.4), -rng.uniform(0.3, 1.2)], p=[0.62, 0.26, 0.12]))


def through_lens(plane: Array, blur: float) -> Array:
    if blur < 0:
        return cv2.addWeighted(plane, 1 - blur, cv2.GaussianBlur(plane, (0, 0), 1.3), blur, 0)
    return cv2.GaussianBlur(plane, (0, 0), blur) if blur else plane


def smooth_noise(rng: Generator, shape: tuple[int, ...], knots: float) -> Array:
    """Of about unit spread, with `knots` independent values along the longer side."""
    grid = [max(2, round(knots * side / max(shape))) for side in shape]
    return cv2.resize(rng.standard_normal(grid, np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)
