"""From a network's maps to each object's pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.binary import within_largest_outline
from appliance.vision.maps import CORE, INSIDE, SIZE, relative_size
from appliance.vision.outlines import Outlines

_HALF = 127
_BETWEEN = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


@dataclass(frozen=True)
class Blobs:
    """Objects in the maps. `at` indexes the flattened maps, and `owners` numbers those pixels' objects from 0."""

    maps: Array
    at: Array
    owners: Array
    areas: Array
    scores: Array

    def mean(self, index: int) -> Array:
        """Each object's mean level in a map."""
        sums: Array = np.bincount(self.owners, self.maps[index].ravel()[self.at], len(self.areas))
        return sums / np.maximum(self.areas, 1)

    @property
    def sizes(self) -> Array:
        return relative_size(self.mean(SIZE))

    def only(self, kept: Array) -> "Blobs":
        pixels = kept[self.owners]
        owners = (np.cumsum(kept) - 1)[self.owners[pixels]]
        return Blobs(self.maps, self.at[pixels], owners, self.areas[kept], self.scores[kept])


def find_blobs(maps: Array) -> Blobs:
    """Each pixel that is inside goes to the nearest core of its own clump. A score is that core's peak."""
    inside = maps[INSIDE] > _HALF
    at = np.flatnonzero(inside)
    count, clump_map = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)
    clumps, cores = np.asarray(clump_map, np.int32).ravel()[at], maps[CORE].ravel()[at]
    # A clump whose core is unsure still gets one, and a low score.
    is_seed = cores >= np.minimum(0.7 * _peaks(clumps, cores, count), _HALF)[clumps]
    seeds = np.zeros(inside.shape, np.uint8)
    seeds.ravel()[at[is_seed]] = 1
    seed_count, seed_map = cv2.connectedComponents(seeds)
    numbers = seed_map.ravel()[at]
    owners = _peaks(clumps, numbers, count)[clumps]
    # Most clumps have one core. Only the others need distances, which are dear.
    shared = np.isin(clumps, clumps[is_seed & (numbers != owners)], kind="table")
    if shared.any():
        owners[shared] = _nearest(at[shared], clumps[shared], numbers[shared], inside.shape[1])
    owners, count = owners - 1, seed_count - 1
    at_home = _peaks(owners[is_seed], clumps[is_seed], count)[owners] == clumps
    at, owners, cores = at[at_home], owners[at_home], cores[at_home]
    return Blobs(maps, at, owners, np.bincount(owners, minlength=count), _peaks(owners, cores, count) / 255)


def enlarged(blobs: Blobs, width: int, height: int) -> tuple[Outlines, Array]:
    """The outlines in a picture of that size, placed between the maps' pixels, and which blobs have one."""
    inside = blobs.maps[INSIDE]
    numbers = np.where(inside > _HALF, np.int32(-1), np.int32(0))
    numbers.ravel()[blobs.at] = blobs.owners + 1
    count, step = len(blobs.areas), np.array([width, height]) / inside.shape[::-1]
    starts, stops = _bounds(blobs.owners, np.divmod(blobs.at, inside.shape[1])[::-1], count)
    starts, stops = np.maximum(starts - 1, 0), np.minimum(stops + 1, inside.shape[::-1])
    corners, ends = np.floor(starts * step).astype(int), np.minimum(np.ceil(stops * step).astype(int), (width, height))
    matrices = np.tile(np.c_[np.diag(1 / step), (0, 0)], (count, 1, 1))
    matrices[:, :, 2] = (corners + 0.5) / step - 0.5 - starts
    fringes = np.where(numbers == 0, inside, np.uint8(0))

    ids, boxes, kept = np.zeros((height, width), np.int32), [], np.zeros(count, bool)
    for index, (left, top, right, bottom, x, y, x_end, y_end) in enumerate(
        np.c_[starts, stops, corners, ends].tolist()
    ):
        window, place = (slice(top, bottom), slice(left, right)), ids[y:y_end, x:x_end]
        own = np.where(numbers[window] == index + 1, inside[window], fringes[window])
        fine = cv2.warpAffine(own, matrices[index], (x_end - x, y_end - y), None, _BETWEEN, cv2.BORDER_REPLICATE)
        mask = within_largest_outline((fine > _HALF).view(np.uint8)) > place
        across, down, box_width, box_height = cv2.boundingRect(mask.view(np.uint8))
        if box_width:
            boxes.append((x + across, y + down, box_width, box_height))
            place[mask], kept[index] = len(boxes), True
    return Outlines(ids, np.array(boxes, int).reshape(-1, 4), blobs.scores[kept]), kept


def _nearest(at: Array, clumps: Array, cores: Array, width: int) -> Array:
    """For each of these pixels, the nearest of its clump's `cores`, which are 0 elsewhere."""
    rows, columns = np.divmod(at, width)
    order, nearest = np.argsort(clumps, kind="stable"), np.empty_like(cores)
    for own in np.split(order, np.flatnonzero(np.diff(clumps[order])) + 1):
        down, across, own_cores = rows[own] - rows[own[0]], columns[own] - columns[own].min(), cores[own]
        not_cores = np.ones((down[-1] + 1, across.max() + 1), np.uint8)
        not_cores[down, across] = own_cores == 0
        regions = cv2.distanceTransformWithLabels(not_cores, cv2.DIST_L2, 5)[1][down, across]
        nearest[own] = _peaks(regions, own_cores, int(regions.max()) + 1)[regions]
    return nearest


def _bounds(groups: Array, places: tuple[Array, ...], count: int) -> tuple[Array, Array]:
    """Each group's first place on each axis, and the one after its last."""
    starts = np.stack([-_peaks(groups, -each, count, -(2**30)) for each in places], axis=1)
    return starts, np.stack([_peaks(groups, each, count) for each in places], axis=1) + 1


def _peaks(groups: Array, values: Array, count: int, lowest: int = 0) -> Array:
    peaks = np.full(count, lowest, values.dtype)
    np.maximum.at(peaks, groups, values)
    return peaks
