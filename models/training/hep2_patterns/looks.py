"""One cell as another microscope, camera and outline would show it."""

import math

import numpy as np
from numpy.random import Generator

from appliance.assays.hep2.close_ups import close_up, turned
from appliance.imaging.frame import Array
from models.training.hep2_patterns.drawn import blur, spread


def through_optics(cell: Array, rng: Generator) -> Array:
    """A drawn cell, slightly out of focus, in grey levels."""
    sharp = blur(cell, spread(rng, 0.35, 1.4))
    haze = max(0, rng.uniform(-0.1, 0.45))
    picture = (1 - haze) * sharp + haze * blur(sharp, rng.uniform(2.5, 5))
    picture *= spread(rng, 7, 250) / max(float(np.quantile(picture[::3, ::3], 0.99)), 0.3)
    return _exposed(picture, rng, spread(rng, 0.25, 1.4))


def _exposed(picture: Array, rng: Generator, noise: float) -> Array:
    strength = np.sqrt(noise**2 + spread(rng, 0.002, 0.06) * np.maximum(picture, 0))
    return np.minimum(np.rint(picture + strength * rng.standard_normal(picture.shape, np.float32)), 255)


def degraded(picture: Array, diameter: float, rng: Generator) -> Array:
    """A real cell: dimmer, noisier, softer, clipped or through another curve."""
    picture = picture - picture.min()
    top = float(np.quantile(picture[::2, ::2], 0.99)) + 1
    if rng.random() < 0.5:
        picture = top * (picture / top) ** spread(rng, 0.7, 1.4)
    is_blurred = rng.random() < 0.3
    if is_blurred:
        picture = blur(picture, diameter * rng.uniform(0.008, 0.026))
    if rng.random() < 0.08:
        picture = np.minimum(picture, top * rng.uniform(0.75, 1))
    if top > 25 and rng.random() < 0.5:
        return _exposed(picture * (spread(rng, 10, min(top, 70)) / top), rng, rng.uniform(0.6, 1.2) * diameter / 52)
    if is_blurred or rng.random() < 0.2:
        return _exposed(picture, rng, rng.uniform(0.2, 1))
    return picture


def seen(picture: Array, centre: tuple[float, float], diameter: float, rng: Generator, *, may_cut: bool) -> Array:
    """The close-up round an imperfect outline. Cells of fields are cut out too, or a mirrored edge would be a clue."""
    x, y = centre
    if may_cut and rng.random() < 0.5:
        left, top, right, bottom = diameter * rng.uniform(0.58, 0.82, 4)
        first_x, first_y = max(0, int(x - left)), max(0, int(y - top))
        picture = picture[first_y : int(y + bottom) + 1, first_x : int(x + right) + 1]
        x, y = x - first_x, y - first_y
    if rng.random() < 0.3:
        across, down = (np.linspace(-1, 1, side, dtype=np.float32) for side in picture.shape[::-1])
        tilt = rng.normal(0, 0.35 * picture.std(), 2).tolist()
        picture = picture + tilt[0] * across + tilt[1] * down[:, None]
    stretch = math.exp(rng.normal(0, 0.07))
    turn = turned(rng.uniform(0, 2 * math.pi)) * (stretch, 1 / stretch)
    turn = turn @ turned(rng.uniform(0, 2 * math.pi), mirrored=rng.random() < 0.5)
    off_x, off_y = rng.normal(0, 0.045 * diameter, 2)
    return close_up(picture.astype(np.float32), (x + off_x, y + off_y), diameter * math.exp(rng.normal(0, 0.1)), turn)
