"""From a picture and its nuclei's outlines to findings. Every length is in pixels."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from appliance.assays.chromatin.granules import USUAL_LEVEL, Granules
from appliance.assays.chromatin.measures import (
    BLUR,
    LEUKOCYTE,
    MAY_BE_LEUKOCYTE,
    METHOD,
    NUCLEUS,
    TOO_COARSE,
    WITHHELD_FOR,
    is_too_coarse,
)
from appliance.assays.chromatin.patch import Patch, grey_of
from appliance.assays.findings import CUT_BY_THE_EDGE, LEFT_OUT_FOR, NOT_THE_MIDDLE_CELL, Findings, FoundObject, Summary
from appliance.imaging.frame import Array, Frame
from appliance.vision.medians import quantiles
from appliance.vision.outlines import Outlines
from appliance.vision.shape import Shape, shape_of
from appliance.vision.texture import margination, optical_density, texture_of

GranuleFinder = Callable[[Patch], Granules]
NUCLEUS_PART, GRANULE_PART = 1, 2
# Where a field's usual nucleus is under this many pixels, each is over half a micrometre, and a large find is a clump.
_SMALLEST_USUAL, _FEWEST_FOR_USUAL = 14, 5


def measure_nuclei(
    frame: Frame, outlines: Outlines, is_leukocyte: Array, *, method: str, find_granules: GranuleFinder, crop: bool
) -> Findings:
    pixels = frame.pixels if frame.pixels.dtype == np.uint16 and not frame.channels else frame.eight_bit
    white = _white(pixels)
    middle = outlines.middle() if crop else None
    parts, levels = np.zeros((2, frame.height, frame.width), np.uint8)
    sizes = np.sqrt(outlines.boxes[~is_leukocyte, 2:].prod(axis=1))
    is_coarse = not crop and len(sizes) >= _FEWEST_FOR_USUAL and bool(np.median(sizes) < _SMALLEST_USUAL)
    objects = []
    at_edge, boxes, scores = outlines.at_edge.tolist(), outlines.boxes.tolist(), outlines.scores.tolist()
    for number, (x, y, width, height) in enumerate(boxes, start=1):
        # Whoever cut a cell out to have it measured has said that it is no white cell.
        label = LEUKOCYTE if is_leukocyte[number - 1] and number != middle else NUCLEUS
        size = math.sqrt(width * height)
        window = outlines.window(number, 4 + round(0.15 * size))
        mask = outlines.ids[window] == number
        measures: Summary = {}
        if label == NUCLEUS:
            parts[window][mask] = NUCLEUS_PART
        if number != middle and (crop or at_edge[number - 1]):
            measures[LEFT_OUT_FOR] = NOT_THE_MIDDLE_CELL if crop else CUT_BY_THE_EDGE
        elif label == NUCLEUS:
            shape = shape_of(mask)
            cut_out = pixels[outlines.window(number, 4 + round(0.5 * size))]
            patch = Patch(grey_of(pixels[window]), mask, shape.diameter, white, cut_out)
            measures, granules = _measured(patch, shape, find_granules, is_coarse=is_coarse)
            if granules and not is_too_coarse(patch.blur, frame.pixel_size):
                bits = granules.level_bits() * mask
                levels[window] |= bits
                parts[window][bits & 1 << USUAL_LEVEL - 1 > 0] = GRANULE_PART
        counted = label == NUCLEUS and LEFT_OUT_FOR not in measures
        objects.append(FoundObject(number, x, y, width, height, label, round(scores[number - 1], 3), counted, measures))
    context = {METHOD: method, MAY_BE_LEUKOCYTE: middle is not None and bool(is_leukocyte[middle - 1])}
    return Findings(frame.width, frame.height, objects, context, outlines.ids, parts, levels_mask=levels)


def _white(pixels: Array) -> float:
    step = max(1, min(pixels.shape[:2]) // 100)
    return max(float(quantiles(grey_of(pixels[::step, ::step]).ravel(), 0.99)), 1.0)


def _measured(
    patch: Patch, shape: Shape, find_granules: GranuleFinder, *, is_coarse: bool
) -> tuple[Summary, Granules | None]:
    density = optical_density(patch.grey, patch.white)
    measures: Summary = {
        "area_px": int(shape.area),
        "diameter_px": round(shape.diameter, 2),
        "elongation": round(shape.length / shape.width, 3),
        "regularity": round(_regularity(shape), 3),
        "solidity": round(shape.solidity, 3),
        "optical_density": round(cv2.mean(density, patch.mask.view(np.uint8))[0], 4),
    }
    if hindrance := patch.hindrance() or (is_coarse and TOO_COARSE):
        return measures | {WITHHELD_FOR: hindrance}, None
    granules = find_granules(patch)
    if not (granules.first_levels <= USUAL_LEVEL).any() and (doubt := patch.doubt_of_none()):
        return measures | {WITHHELD_FOR: doubt}, None
    return measures | {BLUR: round(patch.blur, 2)} | _spread_of_stain(patch, density) | granules.measures(), granules


def _regularity(shape: Shape) -> float:
    """The perimeter of the ellipse with the same area and elongation (Ramanujan's), over the outline's own."""
    long, short = (shape.diameter / 2 * (shape.length / shape.width) ** power for power in (0.5, -0.5))
    ellipse = math.pi * (3 * (long + short) - math.sqrt((3 * long + short) * (long + 3 * short)))
    return min(1.0, ellipse / shape.perimeter)


def _spread_of_stain(patch: Patch, density: Array) -> Summary:
    densities = density[patch.core]
    # Pairs are a fixed share of the nucleus apart, so that finer pixels do not make it seem smoother.
    texture = texture_of(density, patch.core, step=max(1, round(patch.diameter / 40)))
    return {
        "margination": round(margination(densities, patch.depth[patch.core]), 4),
        "density_sd": round(float(densities.std()), 4),
        "texture_contrast": round(texture.contrast, 3),
        "texture_homogeneity": round(texture.homogeneity, 3),
        "texture_entropy": round(texture.entropy, 3),
    }
