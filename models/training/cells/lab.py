"""Scenes from a lab's own folders."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.imaging.field_of_view import lit_field
from appliance.vision.flatten import Background
from models.training.cells.real import LabelledSet, cells_from_boxes, lures, with_usual_diameter
from models.training.cells.scene import DEAD, DIAMETER, UNKNOWN, Scene
from models.training.lab_folders import frame_of, lab_images

# The boxes are the network's own, or of the median size, so they say little new of a cell's size.
_REVIEWED = LabelledSet(share=0, tightness=1.0, size_weight=0.5, unboxed_clumps=False, held_back=())


def lab_scenes(folders: Sequence[Path]) -> list[Scene]:
    scenes = [_scene(image) for image in lab_images(folders)]
    if scenes and not any(scene.typical_diameter for scene in scenes):
        raise UsageError("those folders hold no cell")
    return with_usual_diameter(scenes) if scenes else []


def _scene(image: LabelledImage) -> Scene:
    if image.boxes is None:
        raise UsageError(f"{image.dataset} has no objects.csv")
    pixels = frame_of(image).eight_bit
    pixels = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    flat = Background(pixels, lit_field(pixels)).flatten(pixels)
    things, labels = cells_from_boxes(image, _REVIEWED, flat.shape), np.array(image.counts_as, str)
    things[:, DEAD] = np.select([labels == "dead", labels == "live"], [1, 0], UNKNOWN)
    cells, debris = things[labels != "debris"], things[labels == "debris", :3]
    typical = float(np.median(cells[:, DIAMETER])) if len(cells) else 0.0
    return Scene(flat, cells, typical, debris if len(debris) else None, lures=lures(flat, cells))
