"""Runs the network at one scale and reads objects off its maps."""

from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.clumps import disc_pairs
from appliance.vision.flatten import BACKGROUND, CONTRAST
from appliance.vision.maps import fitted, relative_size
from appliance.vision.network import Network
from appliance.vision.tiling import tiles

WORKING_DIAMETER = 11.0  # pixels across a typical cell, as the network likes it best
STRIDE = 2  # input pixels to a map's pixel
# The maps are uint8, each the sigmoid of its logit or logarithm. CELL and DEBRIS hold at the working diameter alone,
# where size tells a cell from a speck. ANY_CELL marks cells from 3 to 36 pixels across, and serves to find that scale.
MAPS = 5
CELL, DEBRIS, ANY_CELL, LOG_DIAMETER, DEAD = range(MAPS)

_PADDING = 8  # the network was taught that a picture's edge is followed by blank background
_TILE, _TILE_OVERLAP = 864, 48
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_TIE_BREAKER = np.pad([[120.0]], 1, constant_values=1)  # or each level step of a slope would pass for a peak
_DOWN, _ACROSS = np.mgrid[-1:2, -1:2].reshape(2, 9)
_LOGITS = np.log(relative_size(np.arange(256, dtype=np.float32)))
_SAME_OBJECT = 0.5  # centres closer than this many diameters


@dataclass(frozen=True)
class Spots:
    """Objects as columns. `dead` is the probability that a cell has taken up the dye."""

    centres: Array
    diameters: Array
    scores: Array
    dead: Array
    kinds: Array

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def is_debris(self) -> Array:
        return np.equal(self.kinds, DEBRIS)

    def __getitem__(self, which: Array) -> "Spots":
        return Spots(*(column[which] for column in vars(self).values()))

    def __add__(self, other: "Spots") -> "Spots":
        return Spots(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def scaled(self, x: float, y: float) -> "Spots":
        return Spots(self.centres * (x, y), self.diameters * (x + y) / 2, self.scores, self.dead, self.kinds)


def find_spots(flat: Array, network: Network, least_score: float) -> Spots:
    """The peaks of all three centre maps of a flattened picture, in its own pixels."""
    height, width = flat.shape[:2]
    bottom, right = (_PADDING + -(side + 2 * _PADDING) % 16 for side in (height, width))
    padded = cv2.copyMakeBorder(flat, _PADDING, bottom, _PADDING, right, cv2.BORDER_CONSTANT, value=(BACKGROUND,) * 3)
    prepare, found = fitted(CONTRAST, network), []
    for tile in tiles(padded.shape[0], padded.shape[1], _TILE, _TILE_OVERLAP):
        maps = network(prepare(padded[tile.rows, tile.columns])[None])[0][0]
        peaks = _peaks(maps, least_score)
        peaks[:, :2] += (tile.columns.start, tile.rows.start)
        found.append(peaks[tile.owns(peaks[:, 0], peaks[:, 1])])
    table = np.concatenate(found)
    centres = np.clip(table[:, :2] - _PADDING, 0.25, (width - 0.25, height - 0.25))
    return Spots(centres, table[:, 2], table[:, 3], table[:, 4], table[:, 5])


def without_doubles(spots: Spots) -> Spots:
    """Of two marks on one object keep the cell, and of two cells the surer."""
    if len(spots) < 2:
        return spots
    first, second, closer_by = disc_pairs(spots.centres, spots.diameters, _SAME_OBJECT)
    same = closer_by > 0
    rank = spots.scores - spots.is_debris
    keep = np.ones(len(spots), bool)
    keep[np.where(rank[first] < rank[second], first, second)[same]] = False
    return spots[keep]


def _peaks(maps: Array, least_score: float) -> Array:
    """Rows of x, y, diameter, score, dead, kind."""
    _, height, width = maps.shape
    centres = maps[: ANY_CELL + 1].reshape(-1, width)
    heights = cv2.filter2D(centres, cv2.CV_16S, _TIE_BREAKER)
    is_peak = (heights == cv2.dilate(heights, _NEIGHBOURS)) & (centres >= ceil(255 * least_score))
    kinds, rows, columns = np.unravel_index(np.flatnonzero(is_peak), maps.shape)
    inner = (rows > 0) & (rows < height - 1) & (columns > 0) & (columns < width - 1)
    kinds, rows, columns = kinds[inner], rows[inner], columns[inner]
    around, plane = (rows * width + columns)[:, None] + (_DOWN * width + _ACROSS), height * width
    heat = maps.ravel()[around + plane * kinds[:, None]] / np.float32(255)
    weights = heat**2 / (heat**2).sum(axis=1, keepdims=True)
    log_diameter, dead = ((_LOGITS[maps[each].ravel()[around]] * weights).sum(axis=1) for each in (LOG_DIAMETER, DEAD))
    x, y = columns + 0.5 + weights @ _ACROSS, rows + 0.5 + weights @ _DOWN
    diameter, score = WORKING_DIAMETER * np.exp(log_diameter), heat[:, 4]
    return np.column_stack([STRIDE * x, STRIDE * y, diameter, score, 1 / (1 + np.exp(-dead)), kinds])
