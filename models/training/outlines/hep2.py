"""What hep2-net learns from."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.hep2.plane import antibody_plane
from appliance.imaging.depth import finite
from appliance.imaging.frame import Array
from appliance.vision.binary import grown
from appliance.vision.maps import CORE, SIZE
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of
from models.training.outlines.crops import Source
from models.training.outlines.drawn_cells import drawn_field
from models.training.outlines.fluorescent import RECIPE, empty_scene, fluorescent_scene
from models.training.outlines.lab import LabField
from models.training.outlines.scene import Scene, examples

__all__ = ["RECIPE", "lab_scene", "sources"]

Cell = tuple[Array, Array]  # a crop and the mask of its nucleus


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    specimens: dict[str, list[Cell]] = defaultdict(list)
    for each in examples(data, "hep2-i3a-cells"):
        specimens[each.row.text("group")].append((each.pixels(), each.mask("parts") > 0))
    crops = [cell for cells in specimens.values() for cell in cells[::3]]
    bowl = [fluorescent_scene(each.pixels(), each.mask("masks")) for each in examples(data, "nuclei-dsb2018")]
    return [
        Source(field_scenes(data), 0.4, paired=0.15),
        Source([_mosaic(cells, rng) for cells in specimens.values() for _ in range(3)], 0.14),
        Source([_alone(*cell) for cell in crops], 0.05, on_spots=1),
        Source([fluorescent_scene(*drawn_field(rng)) for _ in range(160)], 0.28),
        Source([scene for scene in bowl if scene.diameter > 18], 0.09, paired=0.1),
        Source([empty_scene(rng) for _ in range(80)], 0.04),
    ]


def lab_scene(field: LabField) -> Scene:
    return fluorescent_scene(finite(antibody_plane(field.frame, field.settings)), field.ids, field.diameter)


def field_scenes(data: Path) -> list[Scene]:
    return [_field(each.pixels(), each.mask("parts")) for each in examples(data, "hep2-i3a-fields")]


def _field(pixels: Array, nuclei: Array) -> Scene:
    """Touching nuclei share an outline in these masks, so where one might, only its pixels are taught."""
    outlines = Outlines.of_mask(cv2.connectedComponents(nuclei, connectivity=4)[1])
    scene = fluorescent_scene(pixels, outlines.ids)
    usual_area = np.pi * scene.diameter**2 / 4
    for _, window, mask in outlines.each(4):
        shape = shape_of(mask)
        if shape.solidity < (0.96 if shape.area > 1.35 * usual_area else 0.92) or shape.area > 2.2 * usual_area:
            for index in (CORE, SIZE):
                scene.weights[*window, index][grown(mask, 3)] = 0
    return scene


def _alone(pixels: Array, nucleus: Array) -> Scene:
    scene = fluorescent_scene(pixels, nucleus.view(np.uint8))
    scene.weights[~grown(nucleus, 5)] = 0  # a neighbour may show in a corner
    return scene


def _mosaic(cells: list[Cell], rng: Generator, side: int = 480) -> Scene:
    """Cells of one specimen on its background, some of them touching."""
    outside = [pixels[~grown(nucleus, 3)] for pixels, nucleus in cells]
    ground = float(np.median([np.percentile(each, 15) for each in outside if each.size]))
    noise = float(np.median([np.std(np.diff(pixels[0].astype(float))) for pixels, _ in cells])) / 1.6
    canvas, ids = np.zeros((side, side), np.float32), np.zeros((side, side), np.uint16)
    cover = np.zeros_like(canvas)
    for number in range(1, rng.integers(30, 130)):
        pixels, nucleus = (np.rot90(each, number) for each in cells[rng.integers(len(cells))])
        y, x = (rng.integers(side - length) for length in pixels.shape)
        window = slice(y, y + len(pixels)), slice(x, x + pixels.shape[1])
        if np.count_nonzero(ids[window][nucleus]) > 25:
            continue
        away = cv2.distanceTransform(np.ascontiguousarray(~nucleus).view(np.uint8), cv2.DIST_L2, 3)
        inward = cv2.distanceTransform(np.pad(np.ones(pixels.shape, np.uint8), 1), cv2.DIST_L1, 3)[1:-1, 1:-1]
        share = np.maximum(np.clip((12 - away) / 6, 0, 1) * np.minimum(inward / 4, 1), nucleus) * (ids[window] == 0)
        canvas[window] += share * (pixels - ground - canvas[window])
        cover[window] = np.maximum(cover[window], share)
        ids[window][nucleus & (ids[window] == 0)] = number
    return fluorescent_scene(canvas + ground + noise * (1 - cover) * rng.standard_normal(canvas.shape), ids)
