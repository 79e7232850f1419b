"""Objects as marks: peaks in a finder's maps, each with a box, at whatever scale the picture has."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import cv2
import numpy as np

from appliance.assays.trunk import Sight
from appliance.imaging.frame import Array
from appliance.vision.clumps import LEAST_SCORE_IN_A_CLUMP, disc_pairs, sure_company
from appliance.vision.maps import SIZE, Run, flipped, relative_size
from appliance.vision.medians import weighted_median

# CENTRE holds near the working diameter, where size tells an object from a speck. ANY_SIZE serves to find that scale.
# SIZE is as in vision/maps.py, of the root of a box's area. ASPECT is its width over its height, in the same code.
MARK_MAPS = 4
CENTRE, ANY_SIZE, ASPECT = 0, 1, 3

FAINTEST = 0.15
_SAME_OBJECT = 0.3  # centres closer than this many diameters
_CLOSE_ENOUGH, _FITTING = log(1.15), log(1.55)
_OVERSHOOT = 1.3  # sizes far from the working one are judged too near to it
_OTHER_ZOOMS = (0.36, 2.5)
_LIKELY, _SURE = 0.4, 0.7  # scores
_CONVINCING, _BETTER = 2.5, 1.1  # a merit, and a ratio of two


@dataclass(frozen=True)
class Marks:
    centres: Array
    sides: Array
    scores: Array

    def __getitem__(self, which: Array) -> "Marks":
        return Marks(self.centres[which], self.sides[which], self.scores[which])

    @property
    def sizes(self) -> Array:
        sizes: Array = np.sqrt(self.sides.prod(axis=1))
        return sizes

    @property
    def boxes(self) -> Array:
        return np.hstack([self.centres - self.sides / 2, self.sides])

    def accepted(self, least_score: float) -> "Marks":
        """With the fainter members of clumps."""
        marks = self[self.scores >= min(least_score, LEAST_SCORE_IN_A_CLUMP)]
        sure = marks.scores >= least_score
        return marks[sure | sure_company(marks.centres, marks.sizes, sure)[1]]


def marks_in(maps: Array, kind: int, working_diameter: float, scale: Array) -> Marks:
    """`scale` counts the network's pixels in one of the picture's, across and down."""
    heat = cv2.copyMakeBorder(maps[kind], 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    highest = cv2.max(cv2.dilate(heat, np.ones((3, 3), np.uint8)), (255 * FAINTEST,))
    rows, columns = np.divmod(np.flatnonzero(heat >= highest), heat.shape[1])
    down, across = np.divmod(np.arange(9), 3)
    around = heat[rows[:, None] + down - 1, columns[:, None] + across - 1] / 255
    offsets = around**2 @ np.column_stack([across, down]) / (around**2).sum(axis=1, keepdims=True) - 1
    size, aspect = (relative_size(maps[each, rows - 1, columns - 1]) for each in (SIZE, ASPECT))
    sides = working_diameter * size[:, None] * aspect[:, None] ** (0.5, -0.5)
    marks = Marks(2 * (np.column_stack([columns, rows]) - 0.5 + offsets) / scale, sides / scale, around[:, 4])
    if len(rows) < 2:
        return marks
    first, second, closer_by = disc_pairs(marks.centres, marks.sizes, _SAME_OBJECT)
    kept = np.ones(len(rows), bool)
    kept[np.where(marks.scores[first] < marks.scores[second], first, second)[closer_by > 0]] = False
    return marks[kept]


@dataclass(frozen=True)
class _Look:
    diameter: float  # that it suits, in the picture's pixels
    maps: Array
    marks: Marks
    of_any_size: Marks

    @property
    def merit(self) -> float:
        """How many marks are sure and of the size that it suits, if most are. Magnified dirt gives a few among many."""
        likely = self.marks[self.marks.scores > _LIKELY]
        sure = np.count_nonzero((np.abs(np.log(likely.sizes / self.diameter)) < _FITTING) & (likely.scores > _SURE))
        share = sure / max(len(likely.scores), 1)
        return float(sure * share**2) if share > 1 / 3 else 0


@dataclass(frozen=True)
class Marker:
    """With `looks_twice`, the marks are those of the mean of two looks, one of them upside down."""

    sight: Sight
    network: Run
    working_diameter: float
    looks_twice: bool

    def marks(self, likely_px: float) -> Marks:
        """The size that was taught is given up only for one that is convincing, and clearly better."""
        home, *others = self._towards_their_size(likely_px)
        for zoom in _OTHER_ZOOMS:
            if max(each.merit for each in (home, *others)) < _CONVINCING:
                others += self._towards_their_size(likely_px / zoom)
        best = max(others, key=lambda each: each.merit, default=home)
        look = best if best.merit >= max(_CONVINCING, _BETTER * home.merit) else home
        if not self.looks_twice:
            return look.marks
        again = self.sight.maps(flipped(self.network, (2, 3)), self.working_diameter / look.diameter)
        return self._marks_in(((look.maps + again.astype(np.uint16)) // 2).astype(np.uint8), CENTRE)

    def _towards_their_size(self, diameter: float) -> Iterator[_Look]:
        """A look that suits this diameter, and up to two more, each for the size that the one before shows."""
        for _ in range(3):
            yield (look := self._look(diameter))
            seen = look.of_any_size[look.of_any_size.scores > _LIKELY]
            if len(seen.scores) < _CONVINCING:
                return
            ratio = weighted_median(seen.sizes, seen.scores**4) / diameter
            if abs(log(ratio)) < _CLOSE_ENOUGH:
                return
            diameter *= ratio**_OVERSHOOT

    def _look(self, diameter: float) -> _Look:
        maps = self.sight.maps(self.network, self.working_diameter / diameter)
        return _Look(diameter, maps, self._marks_in(maps, CENTRE), self._marks_in(maps, ANY_SIZE))

    def _marks_in(self, maps: Array, kind: int) -> Marks:
        scale = 2 * np.array(maps.shape[:0:-1]) / self.sight.pixels.shape[1::-1]
        return marks_in(maps, kind, self.working_diameter, scale)
