"""The maps that a finder should give of a crop, and how much each of their pixels counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.teach.finder.marks import ANY_SIZE, ASPECT, CENTRE, MARK_MAPS
from appliance.teach.finder.scenes import Scene
from appliance.vision.maps import COMMON_MAPS, CORE, INSIDE, SIZE

_BUMP = 0.19  # a mark's sigma, in diameters
_CORE_DEPTH = 0.35  # of an object's greatest depth
_BETWEEN = 4  # the weight where two objects touch
_LEVELS_A_WEIGHT, _LEVELS_A_FOLD = 50, 32


@dataclass(frozen=True)
class Placed:
    """`matrix` takes the scene's places to the crop's."""

    scene: Scene
    matrix: Array
    side: int
    working_diameter: float
    is_far: bool
    is_upright: bool

    @cached_property
    def zoom(self) -> float:
        (a, b, _), (c, d, _) = self.matrix.tolist()
        return float(abs(a * d - b * c) ** 0.5)

    @cached_property
    def shown(self) -> Array:
        """1 within the picture."""
        corners = self.places(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.scene.pixels.shape[1::-1]) - 0.5
        blank = np.zeros((self.side, self.side), np.float32)
        return cv2.fillConvexPoly(blank, corners.round().astype(np.int32), (1,))

    def places(self, points: Array) -> Array:
        places: Array = points @ self.matrix[:, :2].T + self.matrix[:, 2]
        return places

    def warped(self, pixels: Array, grain: Array | int = 1, border: int = 0, flags: int = cv2.INTER_LINEAR) -> Array:
        """`grain` counts the scene's pixels in one of these. OpenCV puts a pixel's middle at whole numbers."""
        linear = self.matrix[:, :2] * grain
        matrix = np.column_stack([linear, self.matrix[:, 2] + linear.sum(axis=1) / 2 - 0.5])
        return cv2.warpAffine(pixels, matrix, (self.side, self.side), flags=flags, borderMode=border)


Targets = Callable[[Placed], tuple[Array, Array]]


def centre_targets(placed: Placed) -> tuple[Array, Array]:
    """The maps of marks.py. SIZE and ASPECT are logarithms, and the others chances."""
    scene, half = placed.scene, placed.side // 2
    targets, weights = np.zeros((2, MARK_MAPS, half, half), np.float32)
    weights[CENTRE], weights[ANY_SIZE] = 1, 1 if placed.is_far else 0.3
    for x, y, radius in scene.unsure:
        centre = tuple((placed.places(np.array([x, y])) // 2).astype(int).tolist())
        for kind in (CENTRE, ANY_SIZE):
            cv2.circle(weights[kind], centre, round(radius * placed.zoom / 2), (0,), cv2.FILLED)
    centres = placed.places(scene.centres)
    near = (np.abs(centres - half) < half + 4).all(axis=1)
    if not near.any():
        return targets, weights
    sides = scene.boxes[near, 2:]
    sizes = np.sqrt(sides.prod(axis=1)) * placed.zoom
    spread = np.clip(_BUMP * sizes, 1.5, 0.45 * placed.working_diameter)[:, None]
    across, down = (
        np.exp(-0.5 * ((2 * np.arange(half) + 1 - centres[near, axis, None]) / spread) ** 2) for axis in (0, 1)
    )
    bumps = down.astype(np.float32)[:, :, None] * across.astype(np.float32)[:, None, :]
    # Raised and clipped, so that the nearest pixel reaches 1 wherever the centre falls.
    targets[CENTRE] = targets[ANY_SIZE] = heat = np.minimum(1.25 * bumps.max(axis=0), 1)
    if placed.is_far:  # what is no object at one size is none at any other
        weights[CENTRE] *= heat < 0.02
    core = heat > 0.3
    owner = bumps[:, core].argmax(axis=0)
    targets[SIZE][core] = np.log(sizes / placed.working_diameter)[owner]
    weights[SIZE][core] = heat[core] * (_BUMP * placed.working_diameter / spread[owner, 0]) ** 2
    if placed.is_upright:  # a turned object's box is not known
        turned = sides @ np.abs(placed.matrix[:, :2]).T
        targets[ASPECT][core] = np.log(turned[:, 0] / turned[:, 1])[owner]
        weights[ASPECT] = weights[SIZE]
    return targets, weights


class OutlineTargets:
    """The common maps of vision/maps.py, with SIZE as a logarithm."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._planes = {id(scene): _planes(scene) for scene in scenes}

    def __call__(self, placed: Placed) -> tuple[Array, Array]:
        planes, half = self._planes[id(placed.scene)], placed.side // 2
        inside, core, weight, size = cv2.split(cv2.resize(placed.warped(planes), (half, half)).astype(np.float32))
        targets, weights = np.zeros((2, COMMON_MAPS, half, half), np.float32)
        targets[INSIDE], targets[CORE] = inside / 255, core / 255
        share = 0.4 if placed.is_far else 1
        weights[INSIDE] = share
        weights[CORE] = share * np.where(placed.shown[::2, ::2], weight / _LEVELS_A_WEIGHT, 1)
        targets[SIZE] = size / _LEVELS_A_FOLD + np.log(placed.zoom / placed.working_diameter)
        usual = placed.zoom * placed.scene.diameter / placed.working_diameter
        weights[SIZE] = ((core > 250) & (size > 0)) * np.clip(1 / usual, 0.3, 3) ** 2  # small objects have few pixels
        return targets, weights


def _planes(scene: Scene) -> Array:
    """Inside, core, the core's weight, and the logarithm of a whole object's size, as uint8."""
    ids = np.zeros(scene.pixels.shape[:2], np.uint16) if scene.ids is None else scene.ids
    planes = np.zeros((*ids.shape, 4), np.uint8)
    reach = np.ones((2 * round(scene.diameter * _CORE_DEPTH / 3) + 1,) * 2, np.uint8)
    between = cv2.dilate(ids, reach) > cv2.erode(np.where(ids > 0, ids, np.iinfo(ids.dtype).max), reach)
    planes[..., 0], planes[..., 2] = 255 * (ids > 0), _LEVELS_A_WEIGHT * np.where(between, _BETWEEN, 1)
    for number, (x, y, width, height) in enumerate(scene.boxes.tolist(), start=1):
        window = tuple(slice(max(int(at) - 2, 0), max(int(at + span) + 3, 0)) for at, span in ((y, height), (x, width)))
        if not (mask := ids[window] == number).any():
            continue
        if scene.merged[number - 1]:
            planes[window][mask, 2] = 0
            continue
        depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
        planes[window][mask & (depth > _CORE_DEPTH * depth.max()), 1] = 255
        if min(x, y, ids.shape[1] - x - width, ids.shape[0] - y - height) > 0.5:
            planes[window][mask, 3] = round(_LEVELS_A_FOLD * np.log(4 * mask.sum() / np.pi) / 2)
    return planes
