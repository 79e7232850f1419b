"""Follows the stage from frame to frame.

A ruling repeats, so several shifts fit it equally well. Whitening the spectrum lets the cells decide among them;
where there are none, the shift nearest to the last one wins.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import halved_grey

LONGEST_SIDE = 400
SMALLEST_SIDE = 32
CLEAR_OF_NOISE = 5.0  # medians of the detail
FAINT_LONGEST_SIDE, FAINT_CLEAR_OF_NOISE = 200, 10.0
FAINTEST = 1.0  # grey levels
FARTHEST = 0.3  # of the picture, in one step
CANDIDATES, TRIES = 12, 3
AS_GOOD = 0.8  # of the best peak
# Shares of the detail's energy that differ.
UNCHANGED, EXPLAINED = 0.02, 0.25
FAINT_UNCHANGED = 0.08
# An object has vanished when this many of its pixels, well above the noise, leave less than that share behind.
VANISHED_PIXELS, WELL_ABOVE, VANISHED = 4, 2.0, 0.2
BORDER = 6  # pixels, where the shading is not known


@dataclass(frozen=True)
class Step:
    """How far the view moved over the slide, in the frame's pixels: None if that cannot be told."""

    shift: Array | None
    has_changed: bool = True


class Tracker:
    def __init__(self) -> None:
        self._reference: _Detail | None = None
        self._last_shift = np.zeros(2)

    def follow(self, eight_bit: Array, *, is_faint: bool = False) -> Step:
        """A picture that `is_faint` has soft objects and much noise, so only its coarser, stronger detail is used."""
        grey, grain = halved_grey(eight_bit, FAINT_LONGEST_SIDE if is_faint else LONGEST_SIDE)
        before, now = self._reference, _Detail(grey, FAINT_CLEAR_OF_NOISE if is_faint else CLEAR_OF_NOISE)
        if before is None or before.values.shape != now.values.shape or min(grey.shape) < SMALLEST_SIDE:
            self._reference = now
            return Step(None)
        energy = before.energy + now.energy
        in_place = cv2.absdiff(now.values, before.values)
        if _energy(in_place) <= (FAINT_UNCHANGED if is_faint else UNCHANGED) * energy:
            # The reference stays, so that a slow creep adds up until it shows.
            self._last_shift = np.zeros(2)
            return Step(np.zeros(2), has_changed=False)
        shift = self._shift(before, now, in_place, energy)
        self._reference, self._last_shift = now, np.zeros(2) if shift is None else shift
        return Step(None if shift is None else -grain * shift)

    def _shift(self, before: "_Detail", now: "_Detail", in_place: Array, energy: float) -> Array | None:
        shifts, heights = _peaks(before, now)
        # Dust on the sensor makes a peak at zero however the stage moves, so the others get the first chance.
        is_move = np.abs(shifts).max(axis=1) >= 1
        if is_move.any():
            rivals = shifts[is_move & (heights >= AS_GOOD * heights[is_move].max())]
            for shift in rivals[np.argsort(np.hypot(*(rivals - self._last_shift).T))[:TRIES]]:
                if _is_explained(before, now, shift, in_place) and _keeps_objects(before, now, shift):
                    return np.asarray(shift)
        # A move of less than a pixel, or a change of focus or light.
        if is_move.all() or _energy(in_place) > EXPLAINED * energy:
            return None
        slight: Array = shifts[~is_move][0]
        return slight if _keeps_objects(before, now, slight) else None


