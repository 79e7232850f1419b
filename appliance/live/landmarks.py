"""Recognises a place on the slide by the objects that lie there. The ruling repeats; they do not."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from appliance.assays.findings import Findings
from appliance.imaging.frame import Array
from appliance.vision.clumps import clump_sizes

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
        """Which would show whole in another picture, where they lie `offset` farther on."""
        low, high = np.maximum(-offset, 0), np.minimum(other_size - offset, self.size)
        margin = self.diameters[:, None] / 2
        inside: Array = ((self.centres >= low + margin) & (self.centres <= high - margin)).all(axis=1)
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
    new, old = new[~np.isin(np.arange(len(new)), in_new)], old[~np.isin(np.arange(len(old)), in_old)]
    best, offset = math.log(4 * float(old.size.prod()) / (math.pi * tolerance**2)) + SURE, None
    for candidate in _likely_offsets(new, old, tolerance):
        if (odds := _log_odds(new, old, candidate, tolerance)) > best:
            best, offset = odds, candidate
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
        bins = ((across + span[0]) / side + stagger).astype(int) * rows + ((down + span[1]) / side + stagger).astype(
            int
        )
        votes = np.bincount(bins)
        chosen = np.flatnonzero(votes > 1)
        # Small offsets get more votes by chance, as more of the pictures overlap.
        places = (np.column_stack(np.divmod(chosen, rows)) + 0.5 - stagger) * side - span
        chance = len(bins) * side**2 * np.prod(np.maximum(1 - np.abs(places) / span, 0) / span, axis=1)
        for each in chosen[np.argsort((chance - votes[chosen]) / np.sqrt(chance + 0.5))[:CANDIDATES]]:
            voters = np.flatnonzero(bins == each)
            likely.append(np.median([across[voters], down[voters]], axis=1))
    return likely


def _log_odds(new: Landmarks, old: Landmarks, offset: Array, tolerance: float) -> float:
    """For the pictures sharing a part at that offset, against their objects lying as they do by chance."""
    in_new, in_old = _pairs(new.centres + offset, old.centres, tolerance)
    should_new, should_old = new.within(old.size, offset), old.within(new.size, -offset)
    # The density where they overlap, if higher: cells may crowd into one part of the picture.
    shared_area = max(float(np.prod(np.maximum(old.size - np.abs(offset), 0))), 0.1 * float(old.size.prod()))
    density = max(len(old) / float(old.size.prod()), should_old.sum() / shared_area)
    by_chance = min(density * math.pi * tolerance**2, 0.5)
    should_new[in_new] = should_old[in_old] = False
    found = float(np.minimum(new.weights[in_new], old.weights[in_old]).sum())
    missed = float(new.weights[should_new].sum() + old.weights[should_old].sum()) / 2
    return found * math.log(FOUND_AGAIN / by_chance) + missed * math.log((1 - FOUND_AGAIN) / (1 - by_chance))


def _pairs(one: Array, other: Array, tolerance: float) -> tuple[Array, Array]:
    """The indices of the points of `one` that have a point of `other` near, and of the nearest such point.

    A sweep along x: SciPy's KDTree would cost the daemon 25 MB to import.
    """
    by_x = np.argsort(other[:, 0])
    first, end = (np.searchsorted(other[by_x, 0], one[:, 0] + reach) for reach in (-tolerance, tolerance))
    counts = end - first
    in_one = np.repeat(np.arange(len(one)), counts)
    in_other = by_x[np.arange(len(in_one)) + np.repeat(end - np.cumsum(counts), counts)]
    distances = np.hypot(*(one[in_one] - other[in_other]).T)
    near = np.flatnonzero(distances < tolerance)
    near = near[np.argsort(distances[near])]
    found, nearest = np.unique(in_one[near], return_index=True)
    return found, in_other[near[nearest]]
