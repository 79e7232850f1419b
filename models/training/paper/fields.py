"""The labelled fields that the classifier learns from, and random views of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from appliance.evaluation.dataset import read_dataset
from appliance.imaging.frame import Array, Frame
from models.training.cells.real import SETS, real_scene
from models.training.cells.scene import DIAMETER
from models.training.lab_folders import frame_of

NOISE = "noise"
_DIAMETER_ERROR = 0.08  # standard deviation of the log: about the error of the network's estimate


@dataclass(frozen=True)
class Field:
    """`unlabelled` is true on pixels that may hold cells without boxes."""

    source: str
    group: str
    frame: Frame
    boxes: Array
    diameters_px: Array
    typical_diameter_px: float
    unlabelled: Array


def read_fields(data_root: Path, source: str, split: str, every: int = 1) -> list[Field]:
    """Diameters and unboxed clumps are those that the default network learns, as its diameter scales this method."""
    images = read_dataset(data_root / f"hemocytometer-{source}", split)[::every]
    scenes = [real_scene(image, SETS[source]) for image in images]
    usual = float(np.median(np.concatenate([scene.cells[:, DIAMETER] for scene in scenes])))
    fields = []
    for image, scene in zip(images, scenes, strict=True):
        assert image.boxes is not None
        frame = frame_of(image)
        unlabelled = np.zeros((frame.height, frame.width), bool) if scene.ignored is None else scene.ignored > 0
        diameters, typical = scene.cells[:, DIAMETER], scene.typical_diameter or usual
        fields.append(Field(source, image.group, frame, image.boxes, diameters, typical, unlabelled))
    return fields


def noise_fields(count: int, rng: np.random.Generator) -> list[Field]:
    """Empty fields, with sensor noise from under one grey level up, fine or blotchy."""
    fields = []
    for index in range(count):
        noise = cv2.GaussianBlur(rng.normal(size=(240, 320)), (0, 0), rng.uniform(0.3, 3))
        pixels = np.clip(140 + noise / noise.std() * np.exp(rng.uniform(-1.5, 3)), 0, 255).astype(np.uint8)
        nowhere = np.zeros(pixels.shape, bool)
        fields.append(
            Field(NOISE, str(index), Frame(pixels), np.zeros((0, 4)), np.zeros(0), rng.uniform(8, 24), nowhere)
        )
    return fields


def random_view(field: Field, rng: np.random.Generator) -> Field:
    """The field turned or mirrored, with its typical diameter misjudged."""
    pixels, unlabelled, boxes = field.frame.pixels, field.unlabelled, field.boxes.copy()
    if rng.random() < 0.5:
        pixels, unlabelled, boxes = pixels.swapaxes(0, 1), unlabelled.T, boxes[:, [1, 0, 3, 2]]
    for axis, column in ((0, 1), (1, 0)):
        if rng.random() < 0.5:
            pixels, unlabelled = np.flip(pixels, axis), np.flip(unlabelled, axis)
            boxes[:, column] = pixels.shape[axis] - boxes[:, column] - boxes[:, column + 2]
    typical = field.typical_diameter_px * float(np.exp(rng.normal(0, _DIAMETER_ERROR)))
    return replace(field, frame=Frame(pixels), boxes=boxes, typical_diameter_px=typical, unlabelled=unlabelled)
