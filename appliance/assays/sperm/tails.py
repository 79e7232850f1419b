"""Follows each tail from its neck through crossings and gaps in the mask, all tails in step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from appliance.assays.sperm.close_up import absorbance
from appliance.assays.sperm.coil import is_coiled
from appliance.assays.sperm.head import Head
from appliance.assays.sperm.neck import Neck, neck_of
from appliance.assays.sperm.parts import MIDPIECE, TAIL
from appliance.assays.sperm.points import corner_of, values_at, window_around
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

# Lengths are in the field's typical head lengths. A whole tail is about ten.
STEP = 0.25
_LONGEST = 13
_WHOLE = 6.5  # a tail that ends sooner may only have faded from the mask
_UNCOILED = 4.0  # the least reach of a tail that is surely not coiled
_COIL, _COIL_TURN = 2.0, np.radians(250)  # the most reach and the least turn of one that is
_KINK = np.radians(85)  # in two steps: a sharp bend, or a turn onto another tail
_LONGEST_GAP, _TOGETHER = 4, 3  # steps
_EDGE = 0.6
_SCRAP = 1.0  # a shorter trace may be anything
_OWN_MIDPIECE = round(2.5 / STEP)  # steps

_TURNS = np.exp(1j * np.radians(np.linspace(-66, 66, 23)))
_RAYS = _TURNS[:, None] * np.array([0.12, 0.25, 0.4, 0.55])
_STIFFNESS = np.exp(-0.5 * (np.angle(_TURNS) / np.radians(50)) ** 2)  # at a crossing, straight on wins
_SUPPORT = np.diag(_STIFFNESS).repeat(_RAYS.shape[1], axis=0).astype(np.float32)  # sums each ray, and weighs it
_GAP_RAYS = _TURNS[7:16, None] * np.linspace(0.3, 1.1, 5)
_ON_TAIL = 50  # of 255, in the blurred mask
_AROUND_TIP = (np.exp(1j * np.radians(np.linspace(-135, 135, 37)))[:, None] * np.linspace(0.45, 0.9, 5)).ravel()


@dataclass(frozen=True)
class Tail:
    """`path` runs from the neck as far as the tail was traced. For `followed` pixels it is surely this cell's.

    That is its length if it `has_tip`. Only a tail that `ends_abruptly` is known to be no longer.
    """

    neck: Neck | None
    path: Array
    followed: float = 0.0
    has_tip: bool = False
    ends_abruptly: bool = False
    leaves_picture: bool = False
    is_coiled: bool | None = None

    @property
    def is_scrap(self) -> bool:
        return len(self.path) <= _SCRAP / STEP and not self.leaves_picture


def follow_tails(
    heads: Sequence[Head], outlines: Outlines, parts: Array, pixels: Array, unit: float
) -> dict[int, Tail]:
    """By their heads' numbers. `unit` is the typical head's length."""
    necks = {head.number: neck for head in heads if (neck := neck_of(head, outlines, parts, unit))}
    paths = _trace(parts, list(necks.values()), unit) if necks else []
    points, owners = np.concatenate([[], *paths]), np.repeat(list(necks), [len(path) for path in paths])
    tails = {
        number: _tail(neck, path, points[owners != number], pixels, parts, unit)
        for (number, neck), path in zip(necks.items(), paths, strict=True)
    }
    for head in heads:
        tail = tails.get(head.number) or Tail(None, np.array([head.centre]))
        if tail.is_coiled is None and is_coiled(head, outlines, parts, pixels, unit):
            tails[head.number] = replace(tail, is_coiled=True, leaves_picture=False)
    return tails


def _tail(neck: Neck, path: Array, others: Array, pixels: Array, parts: Array, unit: float) -> Tail:
    strides, tip, (height, width) = np.diff(path), path[-1], parts.shape
    turns, reach = np.angle(strides[1:] / strides[:-1]), np.abs(path - path[0]).max() / unit
    if reach < _COIL and abs(turns.sum()) > _COIL_TURN:
        return Tail(neck, path, is_coiled=True)
    leaves = bool(min(tip.real, tip.imag, width - tip.real, height - tip.imag) < _EDGE * unit)
    sure = _sure_steps(path, turns, others, parts, unit)
    length = (sure - 0.5) * STEP
    if sure == len(path) and 1.5 < length < _LONGEST and not leaves and _ends_freely(path, parts, unit):
        ends_abruptly = length < _WHOLE and _stain_stops(path, pixels, unit)
        if ends_abruptly or length >= _WHOLE:
            return Tail(neck, path, length * unit, has_tip=True, ends_abruptly=ends_abruptly, is_coiled=False)
    return Tail(neck, path, length * unit, leaves_picture=leaves, is_coiled=False if reach > _UNCOILED else None)


def _sure_steps(path: Array, turns: Array, others: Array, parts: Array, unit: float) -> int:
    """Up to a kink, another cell's midpiece, or where two traces have run together and it is not known whose it is."""
    ends = [len(path), *np.flatnonzero(np.abs(turns[1:-1] + turns[2:]) >= _KINK)[:1] + 3]
    beyond = values_at(parts, path[_OWN_MIDPIECE:]) == MIDPIECE
    ends += (np.flatnonzero(beyond[:-2] & beyond[1:-1] & beyond[2:])[:1] + _OWN_MIDPIECE).tolist()
    near = others[np.abs(others - path[-1]) < (_TOGETHER + 1) * STEP * unit]
    if len(near) and (np.abs(near[:, None] - path[-_TOGETHER:]).min(axis=0) < STEP * unit).all():
        near = others[np.abs(others - path[-1]) < len(path) * STEP * unit]
        is_apart = np.abs(near[:, None] - path).min(axis=0) >= STEP * unit
        ends.append(np.flatnonzero(is_apart).max(initial=0) + 1)
    return int(min(ends))


