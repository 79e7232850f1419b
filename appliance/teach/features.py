"""What a taught classifier sees of an object: the assay's own view of it, and its colour, texture and shape."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from appliance.assays.declaration import Assay
from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import shipped_labels
from appliance.assays.teaching import Analysis
from appliance.imaging.frame import Array
from appliance.vision.shape import shape_of
from appliance.vision.texture import texture_of

EDITION = "looks-1"  # a model's card names it; change it with anything that changes a feature

_RADII = np.array([0.15, 0.35, 0.55, 0.75, 0.95, 1.2, 1.55, 2.2, 3.2], np.float32)  # of rings, in the object's radii
_INSIDE, _GROUND = 4, 6  # how many rings lie inside, and which is the surroundings
_SPOKES = 16
_POINTS = (_RADII[:, None] * np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)).ravel().astype(np.complex64)
_RANKS = (np.array([0.03, 0.25, 0.5, 0.75, 0.97]) * _INSIDE * _SPOKES).astype(int)
_LOG = np.log(np.arange(256, dtype=np.float32) + 12)  # the offset calms dark pixels
_OPPONENTS = np.array([[1, 1, 1], [1.5, 0, -1.5], [-1, 2, -1]], np.float32) / 3  # lightness, and two axes of hue
_MOST_ROWS = 30_000  # that OpenCV samples at once
_OUTLINE_FEATURES = 9


def features_of(assay: Assay[Any], analysis: Analysis, objects: Sequence[FoundObject]) -> Array:
    """A row for each of `objects`, of which there is at least one."""
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in objects], np.float32)
    pixels, ids = analysis.frame.eight_bit, analysis.findings.id_mask
    chunks = (boxes[start : start + _MOST_ROWS] for start in range(0, len(boxes), _MOST_ROWS))
    sizes = np.log(np.maximum(boxes[:, 2:], 1))
    parts = [
        np.array([assay.classing.seen_as(each) for each in objects])[:, None] == np.array(shipped_labels(assay)),
        np.array([each.score for each in objects]),
        sizes.mean(axis=1),
        np.ptp(sizes, axis=1),
        np.concatenate([_rings(pixels, each) for each in chunks]),
    ]
    if ids is not None:
        parts.append(np.array([_of_outline(pixels, ids, each) for each in objects]))
    if assay.classing.features:
        parts.append(assay.classing.features(analysis, objects))
    features: Array = np.nan_to_num(np.column_stack(parts).astype(np.float32))
    return features


def _rings(pixels: Array, boxes: Array) -> Array:
    """Levels on rings round each object, against its surroundings. Turning it or dimming the lamp changes none."""
    centres = boxes[:, :2] + boxes[:, 2:] / 2 - 0.5
    points = np.sqrt(boxes[:, 2:].prod(axis=1, keepdims=True)) / 2 * _POINTS
    across, down = points.real + centres[:, :1], points.imag + centres[:, 1:]
    sampled = cv2.remap(pixels, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    colours = cv2.LUT(sampled if sampled.ndim == 3 else cv2.cvtColor(sampled, cv2.COLOR_GRAY2RGB), _LOG)
    levels: Array = np.stack(cv2.split(cv2.transform(colours, _OPPONENTS)), axis=1).reshape(len(boxes), 3, -1, _SPOKES)
    levels -= np.sort(levels[:, :, _GROUND])[:, :, None, _SPOKES // 2, None]
    profile = levels @ np.full(_SPOKES, 1 / _SPOKES, np.float32)
    ranks = np.sort(levels[:, :, :_INSIDE].reshape(len(boxes), 3, -1))[..., _RANKS]
    contrast = np.ptp(np.column_stack([ranks[:, 0], profile[:, 0]]), axis=1)[:, None] + 0.02
    waves = np.abs(np.fft.rfft(levels[:, 0])) / _SPOKES  # how each ring varies, from lopsided to grainy
    bands = np.add.reduceat(waves, [1, 2, 3, 5], axis=2).reshape(len(boxes), -1)
    flat = (each.reshape(len(boxes), -1) for each in (profile, ranks))
    return np.column_stack([*flat, profile[:, 0] / contrast, np.log(contrast), np.log(bands / contrast + 0.01)])


def _of_outline(pixels: Array, ids: Array, found: FoundObject) -> list[float]:
    left, top = max(0, int(found.x)), max(0, int(found.y))
    window = np.s_[top : top + int(found.height) + 1, left : left + int(found.width) + 1]
    mask = ids[window] == found.id
    if not mask.any():
        return [0.0] * _OUTLINE_FEATURES
    patch = pixels[window]
    grey = (cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY) if patch.ndim == 3 else patch).astype(np.float32)
    shape = shape_of(mask)
    texture = texture_of(grey, mask, max(1, round(shape.diameter / 30)))
    values = grey[mask] - grey[mask].mean()
    spread = float(values.std()) + 0.5
    of_shape = np.log(shape.area), np.log(shape.length / shape.width), shape.roundness, shape.solidity
    of_texture = np.log(texture.contrast + 0.1), texture.homogeneity, texture.entropy
    return [*of_shape, *of_texture, np.log(spread / (grey[mask].mean() + 12)), float(np.mean((values / spread) ** 3))]
