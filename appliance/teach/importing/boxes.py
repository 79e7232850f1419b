"""YOLO as Ultralytics exports it: a column for each anchor, or end to end a row for each object; perhaps with masks."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from appliance.assays.detected import Detected
from appliance.imaging.frame import Array
from appliance.teach.importing.description import BACKGROUND, Description, MisfitError, shape_in_words
from appliance.teach.importing.reader import (
    CrowdedError,
    Shape,
    Window,
    check_chances,
    check_count,
    finite,
    labels_of,
    outlined,
)

USUAL_THRESHOLD, USUAL_OVERLAP = 0.25, 0.7
_ROW = 6  # left, top, right, bottom, score, class
_LEAST_LIMIT = 100  # fewer rows than this are a list of objects, and not an export's limit
_SAME = 0.5  # the overlap of two tiles' boxes, within what both tiles see
_SLACK, _NEAR_EDGE = 8, 2  # pixels


@dataclass(frozen=True)
class _Tile:
    """`corners` and `seen` hold left, top, right and bottom in the picture. A mask is logits and their first corner."""

    seen: Array
    corners: Array
    scores: Array
    classes: Array
    is_cut: Array
    masks: list[tuple[Array, Array, Array]]  # and the pixels that one of them spans


class Boxes:
    def __init__(self, description: Description, shape: Shape) -> None:
        self._description, self._shape = description, shape
        self._threshold = description.threshold or USUAL_THRESHOLD
        self._tiles: list[_Tile] = []
        self._has_masks = False

    def take(self, outputs: list[Array], window: Window) -> None:
        rows, columns = window
        self._has_masks = len(outputs) == 2 and outputs[1].ndim == 4
        corners, scores, classes, weights = self._rows(outputs, outputs[1].shape[1] if self._has_masks else 0)
        check_count(len(scores) // 2)  # an object has several anchors
        sizes = corners[:, 2:] - corners[:, :2]
        if len(corners) and np.abs(corners).max() <= 1.5:
            raise MisfitError("output", "expected boxes in the input's pixels, found them in shares of it")
        overlap = self._description.overlap or USUAL_OVERLAP
        # Across classes too: a cell that may be live or dead is still one cell.
        kept = np.array(cv2.dnn.NMSBoxes(np.c_[corners[:, :2], sizes].tolist(), scores.tolist(), 0, overlap), int)
        seen, whole = np.array([columns.start, rows.start, columns.stop, rows.stop]), np.array(self._shape[::-1])
        low, high = np.maximum(seen[:2], 0), np.minimum(seen[2:], whole)
        placed = np.clip(corners[kept] + np.tile(seen[:2], 2), np.tile(low, 2), np.tile(high, 2))
        middles, own = (placed[:, :2] + placed[:, 2:]) / 2, (columns.own, rows.own)
        is_kept = (placed[:, 2:] > placed[:, :2]).all(axis=1)
        is_kept &= np.array(self._description.meanings)[classes[kept]] != BACKGROUND
        for axis, owned in enumerate(own):
            is_kept &= (middles[:, axis] >= owned.start - _SLACK) & (middles[:, axis] < owned.stop + _SLACK)
        kept, placed = kept[is_kept], placed[is_kept]
        is_cut = ((placed[:, :2] < low + _NEAR_EDGE) & (low > 0)) | (
            (placed[:, 2:] > high - _NEAR_EDGE) & (high < whole)
        )
        masks = [
            _mask(outputs[1][0], *each, seen) for each in zip(weights[kept], placed, strict=True) if self._has_masks
        ]
        self._tiles.append(_Tile(seen, placed, scores[kept], classes[kept], is_cut.any(axis=1), masks))
        check_count(sum(len(each.scores) for each in self._tiles))

    def detected(self, frame: Shape) -> Detected:
        """An object that two tiles saw counts once. One too large for any tile is joined from its pieces."""
        corners, scores, classes, is_cut = (
            np.concatenate([getattr(each, name) for each in self._tiles])
            for name in ("corners", "scores", "classes", "is_cut")
        )
        groups: dict[int, list[int]] = {}
        objects = self._objects(len(scores))
        for index in np.lexsort((-scores, is_cut)).tolist():
            group = groups.setdefault(objects[index], [])
            if not group or is_cut[group[0]]:
                group.append(index)
        pieces = sorted(groups.values(), key=lambda each: corners[each[0], 1::-1].tolist())
        best, scale = np.array([each[0] for each in pieces], int), np.divide(frame, self._shape)[::-1]
        if self._has_masks:
            masks, ids = [mask for each in self._tiles for mask in each.masks], np.zeros(frame, np.int32)
            for row in np.argsort(scores[best], kind="stable"):
                for index in pieces[row]:
                    _paint(ids, row + 1, masks[index], corners[index], scale)
            return outlined(self._description, ids, scores[best], classes[best])
        joined = [(*corners[each, :2].min(axis=0), *corners[each, 2:].max(axis=0)) for each in pieces]
        boxes = np.array(joined).reshape(-1, 4) * np.tile(scale, 2)
        boxes[:, 2:] -= boxes[:, :2]
        return Detected(boxes, scores[best], None, labels_of(self._description, classes[best]))

    def _rows(self, outputs: list[Array], extra: int) -> tuple[Array, Array, Array, Array]:
        """Corners, scores, classes and mask weights of those above the threshold."""
        table, count = finite(outputs[0]).astype(float), len(self._description.meanings)
        shape = (
            table.shape if table.ndim == 3 and len(table) == 1 and len(outputs) == 1 + self._has_masks else (0, 0, 0)
        )
        if shape[2] == _ROW + extra and (table[0, :, 5] % 1 == 0).all():
            rows = table[0, table[0, :, 4] > self._threshold]
            check_chances(table[0, :, 4], "output", "the fifth number of a row is its score")
            if not 0 <= table[0, :, 5].min(initial=0) <= (highest := table[0, :, 5].max(initial=0)) < count:
                raise MisfitError("labels", f"expected classes from 0 to {count - 1}, one a label, found {highest:g}")
            if len(rows) == shape[1] >= _LEAST_LIMIT:
                raise CrowdedError(
                    f"the network gives up to {len(rows)} objects at a time, and there are more; "
                    "export it with a larger max_det"
                )
            return rows[:, :4], rows[:, 4], rows[:, 5].astype(int), rows[:, _ROW:]
        if shape[1] != 4 + count + extra:
            found = " and ".join(shape_in_words(each.shape) for each in outputs[:4])
            raise MisfitError(
                "labels" if 4 + extra < shape[1] < shape[2] else "output",
                f"expected an output of [1, {4 + count + extra}, anchors] for {count} label{'s' * (count > 1)}, "
                f"or end to end [1, objects, {_ROW + extra}], found {found}",
            )
        chances = table[0, 4 : 4 + count]
        check_chances(chances, "output", "the classes' scores follow the four numbers of the box")
        rows = table[0].T[chances.max(axis=0) > self._threshold]
        corners, chances = np.c_[rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2], rows[:, 4 : 4 + count]
        return corners, chances.max(axis=1), chances.argmax(axis=1), rows[:, 4 + count :]

    def _objects(self, count: int) -> list[int]:
        """A number for each box, which those of one object share."""
        starts, pairs = np.cumsum([0, *(len(each.scores) for each in self._tiles)]), [np.zeros((2, 0), int)]
        filled = [(start, each) for start, each in zip(starts, self._tiles, strict=False) if len(each.scores)]
        for (start, one), (other_start, other) in combinations(filled, 2):
            low, high = np.maximum(one.seen[:2], other.seen[:2]), np.minimum(one.seen[2:], other.seen[2:])
            if (high > low).all():
                ours, theirs = (np.clip(each.corners, np.tile(low, 2), np.tile(high, 2)) for each in (one, other))
                pairs.append(_matches(ours, theirs) + np.array([[start], [other_start]]))
        first, second = np.concatenate(pairs, axis=1)
        links = coo_array((np.ones(len(first)), (first, second)), (count, count))
        numbers: list[int] = connected_components(links, directed=False)[1].tolist() if count else []
        return numbers


def _area(corners: Array) -> Array:
    area: Array = np.maximum(corners[..., 2:] - corners[..., :2], 0).prod(axis=-1)
    return area


def _matches(ours: Array, theirs: Array) -> Array:
    """Two rows of indices: the boxes that are each other's best."""
    rows, columns = np.flatnonzero(_area(ours)), np.flatnonzero(_area(theirs))
    if not (len(rows) and len(columns)):
        return np.zeros((2, 0), int)
    one, other = ours[rows, None], theirs[None, columns]
    shared = _area(np.dstack([np.maximum(one, other)[..., :2], np.minimum(one, other)[..., 2:]]))
    overlaps = shared / (_area(one) + _area(other) - shared)
    best = overlaps.argmax(axis=1)
    is_match = (overlaps.argmax(axis=0)[best] == np.arange(len(rows))) & (overlaps.max(axis=1) > _SAME)
    return np.array([rows[is_match], columns[best[is_match]]])


def _mask(prototypes: Array, weights: Array, corners: Array, seen: Array) -> tuple[Array, Array, Array]:
    cells = np.array(prototypes.shape[:0:-1])
    span = (seen[2:] - seen[:2]) / cells
    left, top = first = np.maximum((corners[:2] - seen[:2]) // span - 1, 0).astype(int)
    right, bottom = ((corners[2:] - seen[:2]) // span + 2).astype(int)
    logits = np.tensordot(weights, finite(prototypes[:, top:bottom, left:right]), 1).astype(np.float32)
    return logits, seen[:2] + first * span, span


def _paint(ids: Array, number: int, mask: tuple[Array, Array, Array], corners: Array, scale: Array) -> None:
    logits, origin, span = mask
    left, top, right, bottom = np.rint(corners * np.tile(scale, 2)).astype(int).tolist()
    if right > left and bottom > top:
        shift = ((np.array([left, top]) + 0.5) / scale - origin) / span - 0.5
        matrix, flags = np.c_[np.diag(1 / (scale * span)), shift], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        fine = cv2.warpAffine(
            logits, matrix, (right - left, bottom - top), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        ids[top:bottom, left:right][fine > 0] = number
