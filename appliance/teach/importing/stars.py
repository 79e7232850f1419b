"""StarDist: for each cell of a grid, a chance and the distances to the outline along evenly turned rays."""

import time

import numpy as np
from scipy.spatial import KDTree
from skimage.draw import polygon

from appliance.assays.detected import Detected
from appliance.imaging.frame import Array
from appliance.teach.importing.description import BACKGROUND, Description, MisfitError, shape_in_words
from appliance.teach.importing.reader import (
    CrowdedError,
    Shape,
    Window,
    check_chances,
    check_channels,
    check_count,
    outlined,
    owned_map,
)

USUAL_THRESHOLD, USUAL_OVERLAP = 0.5, 0.4
_FEWEST_RAYS, _MOST_RAYS = 4, 512
_RIM = 2  # cells at the picture's edge, in which StarDist starts no object
_MOST_DISTANCES = 64_000_000
_RINGS = np.sqrt((np.arange(6, dtype=np.float32) + 0.5) / 6)  # of equal areas
_AT_ONCE = 4096
_MOST_SECONDS = 60
_EVERYWHERE = "the network sees objects nearly everywhere; it does not suit this picture"


class Stars:
    def __init__(self, description: Description, shape: Shape) -> None:
        self._description, self._shape = description, shape
        self._taken: list[tuple[Array, Array, Array, Array]] = []

    def take(self, outputs: list[Array], window: Window) -> None:
        chances, distances, classes, grid, (rows, columns) = self._parts(outputs, window)
        cells = np.argwhere(chances > (self._description.threshold or USUAL_THRESHOLD))
        places = cells + np.array([rows.start, columns.start])
        is_inner = ((places >= _RIM) & (places < np.ceil(np.divide(self._shape, grid)) - _RIM)).all(axis=1)
        down, across = cells[is_inner].T
        rays = distances[:, down, across].T.astype(np.float32).clip(1e-3, max(self._shape))
        self._taken.append((places[is_inner] * grid, chances[down, across], rays, classes[down, across]))
        if sum(each[2].size for each in self._taken) > _MOST_DISTANCES:
            raise CrowdedError(_EVERYWHERE)

    def detected(self, frame: Shape) -> Detected:
        places, chances, rays, classes = map(np.concatenate, zip(*self._taken, strict=True))
        order = np.lexsort((places[:, 1], places[:, 0], -chances))
        kept = order[_survivors(places[order], rays[order], self._description.overlap or USUAL_OVERLAP)]
        kept = kept[np.array(self._description.meanings)[classes[kept]] != BACKGROUND]
        numbers = np.argsort(np.lexsort(places[kept].T[::-1])) + 1  # from the top down
        corners = places[kept, None] + rays[kept, :, None] * _directions(rays.shape[1])
        corners = (corners + 0.5) * np.divide(frame, self._shape) - 0.5
        ids = np.zeros(frame, np.int32)
        for number, outline in zip(numbers[::-1], corners[::-1], strict=True):  # the surest lies on top
            ids[polygon(outline[:, 0], outline[:, 1], frame)] = number  # type: ignore[no-untyped-call]
        kept = kept[np.argsort(numbers)]
        return outlined(self._description, ids, chances[kept].astype(float), classes[kept])

    def _parts(self, outputs: list[Array], window: Window) -> tuple[Array, Array, Array, Shape, tuple[slice, slice]]:
        """One output holds the chance and then the distances. Or they are two, and a third may hold classes."""
        maps = [owned_map(self._description, outputs, place, window) for place in range(min(len(outputs), 3))]
        planes, grid, place = maps[0]
        parts = [planes[:1], planes[1:]] if len(maps) == 1 else [each[0] for each in maps]
        parts[:2] = sorted(parts[:2], key=len)
        if (
            len(parts[0]) != 1
            or not _FEWEST_RAYS <= len(parts[1]) <= _MOST_RAYS
            or {each[1] for each in maps} != {grid}
        ):
            found = " and ".join(shape_in_words(each.shape) for each in outputs[:4])
            raise MisfitError(
                "output",
                f"expected 1 channel of probability and {_FEWEST_RAYS} or more of distances, "
                f"in one output or in two of one size, found {found}",
            )
        check_chances(parts[0], "output", "StarDist's probability comes first, after its sigmoid")
        classes = np.zeros(parts[0].shape[1:], int)
        if len(parts) == 3 and len(self._description.meanings) > 1:
            check_channels(self._description, len(parts[2]), outputs[2].shape)
            classes = parts[2].argmax(axis=0)
        elif len(self._description.meanings) > 1:
            raise MisfitError("labels", f"expected a third output with the classes, found {len(outputs)} outputs")
        return parts[0][0], parts[1], classes, grid, place


def _directions(count: int) -> Array:
    """Down and across. The first ray points right, and the next ones turn downwards."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.stack([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


def _survivors(places: Array, rays: Array, most_overlap: float) -> list[int]:
    """Of polygons in falling order of chance, those that share no more than that of the smaller with a surer one."""
    places, turn = places.astype(np.float32), 2 * np.pi / rays.shape[1]
    directions, reach = _directions(rays.shape[1]), rays.max(axis=1)
    areas = (rays * np.roll(rays, -1, axis=1)).sum(axis=1) * np.sin(turn) / 2
    tree, is_open, kept, farthest = KDTree(places), np.ones(len(places), bool), [], reach.max(initial=0)

    def shares_within(inner: Array, outer: Array) -> Array:
        """By points spread over each inner polygon. One of the two holds a single row."""
        spokes = rays[inner, :, None] * directions
        points = (places[inner] - places[outer])[:, None, None] + spokes[:, :, None] * _RINGS[:, None]
        angles = np.arctan2(points[..., 0], points[..., 1]) / turn
        sector, rows = np.floor(angles).astype(int), outer[:, None, None]
        before, after = rays[rows, sector % len(directions)], rays[rows, (sector + 1) % len(directions)]
        past = (angles - sector) * turn
        rim = before * after * np.sin(turn) / (before * np.sin(past) + after * np.sin(turn - past))
        weights = rays[inner] ** 2
        inside = (np.hypot(points[..., 0], points[..., 1]) <= rim).mean(axis=2)
        shares: Array = (inside * weights).sum(axis=1) / weights.sum(axis=1)
        return shares

    deadline = time.thread_time() + _MOST_SECONDS
    for index in range(len(places)):
        if not is_open[index]:
            continue
        kept.append(index)
        check_count(len(kept))
        if time.thread_time() > deadline:
            raise CrowdedError(_EVERYWHERE)
        is_open[index], own = False, np.array([index])
        near = np.array(tree.query_ball_point(places[index], reach[index] + farthest), int)
        near = near[is_open[near]]
        near = near[np.hypot(*(places[near] - places[index]).T) < reach[near] + reach[index]]
        for start in range(0, len(near), _AT_ONCE):
            batch = near[start : start + _AT_ONCE]
            smaller, larger = batch[areas[batch] <= areas[index]], batch[areas[batch] > areas[index]]
            is_open[smaller] = shares_within(smaller, own) <= most_overlap
            is_open[larger] = shares_within(own, larger) <= most_overlap
    return kept
