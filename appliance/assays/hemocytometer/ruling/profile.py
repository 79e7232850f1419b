"""Averages a picture along its lines, following their bend, so that the lines remain and the cells do not."""

from typing import NamedTuple

import cv2
import numpy as np

from appliance.assays.hemocytometer.ruling.scene import Bend
from appliance.imaging.frame import Array

STRIPS = 48  # enough that, at any one place, most of them miss every cell
STRIPS_A_BAND = 3
# The bend is fitted in the middle first, where it is slight, and followed outwards.
BANDS_LEFT_OUT = (4, 2, 0, 0, 0, 0)  # at each end, round by round
SETTLED = 0.4  # pixels
# The terms of the bend are u and t to these powers. The first two only absorb the mean band's own shift.
POWERS_OF_U, POWERS_OF_T = np.array([0, 1, 0, 1, 0, 1]), np.array([0, 0, 1, 1, 2, 2])
STIFFNESS = np.diag([1e-6, 1e-6, 1e-4, 1e-3, 5e-4, 1e-3])  # holds the terms that few lines leave open


class Strips(NamedTuple):
    """(STRIPS, width) arrays: each row is the mean of `height` pixels along the lines, less the background."""

    contrast: Array
    in_view: Array
    height: float


class Profile(NamedTuple):
    """One value a pixel across the lines, in grey levels. `noise` is infinite where too little is in view."""

    values: Array
    noise: Array
    bend: Bend


def profile_of(strips: Strips, clip: float) -> Profile:
    """The bend is about the strips' middle. Beyond the contrast `clip`, a thing pulls on it no harder."""
    contrast, in_view = strips.contrast, strips.in_view.astype(np.float32)
    width = contrast.shape[1]
    u = np.arange(width, dtype=np.float32) - (width - 1) / 2
    t = (np.arange(STRIPS, dtype=np.float32) - (STRIPS - 1) / 2) * strips.height
    detail = np.clip(contrast - cv2.blur(contrast, (15, 1)), -clip, clip) * in_view
    bands = cv2.GaussianBlur(_bands(detail), (7, 1), 1.3)
    bend = _fit_bend(bands, _bands(in_view), u, t[STRIPS_A_BAND // 2 :: STRIPS_A_BAND])

    places = _places(bend, u, t)
    ruled = _ruled_strips(cv2.remap(detail, *places, cv2.INTER_NEAREST), in_view)
    masked = np.where(strips.in_view, contrast, np.float32(np.inf))
    straight = cv2.remap(masked, places[0][ruled], places[1][ruled], cv2.INTER_LINEAR, borderValue=np.inf)
    return Profile(*_middle_half(straight), bend)


def _bands(strips: Array) -> Array:
    bands: Array = strips.reshape(-1, STRIPS_A_BAND, strips.shape[1]).sum(axis=1)
    return bands


def _places(bend: Bend, u: Array, t: Array) -> tuple[Array, Array]:
    """Where to read strips, as columns and rows, so that the lines come out straight."""
    columns = bend.bent(u[None, :], t[:, None]) - u[0]
    return columns, np.repeat(np.arange(len(t), dtype=np.float32), len(u)).reshape(columns.shape)


def _fit_bend(bands: Array, in_view: Array, u: Array, t: Array) -> Bend:
    """Gauss-Newton on the bend that makes every band look like their mean."""
    half = float(max(u[-1], t[-1]))
    u_powers = np.array([np.ones_like(u), u / half, np.square(u / half)])
    t_powers = (t / half) ** np.arange(5, dtype=np.float32)[:, None]
    terms, bend, rounds = np.zeros(4), Bend(), list(BANDS_LEFT_OUT)
    while rounds:
        left_out = rounds.pop(0)
        near = slice(left_out, len(t) - left_out)
        straight = cv2.remap(bands[near], *_places(bend, u, t[near]), cv2.INTER_LINEAR) if any(bend) else bands[near]
        weights = in_view[near]
        mean = straight.sum(axis=0) / (weights.sum(axis=0) + 1)
        slope = cv2.Sobel(mean[None], -1, 1, 0, ksize=1, scale=0.5)[0]
        pull = t_powers[:, near] @ (mean * weights - straight) @ (u_powers * slope).T
        moments = t_powers[:, near] @ weights @ (u_powers * np.square(slope)).T
        normal = moments[POWERS_OF_T[:, None] + POWERS_OF_T, POWERS_OF_U[:, None] + POWERS_OF_U]
        stiffness = STIFFNESS * (moments[0, 0] + 1e-6)
        step = np.linalg.solve(normal + stiffness, pull[POWERS_OF_T, POWERS_OF_U])[2:]
        terms += step
        bend = Bend(*(terms / (half, half**2, half**2, half**3)).tolist())
        moved = float(np.abs(step).max())
        if left_out == 0 and moved < SETTLED:
            break
        if left_out and moved < 5 * SETTLED:  # a camera on the tube: there is little to follow
            rounds = [0, 0]
    return bend


def _ruled_strips(detail: Array, in_view: Array) -> slice:
    """The run of strips that the lines cross: at low power the ruling fills only part of the picture."""
    mean = detail.sum(axis=0) / len(detail)
    likeness = detail @ mean - np.einsum("ij,ij->i", detail, detail) / len(detail)  # less each strip's own part
    expected = in_view @ np.square(mean)
    gains = np.concatenate([[0], np.cumsum(likeness - 0.4 * expected * likeness.sum() / (expected.sum() + 1e-6))])
    last = int(np.argmax(gains - np.minimum.accumulate(gains)))
    first = int(np.argmin(gains[: last + 1]))
    return slice(first, last) if last - first >= len(detail) / 5 else slice(None)


def _middle_half(strips: Array) -> tuple[Array, Array]:
    """Each column's mean between its quartiles, and the error of that mean. What is not finite is out of view."""
    ordered = cv2.transpose(strips)
    cv2.patchNaNs(ordered, np.inf)
    ordered.sort(axis=1)
    counts = np.isfinite(strips).sum(axis=0, dtype=np.uint8).astype(int)
    is_seen = counts >= max(7, 0.3 * counts.max())
    ordered[~is_seen] = 0
    # Five evenly spaced ranks stand for the whole middle half.
    ranks = (np.linspace(0.25, 0.75, 5)[:, None] * counts).astype(int)
    middle = ordered.ravel()[ranks + np.arange(0, ordered.size, ordered.shape[1])]
    noise = np.where(is_seen, 0.8 * (middle[-1] - middle[0]) / np.sqrt(np.maximum(counts, 1)), np.inf)
    return middle.sum(axis=0) / len(middle), noise
