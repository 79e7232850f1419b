"""The default way to find granules: round dark spots, graded against the nucleus's own darkest.

Everything is a share of the nucleus's brightness, so dimming changes nothing. A spot near a threshold, the rim or a
darker spot counts in part, and only the sum is rounded: a small change in the picture is a small one in the count.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from appliance.assays.chromatin.granules import Granules
from appliance.assays.chromatin.patch import Patch
from appliance.imaging.frame import Array
from appliance.vision.detail import smoothed

_THRESHOLDS = np.array([1.0, 0.75, 0.5, 0.28, 0.14])  # of the darkest spots' strength, level by level
_SOFTNESS = 0.3  # a spot counts from this share below a threshold, and fully from as much above
_FAINTEST = 0.012
# Among many spots that are clear of the noise, a faint one is seldom noise, so less is asked of it.
_FEW_AND_MANY, _CLEAR_OF_NOISE = (2, 14), (4.0, 2.5)
_WIDEST_NUCLEUS = 200  # in pixels; a wider one is shrunk
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FINEST_SCALE = 1.3
_SLOPE_PENALTY, _RIDGE_PENALTY = 0.35, 0.25
# Shares of a granule's height. Blur lowers a disc's true edge below the half, and raises a peaked spot's above it.
_EDGE_OF_FLAT, _EDGE_OF_PEAKED, _EDGE_PER_BLUR = 0.44, 0.48, 0.06


@dataclass(frozen=True)
class _Spots:
    """`trust` falls from 1 to 0 at the rim, and on the flank of a stronger spot."""

    x: Array
    y: Array
    strength: Array
    trust: Array

    def above(self, threshold: Array) -> Array:
        """How many are stronger, in parts of a spot."""
        count: Array = np.clip(0.5 + (self.strength / threshold - 1) / (2 * _SOFTNESS), 0, 1) @ self.trust
        return count


def find_granules(patch: Patch) -> Granules:
    if (shrink := math.ceil(patch.diameter / _WIDEST_NUCLEUS)) > 1:
        return _found_in_smaller(patch, shrink)
    darkness = 1 - patch.grey / patch.brightness
    scale = _granule_scale(darkness, patch)
    floors = np.hypot(_FAINTEST, _noise(patch, scale) * np.array(_CLEAR_OF_NOISE))
    spots = _spots(_spottiness(darkness, scale), patch, scale, floors.min() * (1 - _SOFTNESS))
    counts = _counts(spots, floors)
    chosen = np.argsort(-spots.strength * spots.trust, kind="stable")[: counts[-1]]
    ids = _outlined(darkness, patch, scale, spots.x[chosen], spots.y[chosen], spots.strength[chosen])
    return Granules(ids, 1 + np.searchsorted(counts, np.arange(len(chosen)), side="right"))


def _found_in_smaller(patch: Patch, shrink: int) -> Granules:
    height, width = patch.mask.shape
    size = (max(1, width // shrink), max(1, height // shrink))
    grey, share = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (patch.grey, patch.mask * 1.0))
    found = find_granules(replace(patch, grey=grey, mask=share > 0.5, diameter=patch.diameter / shrink))
    ids = cv2.resize(found.ids, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return Granules(ids, found.first_levels)


def _spottiness(darkness: Array, scale: float) -> Array:
    """About a round spot's darkness at its middle; nothing on a ridge, such as the membrane, or on a slope."""
    smooth = smoothed(darkness, scale)
    x, y = (cv2.Sobel(smooth, -1, *order, ksize=1, scale=2 * scale) for order in ((1, 0), (0, 1)))
    xx, yy = (cv2.Sobel(smooth, -1, *order, ksize=1, scale=-4 * scale**2) for order in ((2, 0), (0, 2)))
    xy = cv2.Sobel(x, -1, 0, 1, ksize=1, scale=scale / 2)
    # Two means of the principal curvatures. They agree on a round spot, and the harmonic one is nothing on a ridge.
    mean = np.maximum((xx + yy) / 2, 1e-9)
    harmonic = np.minimum((xx * yy - xy * xy) / mean, mean)
    spottiness: Array = harmonic - _RIDGE_PENALTY * (mean - harmonic) - _SLOPE_PENALTY * cv2.magnitude(x, y)
    np.maximum(spottiness, 0, out=spottiness)
    return spottiness


def _noise(patch: Patch, scale: float) -> float:
    """The standard deviation that noise gives `_spottiness`."""
    return math.sqrt(2 / math.pi) * patch.noise / scale


