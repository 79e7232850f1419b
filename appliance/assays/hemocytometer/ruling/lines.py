"""Reads lines off a profile: its peaks are strokes, and strokes that stand close together are one line."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from appliance.assays.hemocytometer.ruling.profile import Profile
from appliance.assays.hemocytometer.ruling.scene import Line
from appliance.imaging.frame import Array

FAINTEST = 1.5  # grey levels; JPEG's blocks leave stripes of about 1
CLEAR_OF_NOISE = 4.5
SHARE_OF_STRONGEST = 0.14
FRINGE = 0.33  # a line out of focus has fringes beside it, up to this share of its height
FRINGE_REACH = 2.5  # stroke widths
TOUCHING = 1.7  # stroke widths
CLOSE = 4.0  # stroke widths, within which two strokes may be the walls of one groove or part of a triple
APART = 2.2  # how much farther a line's neighbours are than its own strokes from each other
PAIR_APART = 5.0  # for a groove's walls; the double lines of a Buerker chamber make 4
TRIPLE_APART = 3.5  # for thin strokes; the extra line of a Thoma chamber makes 2
WIDEST_FRINGE = 10  # samples
MERGED_TRIPLE = 1.7  # plain lines' widths
MOST_STROKES = 6  # a triple of double-edged lines


class Stroke(NamedTuple):
    middle: float
    width: float  # at half its height
    height: float


def find_lines(profiles: Sequence[Profile]) -> list[list[Line]]:
    """The lines of each profile, in samples. They are all bright, all dark or all grooves."""
    floors = [np.maximum(CLEAR_OF_NOISE * _steady(profile.noise), FAINTEST) for profile in profiles]
    contrasts = [profile.values - _baseline(profile.values, 0.5) for profile in profiles]
    joined = np.concatenate(contrasts)
    # A line shows all along its length. An eyepiece's pointer is far darker, but only part of the way.
    noise = np.concatenate([profile.noise for profile in profiles])
    clear = np.where(np.abs(joined) > np.maximum(CLEAR_OF_NOISE * noise, FAINTEST), joined, 0)
    cubes = clear * clear * clear
    bright, dark = float(cubes[cubes > 0].sum()), -float(cubes[cubes < 0].sum())
    if bright + dark == 0:
        return [[] for _ in profiles]
    if min(bright, dark) > 0.12 * max(bright, dark) and (fringe := _fringe_width(clear)):
        contrasts = [_envelope(contrast, fringe) for contrast in contrasts]
    else:  # where lines crowd, the median lies well up their flanks
        upright = [profile.values if bright > dark else -profile.values for profile in profiles]
        contrasts = [values - _baseline(values, 0.25) for values in upright]
    least = SHARE_OF_STRONGEST * float(np.abs(clear).max())
    return _with_merged_triples(
        [
            _lines(_strokes(contrast, np.maximum(floor, least)), np.flatnonzero(np.isfinite(floor)))
            for contrast, floor in zip(contrasts, floors, strict=True)
        ]
    )


def _fringe_width(contrast: Array) -> int | None:
    """The distance at which bright lies beside dark, if it does."""
    likeness = [float(contrast[lag:] @ contrast[:-lag]) for lag in range(1, WIDEST_FRINGE + 1)]
    return 1 + int(np.argmin(likeness)) if min(likeness) < -0.25 * float(contrast @ contrast) else None


def _envelope(contrast: Array, fringe: int) -> Array:
    """A groove in plain glass is a packet of bright and dark fringes that change with focus. Its outline does not."""
    ripple = contrast - _smoothed(contrast, 1.5 * fringe)
    envelope: Array = np.sqrt(2 * _smoothed(ripple * ripple, 0.75 * fringe))
    return envelope


def _smoothed(values: Array, sigma: float) -> Array:
    return np.convolve(values, cv2.getGaussianKernel(2 * int(3 * sigma) + 1, sigma).ravel(), "same")


def _with_merged_triples(families: list[list[Line]]) -> list[list[Line]]:
    """Where the strokes of a triple run together, its width still gives their spacing."""
    plain = sorted(line.width for lines in families for line in lines if not line.spacing)
    if len(plain) < 4:
        return families
    width = plain[len(plain) // 3]
    weight = median(line.weight for lines in families for line in lines if line.width <= width)
    return [
        [
            Line(line.position, width, line.weight, (line.width - width) / 2)
            if not line.spacing and line.width > MERGED_TRIPLE * width and line.weight > 1.5 * weight
            else line
            for line in lines
        ]
        for lines in families
    ]


def _baseline(values: Array, quantile: float) -> Array:
    """A running quantile, over a window that is wider than any triple."""
    step = max(1, len(values) // 256)
    knots = np.arange(0, len(values), 8 * step)
    windows = np.abs(knots[:, None] + step * np.arange(-32, 33))
    windows = np.minimum(windows, 2 * (len(values) - 1) - windows)  # mirrored at both ends
    baseline: Array = np.interp(np.arange(len(values)), knots, np.sort(values[windows], axis=1)[:, int(64 * quantile)])
    return baseline


def _steady(noise: Array) -> Array:
    """The noise around each sample. A line whose contrast varies along it is not noisier for that."""
    is_seen = np.isfinite(noise)
    nearby = cv2.blur(np.where(is_seen, noise, 0)[None], (31, 1))[0]
    return np.where(is_seen, np.maximum(nearby, 0.6 * noise), np.inf)


def _strokes(contrast: Array, floor: Array) -> list[Stroke]:
    inner = contrast[1:-1]
    candidates = np.flatnonzero((inner > floor[1:-1]) & (inner >= contrast[:-2]) & (inner > contrast[2:])) + 1
    values: list[float] = contrast.tolist()
    peaks: list[int] = []
    bounds = [0]
    for peak in candidates.tolist():
        if peaks:
            valley = peaks[-1] + int(contrast[peaks[-1] : peak].argmin())
            lower = min(values[peak], values[peaks[-1]])
            if lower - values[valley] < max(0.1 * lower, 0.5 * floor[peak]):  # a ripple on one stroke
                peaks[-1] = max(peak, peaks[-1], key=values.__getitem__)
                continue
            bounds.append(valley)
        peaks.append(peak)
    bounds.append(len(values) - 1)
    strokes = [_stroke(values, peak, first, last) for peak, (first, last) in zip(peaks, pairwise(bounds), strict=False)]
    fringes = {
        weak
        for pair in pairwise(strokes)
        for weak, strong in (pair, pair[::-1])
        if weak.height < FRINGE * strong.height and abs(weak.middle - strong.middle) < FRINGE_REACH * weak.width
    }
    return [stroke for stroke in strokes if stroke not in fringes]


def _stroke(values: list[float], peak: int, first: int, last: int) -> Stroke:
    left, right = _half_height(values, peak, first, -1), _half_height(values, peak, last, 1)
    return Stroke((left + right) / 2, right - left, values[peak])


def _half_height(values: list[float], peak: int, bound: int, step: int) -> float:
    half = values[peak] / 2
    for index in range(peak + step, bound + step, step):
        if values[index] < half:
            return index - step * (half - values[index]) / (values[index - step] - values[index])
    return bound


def _lines(strokes: list[Stroke], seen: Array) -> list[Line]:
    start, end = (int(seen[0]), int(seen[-1])) if len(seen) else (0, 0)
    strokes = [each for each in strokes if start + 1 < each.middle - each.width / 2 < end - 1 - each.width]
    if not strokes:
        return []
    middles = [stroke.middle for stroke in strokes]
    # Gap i lies before stroke i. Beyond the picture's edge the next stroke is taken to be as far again.
    gaps = [2 * (middles[0] - start), *(b - a for a, b in pairwise(middles)), 2 * (end - middles[-1])]
    lines = []
    first = 0
    while first < len(strokes):
        last = first + _strokes_in_line(strokes, gaps, first)
        line = _line(strokes[first:last])
        # At the edge, one or two strokes may be all that shows of a triple, and not its middle.
        room = min(middles[first] - start, end - middles[last - 1])
        if line.spacing or room > 2 * line.width:
            lines.append(line)
        first = last
    return lines


def _strokes_in_line(strokes: list[Stroke], gaps: list[float], first: int) -> int:
    """How many strokes from `first` on make one line: the longest run that stands apart from its neighbours."""
    count, widest, width = 1, 0.0, strokes[first].width
    for last in range(first + 1, min(first + MOST_STROKES, len(strokes))):
        widest = max(widest, gaps[last])
        if first and APART * widest > gaps[first]:
            break
        width = min(width, strokes[last].width)
        is_pair = last - first == 1
        is_triple = last - first == 2 and min(gaps[first + 1], gaps[last]) > 0.8 * widest
        if widest < (TOUCHING if is_pair else CLOSE) * width:
            apart = APART
        elif is_pair and widest < CLOSE * width:
            apart = PAIR_APART
        elif is_triple:
            apart = TRIPLE_APART
        else:
            continue
        # Strokes this close are one line even where the picture ends before their neighbour.
        needs_no_neighbour = (is_pair or is_triple) and widest < CLOSE * width
        before = np.inf if first == 0 and needs_no_neighbour else gaps[first]
        after = np.inf if last == len(strokes) - 1 and needs_no_neighbour else gaps[last + 1]
        if min(before, after) > apart * widest:
            count = last - first + 1
    return count


def _line(strokes: list[Stroke]) -> Line:
    first, last = strokes[0], strokes[-1]
    if first is last:
        return Line(first.middle, first.width, first.height * first.width)
    left, right = first.middle - first.width / 2, last.middle + last.width / 2
    weight = sum(stroke.height * stroke.width for stroke in strokes)
    # A triple's spacing runs from its first stroke to the like stroke of its last line.
    spacing = 0.0 if len(strokes) == 2 else (strokes[-1 if len(strokes) == 3 else -2].middle - first.middle) / 2
    return Line((left + right) / 2, right - left - 2 * spacing, weight, spacing)
