"""A close-up's texture in numbers that depend on neither its gain, its offset nor which way it is turned."""

from itertools import pairwise

import cv2
import numpy as np

from appliance.assays.hep2.close_ups import CELL_RADIUS, RADII, SIDE
from appliance.imaging.frame import Array
from appliance.vision.detail import smoothed

_SCALES = (0.7, 1.2, 2, 3.2, 5, 8)
_QUANTILES = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
_CELL, _CORE, _RIM = (np.flatnonzero(m) for m in (RADII < CELL_RADIUS, RADII < 0.38, (RADII > 0.4) & (RADII < 0.56)))
_RINGS = np.minimum(RADII / 0.08, 9).astype(int)
_SHAPES = 7
_TINY = 1e-4


def texture_of(close_up: Array) -> Array:
    picture = close_up - close_up.min()
    picture /= picture.max() or 1
    layers = [smoothed(picture, sigma) for sigma in _SCALES]
    low, high = _quantiles(layers[1].ravel()[_CELL])[[0, -1]]
    picture, *layers = ((each - low) / (high - low + _TINY) for each in (picture, *layers))
    levels = layers[1].ravel()
    parts = [
        np.log([(picture - layers[0]).ravel()[where].std() + _TINY for where in (_CORE, _RIM)]),
        np.arcsinh(np.bincount(_RINGS, levels) / np.bincount(_RINGS)),
        np.arcsinh(_quantiles(levels[_CORE])),
    ]
    for fine, coarse in pairwise(layers):
        parts += [_spread((fine - coarse).ravel()[where]) for where in (_CORE, _RIM)]
        parts += _curvatures(fine)
    for layer, reach in zip(layers[:3], (2, 3, 5), strict=True):
        parts += [_brighter_neighbours(layer, reach), _extremes(layer), _extremes(-layer)]
    return np.concatenate(parts).astype(np.float32)


def _quantiles(values: Array) -> Array:
    quantiles: Array = np.sort(values)[(_QUANTILES * len(values)).astype(int)]
    return quantiles


def _spread(band: Array) -> Array:
    strength = band.std() + _TINY
    return np.append(np.arcsinh(_quantiles(band) / strength), np.log(strength))


def _curvatures(layer: Array) -> list[Array]:
    """How much of the relief is peaks, ridges, saddles, valleys and pits (Koenderink's shape index)."""
    xx, yy, xy = (cv2.Sobel(layer, -1, *orders).ravel() for orders in ((2, 0), (0, 2), (1, 1)))
    shares = []
    for where in (_CORE, _RIM):
        mean, twist = (xx + yy)[where], np.hypot((xx - yy)[where], 2 * xy[where])
        shapes = ((np.arctan2(mean, twist) / np.pi + 0.5) * (_SHAPES - 0.001)).astype(int)
        weights = np.bincount(shapes, np.hypot(mean, twist), _SHAPES)
        shares.append(np.sqrt(weights / (weights.sum() + _TINY)))
    return shares


def _brighter_neighbours(layer: Array, reach: int) -> Array:
    """A histogram of how many of eight neighbours outshine a pixel: a local binary pattern without its order."""
    slant = round(reach / 2**0.5)
    steps = np.array([reach, reach * SIDE, slant * (SIDE + 1), slant * (SIDE - 1)])
    levels = layer.ravel()
    counts = (levels[_CORE + np.append(steps, -steps)[:, None]] > levels[_CORE]).sum(axis=0)
    shares: Array = np.sqrt(np.bincount(counts, minlength=9) / len(_CORE))
    return shares


def _extremes(layer: Array) -> Array:
    """How far the 1st, 2nd, 4th and so on of the nucleus's peaks stand out: a few dots, or dozens."""
    heights = cv2.morphologyEx(layer, cv2.MORPH_TOPHAT, np.ones((9, 9), np.uint8)).ravel()
    is_peak = (layer == cv2.dilate(layer, np.ones((3, 3), np.uint8))).ravel() & (RADII < 0.48)
    ranked = np.pad(np.sort(heights[is_peak])[::-1], (0, 32))[[0, 1, 3, 7, 15, 31]]
    return np.concatenate([np.log(ranked + 0.02), ranked[1:] / (ranked[0] + _TINY)])