def _granule_scale(darkness: Array, patch: Patch) -> float:
    """About half the granules' radius. It is a weighted mean over scales, since the best alone could jump."""
    finest = max(_FINEST_SCALE, patch.diameter / 110)
    scales = finest * 2 ** (np.arange(max(2, math.ceil(2 * math.log2(patch.diameter / 12 / finest)))) / 2)
    inside = patch.depth > 2
    depths = patch.depth[inside]
    weights = []
    for scale in scales.tolist():
        clear = np.maximum(_spottiness(darkness, scale)[inside] - 2 * _noise(patch, scale), 0) * (depths > scale)
        # Finer scales are favoured, or a cluster of granules would pass for one.
        weights.append((float(clear @ clear) / scale**1.2) ** 2 + 1e-30)
    return max(finest, 0.7 * math.exp(np.average(np.log(scales), weights=weights)))


def _spots(spottiness: Array, patch: Patch, scale: float, least: float) -> _Spots:
    is_peak = spottiness >= cv2.dilate(spottiness, _NEIGHBOURS)
    y, x = np.nonzero(is_peak & (spottiness > least) & patch.mask)
    order = np.argsort(-spottiness[y, x], kind="stable")
    x, y = x[order], y[order]
    strength = spottiness[y, x]
    trust = np.clip((patch.depth[y, x] - 0.5) / (1.3 * scale), 0, 1)
    if len(x) > 1:
        distances = (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2
        stronger = np.where(np.tri(len(x), k=-1, dtype=bool), distances, np.inf).argmin(axis=1)
        way = np.arange(1, 6)[:, None] / 6
        across, down = ((each + way * (each[stronger] - each)).astype(np.float32) for each in (x, y))
        dip = 1 - cv2.remap(spottiness, across, down, cv2.INTER_LINEAR).min(axis=0) / strength
        trust[1:] *= np.clip((dip[1:] - 0.1) / 0.5, 0, 1)
    return _Spots(x, y, strength, trust)


def _counts(spots: _Spots, floors: Array) -> Array:
    """The number of granules at each level."""
    weights = spots.trust * spots.strength**2
    darkest = float(weights @ spots.strength) / max(float(weights.sum()), 1e-12)
    floor = np.interp(spots.above(floors.max()), _FEW_AND_MANY, floors)
    counts: Array = np.rint(spots.above(np.maximum(_THRESHOLDS * darkest, floor)[:, None])).astype(int)
    return counts


def _outlined(darkness: Array, patch: Patch, scale: float, x: Array, y: Array, strength: Array) -> Array:
    """Numbers each granule's pixels, out to where it is half as dark over the ground between granules."""
    if not len(x):
        return np.zeros(darkness.shape, np.int32)
    seeds = np.ones(darkness.shape, np.uint8)
    seeds[y, x] = 0
    distance, cells = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    cells = np.asarray(cells, np.int32)
    numbers = np.zeros(len(x) + 1, np.int32)
    numbers[cells[y, x]] = np.arange(1, len(x) + 1)
    owners = numbers[cells]

    relief = smoothed(darkness, 0.25 * scale)
    is_ground = ((distance > 3 * scale) + 0.01 * (distance > 1.5 * scale) + 1e-4) * (patch.depth > 2.5 * scale)
    relief -= _local_mean(relief, is_ground.astype(np.float32) + 1e-7 * patch.mask, 5 * scale)
    tops = relief[y, x]
    heights = np.maximum(tops, 0.8 * strength)  # a granule in a pale region may not rise above the ground
    fall = (np.append(0, tops)[owners] - relief) / np.append(1, heights)[owners]
    is_near = patch.mask & (cv2.Laplacian(smoothed(darkness, scale), -1) < 0) & (distance < 3.5 * scale)
    falls = fall[is_near]
    flatness = (falls < 0.2).sum() / max((falls < 0.5).sum(), 1)  # a third for a Gaussian, and 1 for a sharp disc
    peaked = _EDGE_OF_PEAKED + _EDGE_PER_BLUR * min(patch.softness / scale, 1.5)
    edge = np.interp(flatness, (0.335, 0.39), (peaked, _EDGE_OF_FLAT))
    is_dark = is_near & (fall < 1 - edge)
    touches_later = cv2.dilate((owners * is_dark).astype(np.float32), _NEIGHBOURS) > owners
    is_dark = (is_dark & ~touches_later) | (seeds == 0)  # a line between granules, so that as many show as are counted
    _, pieces = cv2.connectedComponents(is_dark.view(np.uint8))
    ids: Array = owners * (pieces == np.append(0, pieces[y, x])[owners])
    return ids


def _local_mean(values: Array, weights: Array, sigma: float) -> Array:
    box = (int(2.45 * sigma) | 1,) * 2  # twice over, it is near a Gaussian and far quicker
    total, weight = (cv2.blur(cv2.blur(each, box), box) for each in (values * weights, weights))
    mean: Array = total / np.maximum(weight, 1e-12)
    return mean
