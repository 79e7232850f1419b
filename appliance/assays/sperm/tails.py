"""Follows each tail from its neck through crossings and gaps in the mask, all tails in step."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.sperm.close_up import absorbance
from appliance.assays.sperm.neck import Neck
from appliance.assays.sperm.parts import MIDPIECE, TAIL
from appliance.assays.sperm.points import corner_of, values_at, window_around
from appliance.imaging.frame import Array

# Lengths are in the field's typical head lengths. A whole tail is about ten.
_STEP = 0.25
_LONGEST = 13
_WHOLE = 6.5  # a tail that ends sooner may only have faded from the mask
_UNCOILED = 4.0  # the least reach of a tail that is surely not coiled
_COIL, _COIL_TURN = 2.0, np.radians(250)  # the most reach and the least turn of one that is
_KINK = np.radians(85)  # in two steps: a sharp bend, or a turn onto another tail
_LONGEST_GAP = 4  # steps
_EDGE = 0.6

_TURNS = np.exp(1j * np.radians(np.linspace(-66, 66, 23)))
_RAYS = _TURNS[:, None] * np.array([0.12, 0.25, 0.4, 0.55])
_STIFFNESS = np.exp(-0.5 * (np.angle(_TURNS) / np.radians(50)) ** 2)  # at a crossing, straight on wins
_GAP_RAYS = _TURNS[7:16, None] * np.linspace(0.3, 1.1, 5)
_ON_TAIL = 50  # of 255, in the blurred mask
_AROUND_TIP = (np.exp(1j * np.radians(np.linspace(-135, 135, 37)))[:, None] * np.linspace(0.45, 0.9, 5)).ravel()


@dataclass(frozen=True)
class Tail:
    """`path` runs from the neck as far as the tail was followed. `length`, in pixels, is known only at a free tip.

    Only a tail that `ends_abruptly` is known to be no longer than that.
    """

    path: Array
    length: float | None
    ends_abruptly: bool
    is_coiled: bool | None


def follow_tails(pixels: Array, parts: Array, necks: Sequence[Neck], unit: float) -> list[Tail]:
    if not necks:
        return []
    side = 2 * max(1, round(0.06 * unit)) + 1
    ridges = cv2.blur(cv2.threshold(parts, MIDPIECE - 1, 255, cv2.THRESH_BINARY)[1], (side, side))
    paths = _trace(ridges, necks, unit)
    return [
        _tail(neck, paths[index], paths[:index] + paths[index + 1 :], pixels, parts, unit)
        for index, neck in enumerate(necks)
    ]


def _tail(neck: Neck, path: Array, others: Sequence[Array], pixels: Array, parts: Array, unit: float) -> Tail:
    length, reach = (len(path) - 0.5) * _STEP, np.abs(path - path[0]).max() / unit
    strides = np.diff(path)
    turns = np.angle(strides[1:] / strides[:-1])
    if neck.is_coiled or (reach < _COIL and abs(turns.sum()) > _COIL_TURN):
        return Tail(path, None, False, True)
    is_smooth = 1.5 < length < _LONGEST and np.abs(turns[1:-1] + turns[2:]).max() < _KINK
    if is_smooth and _ends_freely(path, parts, unit) and not _is_shared(path, others, unit):
        ends_abruptly = length < _WHOLE and _stain_stops(path, pixels, unit)
        if ends_abruptly or length >= _WHOLE:
            return Tail(path, length * unit, ends_abruptly, False)
    return Tail(path, None, False, False if reach > _UNCOILED else None)


def _trace(ridges: Array, necks: Sequence[Neck], unit: float) -> list[Array]:
    steps, (height, width) = round(_LONGEST / _STEP) + 1, ridges.shape
    paths = np.zeros((len(necks), steps + 1), complex)
    paths[:, 0] = [neck.start for neck in necks]
    ends = np.zeros(len(necks), int)
    moving, here, stride = np.arange(len(necks)), paths[:, 0], np.array([neck.heading for neck in necks]) * unit
    for step in range(1, steps + 1):
        support = values_at(ridges, here[:, None, None] + stride[:, None, None] * _RAYS).sum(axis=2) * _STIFFNESS
        turn = _TURNS[support.argmax(axis=1)]
        if (in_gap := support.max(axis=1) < _ON_TAIL * _RAYS.shape[1]).any():
            ahead = values_at(ridges, here[in_gap, None, None] + stride[in_gap, None, None] * _GAP_RAYS).sum(axis=2)
            turn[in_gap] = _TURNS[7 + ((ahead + 1) * _STIFFNESS[7:16]).argmax(axis=1)]
        stride = stride * turn
        paths[moving, step] = here = here + stride * _STEP
        inside = (here.real >= 0) & (here.real < width) & (here.imag >= 0) & (here.imag < height)
        ends[moving[inside & (values_at(ridges, here) >= _ON_TAIL)]] = step
        going = inside & (step - ends[moving] <= _LONGEST_GAP)
        moving, here, stride = moving[going], here[going], stride[going]
        if not len(moving):
            break
    return [path[: end + 1] for path, end in zip(paths, ends, strict=True)]


def _ends_freely(path: Array, parts: Array, unit: float) -> bool:
    """Not at the picture's edge, a head, another tail or a hairpin, and never through another cell's midpiece."""
    tip, (height, width) = path[-1], parts.shape
    if min(tip.real, tip.imag, width - tip.real, height - tip.imag) < _EDGE * unit:
        return False
    heading = (tip - path[-3]) / abs(tip - path[-3])
    last_stretch = values_at(parts, path[max(len(path) - 4, round(2.5 / _STEP)) :])
    return not values_at(parts, tip + heading * unit * _AROUND_TIP).any() and bool(
        np.isin(last_stretch, (0, TAIL)).all()
    )


def _is_shared(path: Array, others: Sequence[Array], unit: float) -> bool:
    """Where two traces have run together to one tip, it is not known whose it is."""
    return bool(others) and bool((np.abs(np.concatenate(others)[:, None] - path[-3:]).min(axis=0) < _STEP * unit).all())


def _stain_stops(path: Array, pixels: Array, unit: float) -> bool:
    """Whether the picture itself shows the tail plainly up to the tip, and no trace of it beyond."""
    tip = path[-1]
    window = window_around(tip, round(2 * unit))
    absorbed, corner = cv2.blur(absorbance(pixels[window]), (3, 3)), corner_of(window)
    heading = (tip - path[-3]) / abs(tip - path[-3])

    def ridge(points: Array, direction: Array | complex) -> Array:
        aside = 0.25j * unit * direction
        flanks = values_at(absorbed, points - corner + aside) + values_at(absorbed, points - corner - aside)
        height: Array = (values_at(absorbed, points - corner) - flanks / 2).mean(axis=-1)
        return height

    directions = heading * np.exp(1j * np.radians(np.linspace(-90, 90, 37)))[:, None]
    beyond = ridge(tip + directions * unit * np.linspace(0.4, 1.2, 12), directions).max()
    return bool(ridge(path[-5:-1], heading) > max(4 * beyond, 0.04))