def _trace(parts: Array, necks: Sequence[Neck], unit: float) -> list[Array]:
    side = 2 * max(1, round(0.06 * unit)) + 1
    ridges = cv2.blur(cv2.threshold(parts, MIDPIECE - 1, 255, cv2.THRESH_BINARY)[1], (side, side))
    steps, (height, width) = round(_LONGEST / STEP) + 1, ridges.shape
    paths = np.zeros((len(necks), steps + 1), complex)
    paths[:, 0] = [neck.start for neck in necks]
    ends = np.zeros(len(necks), int)
    moving, here, stride = np.arange(len(necks)), paths[:, 0], np.array([neck.heading for neck in necks]) * unit
    for step in range(1, steps + 1):
        support = values_at(ridges, here[:, None] + stride[:, None] * _RAYS.ravel()) @ _SUPPORT
        turn = _TURNS[support.argmax(axis=1)]
        if (in_gap := support.max(axis=1) < _ON_TAIL * _RAYS.shape[1]).any():
            ahead = values_at(ridges, here[in_gap, None, None] + stride[in_gap, None, None] * _GAP_RAYS).sum(axis=2)
            turn[in_gap] = _TURNS[7 + ((ahead + 1) * _STIFFNESS[7:16]).argmax(axis=1)]
        stride = stride * turn
        paths[moving, step] = here = here + stride * STEP
        inside = (here.real >= 0) & (here.real < width) & (here.imag >= 0) & (here.imag < height)
        ends[moving[inside & (values_at(ridges, here) >= _ON_TAIL)]] = step
        going = inside & (step - ends[moving] <= _LONGEST_GAP)
        moving, here, stride = moving[going], here[going], stride[going]
        if not len(moving):
            break
    return [path[: end + 1] for path, end in zip(paths, ends, strict=True)]


def _ends_freely(path: Array, parts: Array, unit: float) -> bool:
    """Not at a head, a midpiece, another tail or a hairpin."""
    tip, last_stretch = path[-1], values_at(parts, path[max(len(path) - 4, _OWN_MIDPIECE) :])
    heading = (tip - path[-3]) / abs(tip - path[-3])
    return not (values_at(parts, tip + heading * unit * _AROUND_TIP).any() or last_stretch[last_stretch != TAIL].any())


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
