"""Scenes from a lab's own folders."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.assays.declaration import AssaySettings
from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.label_masks import MASKS, PARTS, has_parts, read_mask
from appliance.evaluation.table import read_rows
from appliance.imaging.frame import Array, Frame
from appliance.vision.binary import grown
from appliance.vision.maps import CORE
from models.training.lab_folders import frame_of, lab_images
from models.training.outlines.scene import Scene

PARTS_WEIGHT = 0.3  # review does not redraw parts, so they are a model's


@dataclass(frozen=True)
class LabField:
    """`labels` are those of the objects in `ids`, from 1, if the set has any. `diameter` is set for an empty field."""

    frame: Frame
    settings: AssaySettings
    ids: Array
    parts: Array | None
    labels: tuple[str, ...]
    diameter: float | None


def lab_scenes(folders: Sequence[Path], settings: AssaySettings, scene_of: Callable[[LabField], Scene]) -> list[Scene]:
    added = _added_objects(folders)

    def read(image: LabelledImage, diameter: float | None) -> Scene:
        frame = frame_of(image)
        ids = read_mask(image, MASKS, frame.pixels.shape[:2])
        parts = read_mask(image, PARTS, ids.shape) if has_parts(image) else None
        scene = scene_of(LabField(frame, settings, ids, parts, image.counts_as, diameter))
        if added[image.path]:  # a click says where an object is, and nothing of its outline
            clicked = np.isin(ids, added[image.path])
            around = grown(clicked, min(scene.diameter / 3, 30)) & (clicked | (ids == 0))
            cores = scene.weights[..., CORE] * (scene.targets[..., CORE] > 0)
            scene.weights[around] = 0
            scene.weights[around, CORE] = cores[around]
        return scene

    occupied = {image.path: (image, bool(read_mask(image, MASKS).any())) for image in lab_images(folders)}.values()
    scenes = [read(image, None) for image, has_objects in occupied if has_objects]
    if not scenes:
        raise UsageError("the masks of those folders hold no object")
    usual = float(np.median([scene.diameter for scene in scenes]))
    return scenes + [read(image, usual) for image, has_objects in occupied if not has_objects]


def _added_objects(folders: Sequence[Path]) -> dict[Path, list[int]]:
    """Their numbers in each image's mask."""
    origins = defaultdict(list)
    for table in filter(Path.exists, (folder / "objects.csv" for folder in folders)):
        for row in read_rows(table, ["image"]):
            origins[table.parent / "images" / row.text("image")].append(row.text("origin"))
    numbers = {path: [n for n, origin in enumerate(each, 1) if origin == "added"] for path, each in origins.items()}
    return defaultdict(list, numbers)