class _Detail:
    """The picture without its shading and its noise."""

    def __init__(self, grey: Array, clear_of_noise: float) -> None:
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0)
        detail = smooth - cv2.blur(smooth, (11, 11))
        floor = max(FAINTEST, clear_of_noise * float(np.quantile(np.abs(detail[::5, ::5]), 0.1)))
        self.values: Array = detail - np.clip(detail, -floor, floor)
        self.energy = _energy(self.values)
        self.strength: Array = np.abs(self.values)
        self.is_clear: Array = self.strength > WELL_ABOVE * floor
        self.nearby = cv2.dilate(self.strength, np.ones((3, 3), np.uint8))

    @cached_property
    def spectrum(self) -> Array:
        height, width = self.values.shape
        spare = [cv2.getOptimalDFTSize(side) - side for side in (height, width)]
        padded = cv2.copyMakeBorder(self.values * _taper(width, height), 0, spare[0], 0, spare[1], cv2.BORDER_CONSTANT)
        spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT)
        size = np.abs(spectrum.view(np.complex64))
        whitened: Array = spectrum / (size + size.mean() + 1e-6)
        return whitened


def _peaks(before: _Detail, now: _Detail) -> tuple[Array, Array]:
    """The likeliest shifts of the picture, (n, 2) and best first, and their peaks' heights."""
    likeness = cv2.idft(cv2.mulSpectrums(now.spectrum, before.spectrum, 0, conjB=True), flags=cv2.DFT_REAL_OUTPUT)
    reach_y, reach_x = (int(FARTHEST * side) for side in likeness.shape)
    near = np.roll(likeness, (reach_y, reach_x), (0, 1))[: 2 * reach_y + 1, : 2 * reach_x + 1]
    is_peak = (near == cv2.dilate(near, np.ones((3, 3), np.uint8))) & (near > 0.1 * near.max())
    y, x = (index + 1 for index in np.nonzero(is_peak[1:-1, 1:-1]))
    best = np.argsort(-near[y, x])[:CANDIDATES]
    y, x = y[best], x[best]
    top = near[y, x]

    def summit(low: Array, high: Array) -> Array:
        offset: Array = (high - low) / (2 * np.maximum(2 * top - low - high, 1e-9))
        return offset

    across, down = summit(near[y, x - 1], near[y, x + 1]), summit(near[y - 1, x], near[y + 1, x])
    return np.column_stack([x + across - reach_x, y + down - reach_y]), top


def _is_explained(before: _Detail, now: _Detail, shift: Array, in_place: Array) -> bool:
    """Whether what changed is what that shift would change. What stayed in place is dust, and no objection."""
    height, width = now.values.shape
    moved = cv2.warpAffine(before.values, np.column_stack([np.eye(2), shift]), (width, height))
    x, y = np.rint(shift).astype(int).tolist()
    shared = np.s_[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)]
    unexplained = cv2.min(cv2.absdiff(now.values, moved), in_place)
    return _energy(unexplained[shared]) < EXPLAINED * _energy(in_place[shared])


def _keeps_objects(before: _Detail, now: _Detail, shift: Array) -> bool:
    """A jump by whole squares leaves the ruling nearly in place. Only the few cells, which vanish, give it away."""
    whole = np.rint(shift).astype(int)
    return _vanished(before, now, whole) + _vanished(now, before, -whole) < VANISHED_PIXELS


def _vanished(one: _Detail, other: _Detail, shift: Array) -> int:
    """The clear pixels of `one` that show in `other` neither moved by `shift` nor, as dust would, in place."""
    (height, width), (x, y) = one.values.shape, shift.tolist()
    top, bottom = BORDER + max(-y, 0), height - BORDER - max(y, 0)
    left, right = BORDER + max(-x, 0), width - BORDER - max(x, 0)
    here, there = np.s_[top:bottom, left:right], np.s_[top + y : bottom + y, left + x : right + x]
    remains = np.maximum(other.nearby[here], other.nearby[there])
    return int(np.count_nonzero(one.is_clear[here] & (remains < VANISHED * one.strength[here])))


def _energy(values: Array) -> float:
    return cv2.norm(values, cv2.NORM_L2SQR)


@lru_cache(maxsize=2)
def _taper(width: int, height: int) -> Array:
    """Flat but for the edges, so that a lone cell near one still counts."""

    def ramp(length: int) -> Array:
        steps: Array = np.minimum(np.arange(length), np.arange(length)[::-1]) / (0.08 * length)
        return np.minimum(steps, 1).astype(np.float32)

    return np.outer(ramp(height), ramp(width))
