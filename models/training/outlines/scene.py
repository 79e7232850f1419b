"""A picture with what a network should answer at each pixel, and how much each answer counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from appliance.evaluation.table import Row, read_rows
from appliance.imaging.frame import Array
from appliance.pipeline import pages_of_file
from appliance.vision.binary import grown
from appliance.vision.maps import CORE, INSIDE, SIZE
from appliance.vision.outlines import Outlines

FULL_WEIGHT = 50  # in `weights`
LEVELS_A_FOLD = 32  # in `targets[..., SIZE]`, which holds the logarithm of a diameter in pixels


@dataclass(frozen=True)
class Scene:
    """`targets` and `weights` are (h, w, maps) uint8. Crops are drawn to `spots`, which are (n, 2): x, y.

    `level` is the picture's white, or for fluorescence its span. `grain` counts the first picture's pixels in one.
    """

    pixels: Array
    level: Array
    targets: Array
    weights: Array
    diameter: float
    spots: Array
    grain: int = 1

    @cached_property
    def halved(self) -> "Scene":
        height, width = (side // 2 for side in self.pixels.shape[:2])
        pixels, targets, weights = (
            cv2.resize(each[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            for each in (self.pixels, self.targets, self.weights)
        )
        return replace(self, pixels=pixels, targets=targets, weights=weights, grain=2 * self.grain)


def scene_of(
    pixels: Array, level: Array, ids: Array, maps: int, diameter: float | None = None, core_depth: float = 0.35
) -> Scene:
    """The common maps, from a mask. The network's own are left untaught.

    A scene without objects needs a `diameter`. A core begins at `core_depth` of its object's greatest depth.
    """
    outlines = Outlines.of_mask(ids)
    diameters = 2 * np.sqrt(np.bincount(outlines.ids.ravel())[1:] / np.pi)
    whole = diameters[~outlines.at_edge]
    diameter = diameter or float(np.median(whole if len(whole) else diameters))
    targets, weights = np.zeros((2, *ids.shape, 4 * -(-maps // 4)), np.uint8)  # OpenCV is quickest on four channels
    targets[..., INSIDE] = 255 * (ids > 0)
    targets[..., SIZE] = round(LEVELS_A_FOLD * np.log(diameter))
    emphasis = np.ones(ids.shape, np.float32)
    for (_, window, mask), own, cut in zip(outlines.each(3), diameters, outlines.at_edge, strict=True):
        depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
        targets[*window, CORE][depth > core_depth * depth.max()] = 255
        if not cut and own > diameter / 3:
            targets[*window, SIZE][grown(mask, 1)] = round(LEVELS_A_FOLD * np.log(own))
            weights[*window, SIZE][mask] = FULL_WEIGHT
        emphasis[window][mask] = np.clip(diameter / own, 1, 2.5)
    reach = np.ones((2 * round(diameter * core_depth / 3) + 1,) * 2, np.uint8)
    numbers = outlines.ids.astype(np.float32)
    between = cv2.dilate(numbers, reach) > cv2.erode(np.where(ids > 0, numbers, np.inf), reach)
    weights[..., INSIDE] = FULL_WEIGHT * emphasis
    weights[..., CORE] = FULL_WEIGHT * np.where(between, 4, emphasis)
    return Scene(pixels, level, targets, weights, diameter, outlines.boxes[:, :2] + outlines.boxes[:, 2:] / 2)


def teach(scene: Scene, index: int, answer: Array, where: Array | bool, weight: float = 1) -> None:
    scene.targets[..., index] = 255 * answer
    scene.weights[..., index] = round(FULL_WEIGHT * weight) * np.asarray(where)


@dataclass(frozen=True)
class Example:
    """An image of a data set."""

    folder: Path
    row: Row

    def pixels(self) -> Array:
        return next(pages_of_file(self.folder / "images" / self.row.text("image"))).frame.eight_bit

    def mask(self, kind: str) -> Array:
        return cv2.imread(self.folder / kind / Path(self.row.text("image")).with_suffix(".png"), cv2.IMREAD_UNCHANGED)


def examples(data: Path, name: str, split: str = "train") -> list[Example]:
    rows = read_rows(data / name / "index.csv", ["image"])
    return [Example(data / name, row) for row in rows if row.text("split") == split]
