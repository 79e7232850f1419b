"""Recognises a place on the slide by the objects that lie there. The ruling repeats; they do not."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np

from appliance.assays.findings import Findings
from appliance.imaging.frame import Array
from appliance.vision.clumps import clump_sizes
from appliance.vision.ranges import spelt_out

# How far apart two sightings of one object may lie: a share of its size, or of the width for a lens's distortion.
OF_DIAMETER, OF_WIDTH = 0.3, 0.003
FOUND_AGAIN = 0.85  # the chance that an object in both pictures is found in both
SURE = 6.0  # log odds, beyond those needed to beat every offset that could be tried
MOST_PROBES = 300
CANDIDATES = 4  # from each of two grids
UNMOVED = 0.6  # of the objects; fewer in the same pixels are dust on the sensor


@dataclass(frozen=True)
class Landmarks:
    """Everything found in a picture, debris and uncounted cells too. `centres` is (n, 2); `size` is width, height."""

    centres: Array
    diameters: Array
    size: Array

    @classmethod
    def of(cls, findings: Findings) -> Self:
        centres = np.array([each.centre for each in findings.objects], float).reshape(-1, 2)
        diameters = np.array([(each.width + each.height) / 2 for each in findings.objects], float)
        return cls(centres, diameters, np.array([findings.width, findings.height], float))

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, chosen: Array) -> "Landmarks":
        return Landmarks(self.centres[chosen], self.diameters[chosen], self.size)

    @cached_property
    def tolerance(self) -> float:
        return max(OF_WIDTH * float(self.size.max()), OF_DIAMETER * float(np.median(self.diameters)) if self else 0)

    @cached_property
    def weights(self) -> Array:
        """A clump is one piece of evidence: any two pairs of touching cells look much alike."""
        return 1 / clump_sizes(self.centres, self.diameters)

    def within(self, other_size: Array, offset: Array) -> Array:
        """Which would show whole in another picture, where they lie `offset` farther on. A row for each offset."""
        low, high = np.maximum(-offset, 0)[..., None], np.minimum(other_size - offset, self.size)[..., None]
        margin, centres = self.diameters / 2, self.centres.T
        inside: Array = ((centres >= low + margin) & (centres <= high - margin)).all(axis=-2)
        return inside


@dataclass(frozen=True)
class Comparison:
    """A new picture beside an old one. A point of the new lies `offset` farther on in the old.

    `new` and `old` lack what sits in the same pixels of both; if that is nearly all, `is_unmoved` is set.
    """

    offset: Array | None
    is_unmoved: bool
    new: Landmarks
    old: Landmarks

    def contradicts(self, offset: Array) -> bool:
        """Whether the pictures would share many objects at that offset, and share none."""
        if self.offset is not None or self.is_unmoved:
            return False
        expected = self.new.within(self.old.size, offset).sum() + self.old.within(self.new.size, -offset).sum()
        return bool(expected * math.log(1 - FOUND_AGAIN) < -2 * SURE)


def compare(new: Landmarks, old: Landmarks) -> Comparison:
    tolerance = max(new.tolerance, old.tolerance)
    in_new, in_old = _pairs(new.centres, old.centres, tolerance)
    is_unmoved = len(in_new) > 0 and 2 * len(in_new) >= UNMOVED * (len(new) + len(old))
    if len(in_new):
        new, old = (each[np.bincount(same, minlength=len(each)) == 0] for each, same in ((new, in_new), (old, in_old)))
    offset = None
    if candidates := _likely_offsets(new, old, tolerance):
        odds = _log_odds(new, old, np.array(candidates), tolerance)
        if odds.max() > math.log(4 * float(old.size.prod()) / (math.pi * tolerance**2)) + SURE:
            offset = candidates[odds.argmax()]
    return Comparison(offset, is_unmoved and offset is None, new, old)


def _likely_offsets(new: Landmarks, old: Landmarks, tolerance: float) -> list[Array]:
    """Every pair of objects votes for the offset that would make them one."""
    if min(len(new), len(old)) < 2:
        return []
    probes = new.centres[:: math.ceil(len(new) / MOST_PROBES)]
    across, down = (np.subtract.outer(old.centres[:, axis], probes[:, axis]).ravel() for axis in (0, 1))
    side, span = 2 * tolerance, np.maximum(new.size, old.size) + 4 * tolerance
    rows = int(2 * span[1] / side) + 2
    likely = []
    for stagger in (0.0, 0.5):
        column, row = (((each + span[axis]) / side + stagger).astype(int) for axis, each in enumerate((across, down)))
        bins = column * rows + row
        votes = np.bincount(bins)
        chosen = np.flatnonzero(votes > 1)
        # Small offsets get more votes by chance, as more of the pictures overlap.
        places = (np.column_stack(np.divmod(chosen, rows)) + 0.5 - stagger) * side - span
        chance = len(bins) * side**2 * np.prod(np.maximum(1 - np.abs(places) / span, 0) / span, axis=1)
        for each in chosen[np.argsort((chance - votes[chosen]) / np.sqrt(chance + 0.5))[:CANDIDATES]]:
            voters = np.flatnonzero(bins == each)
            likely.append(np.array([median(across[voters].tolist()), median(down[voters].tolist())]))
    return likely


def _log_odds(new: Landmarks, old: Landmarks, offsets: Array, tolerance: float) -> Array:
    """For the pictures sharing a part at each offset, against their objects lying as they do by chance."""
    paired, in_old = _pairs((new.centres + offsets[:, None]).reshape(-1, 2), old.centres, tolerance)
    tried, in_new = np.divmod(paired, len(new))
    should_new, should_old = new.within(old.size, offsets), old.within(new.size, -offsets)
    # The density where they overlap, if higher: cells may crowd into one part of the picture.
    shared_area = np.maximum(np.maximum(old.size - np.abs(offsets), 0).prod(axis=1), 0.1 * old.size.prod())
    density = np.maximum(len(old) / old.size.prod(), should_old.sum(axis=1) / shared_area)
    by_chance = np.minimum(density * math.pi * tolerance**2, 0.5)
    should_new[tried, in_new] = should_old[tried, in_old] = False
    found = np.bincount(tried, np.minimum(new.weights[in_new], old.weights[in_old]), len(offsets))
    missed = (should_new @ new.weights + should_old @ old.weights) / 2
    odds: Array = found * np.log(FOUND_AGAIN / by_chance) + missed * np.log((1 - FOUND_AGAIN) / (1 - by_chance))
    return odds


def _pairs(one: Array, other: Array, tolerance: float) -> tuple[Array, Array]:
    """The indices of the points of `one` that have a point of `other` near, and of the nearest such point.

    A sweep along x: SciPy's KDTree would cost the daemon 25 MB to import.
    """
    by_x = np.argsort(other[:, 0])
    first, end = (np.searchsorted(other[by_x, 0], one[:, 0] + reach) for reach in (-tolerance, tolerance))
    in_one, ranks = spelt_out(first, end - first)
    in_other = by_x[ranks]
    level = np.abs(one[:, 1][in_one] - other[:, 1][in_other]) < tolerance
    in_one, in_other = in_one[level], in_other[level]
    distances = np.hypot(*(one[in_one] - other[in_other]).T)
    near = np.flatnonzero(distances < tolerance)
    near = near[np.argsort(distances[near])]
    found, nearest = np.unique(in_one[near], return_index=True)
    return found, in_other[near[nearest]]
