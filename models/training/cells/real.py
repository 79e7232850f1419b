"""Turns the labelled sets into scenes."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import peak_local_max

from appliance.evaluation.dataset import LabelledImage, read_dataset
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array
from appliance.vision.flatten import BACKGROUND, Background
from models.training.cells.scene import DIAMETER, Scene
from models.training.lab_folders import frame_of


@dataclass(frozen=True)
class LabelledSet:
    share: float  # of the real crops
    tightness: float  # a cell's diameter over its box's side, judged on magnified crops
    size_weight: float  # low where boxes are drawn unevenly
    unboxed_clumps: bool
    held_back: tuple[str, ...]  # the groups of `train` on which thresholds are chosen


SETS = {
    "trypan-insect": LabelledSet(0.44, 1.0, 1.0, True, ("20200421", "20220705")),
    "blood-neubauer": LabelledSet(0.29, 0.85, 0.7, False, ("square4",)),
    "livedead-tiles": LabelledSet(0.13, 0.9, 0.3, True, ("b36", "e1", "image23", "image27", "ncell4", "cell2")),
    "trypan-mixed": LabelledSet(0.1, 0.85, 0.6, False, ("look36",)),
    "yeast-phone": LabelledSet(0.04, 1.0, 0.5, False, ()),
}


def training_images(data: Path, name: str, hold_back: bool) -> list[LabelledImage]:
    images = read_dataset(data / f"hemocytometer-{name}", "train")
    return [image for image in images if not (hold_back and image.group in SETS[name].held_back)]


def real_scene(image: LabelledImage, labelled: LabelledSet) -> Scene:
    pixels = frame_of(image).eight_bit
    flat = Background(pixels, lit_field(pixels)).flatten(pixels)
    if image.boxes is None:
        cells, ignored = _cells_from_mask(image.path.parents[1] / "parts" / f"{image.path.stem}.png")
    else:
        cells, ignored = cells_from_boxes(image, labelled, flat.shape), None
    typical = float(np.median(cells[:, DIAMETER])) if len(cells) > 2 else 0.0
    if labelled.unboxed_clumps:
        ignored = _unboxed_clumps(flat, cells, typical)
    return Scene(flat, cells, typical, ignored=ignored, lures=lures(flat, cells))


def real_scenes(data: Path, name: str, hold_back: bool) -> list[Scene]:
    return with_usual_diameter([real_scene(image, SETS[name]) for image in training_images(data, name, hold_back)])


def with_usual_diameter(scenes: list[Scene]) -> list[Scene]:
    """For those with too few cells to have their own."""
    usual = float(np.median([scene.typical_diameter for scene in scenes if scene.typical_diameter]))
    for scene in scenes:
        scene.typical_diameter = scene.typical_diameter or usual
    return scenes


def lures(flat: Array, cells: Array) -> Array:
    """The most blob-like places outside the cells."""
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    strength = cv2.cornerMinEigenVal(cv2.pyrDown(grey), 5)
    strength[cv2.pyrDown(discs(grey.shape, cells, 0.9)) > 0] = 0
    return 2.0 * peak_local_max(strength, min_distance=8, num_peaks=max(4, grey.size // 15000))[:, ::-1]


def cells_from_boxes(image: LabelledImage, labelled: LabelledSet, shape: tuple[int, ...]) -> Array:
    assert image.boxes is not None
    corners, sides = image.boxes[:, :2], image.boxes[:, 2:]
    cut = (corners < 1).any(axis=1) | (corners + sides > np.array(shape[1::-1]) - 1).any(axis=1)
    diameters = labelled.tightness * np.where(cut, sides.max(axis=1, initial=0), np.sqrt(sides.prod(axis=1)))
    dead = [label == "dead" for label in image.labels]
    return np.column_stack([corners + sides / 2, diameters, dead, labelled.size_weight * np.where(cut, 0.3, 1)])


def _cells_from_mask(path: Path) -> tuple[Array, Array]:
    """Round regions become cells. Merged ones hold an unknown number, and are ignored."""
    mask = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
    _, regions, stats, centres = cv2.connectedComponentsWithStats(mask)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    inscribed = np.zeros(len(stats))
    np.maximum.at(inscribed, regions[mask > 0], depth[mask > 0])
    diameters = 2 * np.sqrt(stats[:, cv2.CC_STAT_AREA] / np.pi)
    single = (2 * inscribed > 0.8 * diameters) & (diameters > 10)
    cells = np.column_stack([centres + 0.5, diameters, np.zeros(len(stats)), np.full(len(stats), 0.5)])[single]
    return cells, cv2.dilate(((mask > 0) & ~single[regions]).astype(np.uint8), np.ones((9, 9), np.uint8))


def _unboxed_clumps(flat: Array, cells: Array, typical: float) -> Array:
    """Dark-rimmed masses of more than a cell's area that no box covers."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(0.6 * typical) | 1,) * 2)
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    dark = ((grey < 0.72 * BACKGROUND) & (discs(grey.shape, cells, 0.62) == 0)).astype(np.uint8)
    masses = cv2.morphologyEx(
        cv2.morphologyEx(dark, cv2.MORPH_CLOSE, kernel), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )
    _, regions, stats, _ = cv2.connectedComponentsWithStats(masses)
    thick = np.zeros(len(stats), bool)  # a ruled line is long, but thin
    thick[regions[cv2.erode(masses, kernel) > 0]] = True
    clump = thick & (stats[:, cv2.CC_STAT_AREA] > 1.25 * typical**2)
    clump[0] = False
    return cv2.dilate(clump[regions].astype(np.uint8), kernel)


def discs(shape: tuple[int, ...], cells: Array, radius_in_diameters: float) -> Array:
    mask = np.zeros(shape, np.uint8)
    for x, y, diameter in cells[:, :3]:
        cv2.circle(mask, (int(x), int(y)), round(radius_in_diameters * diameter), 255, -1)
    return mask
