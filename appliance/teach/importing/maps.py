"""Class maps and centre maps. The tiles' maps are joined first, so objects know of no seam."""

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from appliance.assays.detected import Detected
from appliance.imaging.frame import Array
from appliance.teach.importing.description import BACKGROUND, BORDER, Description, MisfitError
from appliance.teach.importing.reader import (
    Shape,
    Window,
    check_chances,
    check_channels,
    check_count,
    labels_of,
    outlined,
    owned_map,
)

USUAL_THRESHOLD = 0.5
_LEAST_AREA = 5  # in the map's pixels
_WIDEST_BORDER = 3
_NECK = 0.2  # by which a neck is narrower than its clump, at least
_CONVEX = 0.97


class _Joined:
    """Of each cell: the chance of an object, and its likeliest class."""

    def __init__(self, description: Description, shape: Shape) -> None:
        self._description, self._shape = description, shape
        self._threshold = description.threshold or USUAL_THRESHOLD
        self._meanings = np.array(description.meanings)
        self._objects = np.flatnonzero(~np.isin(self._meanings, (BACKGROUND, BORDER)))
        self._grid = (0, 0)

    def _owned(self, outputs: list[Array], window: Window) -> tuple[Array, tuple[slice, slice]]:
        planes, grid, place = owned_map(self._description, outputs, 0, window)
        if self._grid == (0, 0):
            self._grid, cells = grid, (-(-self._shape[0] // grid[0]), -(-self._shape[1] // grid[1]))
            self._chances, self._classes = np.zeros(cells, np.float32), np.zeros(cells, np.uint16)
            self._is_border = np.zeros(cells, bool)
        if grid != self._grid:
            raise MisfitError("output", "the output's size does not follow the input's")
        return planes, place

    def _to_frame(self, frame: Shape) -> Array:
        """The frame's pixels for one cell, across and down."""
        scale: Array = (np.array(frame) / self._shape * self._grid)[::-1]
        return scale


class ClassMap(_Joined):
    def take(self, outputs: list[Array], window: Window) -> None:
        planes, place = self._owned(outputs, window)
        count = len(self._meanings)
        if planes.dtype.kind in "iu" and len(planes) == 1 < count:  # the classes' numbers
            if not 0 <= planes.min() <= planes.max() < count:
                raise MisfitError("labels", f"expected classes from 0 to {count - 1}, found up to {planes.max()}")
            planes = planes == np.arange(count)[:, None, None]
        check_channels(self._description, len(planes), outputs[0].shape)
        check_chances(planes := planes.astype(np.float32), "activation", "set activation to sigmoid or softmax")
        objects, border = planes[self._objects], planes[self._meanings == BORDER].max(axis=0, initial=0)
        likeliest, is_ground = objects.max(axis=0), self._meanings == BACKGROUND
        self._chances[place] = 1 - planes[is_ground].sum(axis=0) if is_ground.any() else likeliest
        self._classes[place] = self._objects[objects.argmax(axis=0)]
        self._is_border[place] = border > (likeliest if is_ground.any() else USUAL_THRESHOLD)

    def detected(self, frame: Shape) -> Detected:
        inside = self._chances > self._threshold
        ids = _without_specks(ndimage.label(inside & ~self._is_border)[0])
        check_count(int(ids.max()))
        for _ in range(_WIDEST_BORDER if BORDER in self._meanings else 0):
            ids = _grown(ids) * inside
        if self._description.split or (self._description.split is None and BORDER not in self._meanings):
            _split_clumps(ids)
        at, count, kinds = ids > 0, int(ids.max()), len(self._meanings)
        owners = ids[at].astype(np.int64) - 1
        scores = np.bincount(owners, self._chances[at], count) / np.maximum(np.bincount(owners, minlength=count), 1)
        votes = np.bincount(owners * kinds + self._classes[at], ~self._is_border[at], count * kinds)
        classes = votes.reshape(count, kinds).argmax(axis=1)
        return outlined(self._description, self._enlarged(ids, frame), scores.clip(0, 1), classes)

    def _enlarged(self, ids: Array, frame: Shape) -> Array:
        """Outlines fall between the map's cells, where the chance crosses the threshold."""
        across, down = self._to_frame(frame)
        if (across, down) == (1, 1):
            return ids
        rows, columns = ((np.arange(length) + 0.5) / scale for length, scale in zip(frame, (down, across), strict=True))
        is_dropped = (ids == 0) & (self._chances > self._threshold)
        matrix = np.array([[1 / across, 0, 0.5 / across - 0.5], [0, 1 / down, 0.5 / down - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        chances = np.where(is_dropped, 0, self._chances)
        fine = cv2.warpAffine(chances, matrix, frame[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        enlarged: Array = _grown(ids)[np.ix_(rows.astype(int), columns.astype(int))] * (fine > self._threshold)
        return enlarged


class CentreMap(_Joined):
    def take(self, outputs: list[Array], window: Window) -> None:
        planes, place = self._owned(outputs, window)
        check_channels(self._description, len(planes), outputs[0].shape)
        objects = planes[self._objects]
        self._chances[place], self._classes[place] = objects.max(axis=0), self._objects[objects.argmax(axis=0)]

    def detected(self, frame: Shape) -> Detected:
        """A flat peak counts once, at its middle. Of peaks within a radius of each other, the highest counts."""
        chances, diameter = self._chances, self._description.diameter_px or 0
        peaks, count = _peaks(chances, self._threshold)
        check_count(count // 10)  # an object may have several peaks
        rows, columns = np.nonzero(peaks)
        owners = peaks[rows, columns] - 1
        _, first, areas = np.unique(owners, return_index=True, return_counts=True)
        cells = np.c_[np.bincount(owners, columns, count), np.bincount(owners, rows, count)] / areas[:, None]
        scores, classes = chances[rows[first], columns[first]], self._classes[rows[first], columns[first]]
        places, is_kept = (cells + 0.5) * self._grid[::-1], np.ones(count, bool)
        tree = KDTree(places)
        for peak in np.argsort(-scores, kind="stable"):
            if is_kept[peak]:
                is_kept[tree.query_ball_point(places[peak], diameter / 2)] = False
                is_kept[peak] = True
        check_count(int(is_kept.sum()))
        scale = (np.array(frame) / self._shape)[::-1]
        boxes = np.c_[(places[is_kept] - diameter / 2) * scale, np.tile(diameter * scale, (is_kept.sum(), 1))]
        return Detected(boxes, scores[is_kept].clip(0, 1), None, labels_of(self._description, classes[is_kept]))


def _peaks(heights: Array, above: float) -> tuple[Array, int]:
    """Numbered, and how many."""
    is_peak = local_maxima(heights) & (heights > above)  # type: ignore[no-untyped-call]
    numbers, count = ndimage.label(is_peak, np.ones((3, 3)))
    return numbers, count


def _grown(ids: Array) -> Array:
    return np.where(ids > 0, ids, ndimage.grey_dilation(ids, (3, 3)))


def _without_specks(ids: Array) -> Array:
    is_kept = np.bincount(ids.ravel()) >= _LEAST_AREA
    is_kept[0] = False
    kept: Array = (np.cumsum(is_kept) * is_kept).astype(np.int32)[ids]
    return kept


def _split_clumps(ids: Array) -> None:
    """Objects that touch are parted at their necks."""
    count = int(ids.max())
    for number, window in enumerate(ndimage.find_objects(ids), 1):
        mask = ids[window] == number
        outline = max(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
        if cv2.contourArea(outline) >= _CONVEX * cv2.contourArea(cv2.convexHull(outline)):
            continue
        filled = np.pad(ndimage.binary_fill_holes(mask), 1)
        depths = cv2.distanceTransform(filled.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        lowered = depths - max(1.0, _NECK * float(depths.max()))
        levelled = reconstruction(lowered, depths)  # type: ignore[no-untyped-call]
        seeds, parts = _peaks(levelled, 0)
        if parts > 1:
            pieces = watershed(-depths, seeds, mask=filled)[1:-1, 1:-1]  # type: ignore[no-untyped-call]
            moved = mask & (pieces > 1)
            ids[window][moved] = count + pieces[moved] - 1
            count += parts - 1
