"""Labelled fields at about the scale that the network works at, as many as fit in a bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from math import sqrt
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.declaration import Assay
from appliance.assays.findings import LEFT_OUT_FOR, FoundObject
from appliance.assays.trunk import Trunk
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink
from appliance.teach.labelled import MERGED, LabelledField
from appliance.vision.maps import Prepare

_DEBRIS = "debris"
_FINER = 1.5  # than the working scale, so that a crop which is turned or enlarged stays sharp
_LONGEST_SIDE = 1600
_MOST_KEPT, _MOST_READ, _MOST_FIELDS = 24e6, 250e6, 400  # the first two in pixels
_FEWEST_FOR_A_SIZE, _ANOTHER_SIZE = 3, 1.35


@dataclass(frozen=True)
class Scene:
    """`boxes` are (n, 4) in its own pixels, in which a usual object is `diameter` across. `ids` numbers them from 1.

    `merged` says which hold several objects. `diameter_px` and `diameter_um` are the field's own median.
    `unsure` has discs, as x, y and radius, where objects may lie unmarked.
    """

    name: str
    group: str
    pixels: Array
    prepare: Prepare
    boxes: Array
    merged: Array
    ids: Array | None
    diameter: float
    diameter_px: float
    diameter_um: float | None
    unsure: Sequence[tuple[float, float, float]] = ()

    @property
    def centres(self) -> Array:
        centres: Array = self.boxes[:, :2] + self.boxes[:, 2:] / 2
        return centres


def wanted(field: LabelledField) -> list[FoundObject]:
    """Debris is background to a finder."""
    return [each for each in field.objects if _DEBRIS not in (each.label, each.measures.get(LEFT_OUT_FOR))]


def usual_size(fields: Sequence[LabelledField]) -> float:
    return float(np.median([size_of(each) for field in fields for each in wanted(field)]))


def scenes_of(assay: Assay[Any], trunk: Trunk[Any], fields: Sequence[LabelledField], rng: Generator) -> list[Scene]:
    """Of too many fields, each specimen gives its share. One that the assay refuses is passed over."""
    usual = usual_size(fields)
    scenes: list[Scene] = []
    kept = read = 0.0
    for field in _by_turns(fields, rng):
        if kept > _MOST_KEPT or read > _MOST_READ or len(scenes) == _MOST_FIELDS:
            break
        try:
            scene, pixels = _scene(assay, trunk, field, usual, rng)
        except RefusalError as refusal:
            cause = f"{field.name}: {refusal}"
            continue
        scenes.append(scene)
        kept += scene.pixels.shape[0] * scene.pixels.shape[1] * max(trunk.working_diameter / scene.diameter, 1) ** 2
        read += pixels
    if not scenes:
        raise UsageError(f"no field can be learnt from; {cause}")
    return scenes


def size_of(found: FoundObject) -> float:
    return sqrt(found.width * found.height)


def _by_turns(fields: Sequence[LabelledField], rng: Generator) -> Iterator[LabelledField]:
    ordered = sorted(fields, key=lambda each: (each.group, each.pixels_sha256))
    groups = [list(members) for _, members in groupby(ordered, lambda each: each.group)]
    shuffled = [[groups[one][at] for at in rng.permutation(len(groups[one]))] for one in rng.permutation(len(groups))]
    return (field for turn in zip_longest(*shuffled) for field in turn if field)


def _scene(
    assay: Assay[Any], trunk: Trunk[Any], field: LabelledField, usual: float, rng: Generator
) -> tuple[Scene, int]:
    """And how many pixels were read for it."""
    frame, objects = field.frame(), wanted(field)
    sight = trunk.sight(frame, assay.parse_settings(field.settings))
    own = float(np.median([size_of(each) for each in objects])) if objects else usual
    has_own_size = abs(np.log(own / usual)) > np.log(_ANOTHER_SIZE if len(objects) >= _FEWEST_FOR_A_SIZE else 2)
    diameter = own if has_own_size else usual
    zoom = trunk.working_diameter / diameter
    pixels = sight.zoomed(min(_FINER * zoom, 1))
    prepare = sight.preparer(sight.zoomed(zoom))
    scale = np.array(pixels.shape[1::-1]) / (frame.width, frame.height)
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in objects]).reshape(-1, 4) * np.tile(scale, 2)
    window = _window(pixels, boxes, round(_LONGEST_SIDE / max(zoom, 1)), rng)
    boxes[:, :2] -= window[1].start, window[0].start
    ids = field.id_mask() if trunk.outlines else None
    if ids is not None:
        ids = cv2.resize(ids.astype(np.int32), pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)[window]
        numbers = np.zeros(max([int(ids.max()), *(each.id for each in objects)]) + 1, np.uint16)
        numbers[[each.id for each in objects]] = np.arange(len(objects)) + 1
        ids = numbers[np.asarray(ids, np.int32)]
    scene = Scene(
        name=field.name,
        group=field.group,
        pixels=pixels[window].copy(),
        prepare=prepare,
        boxes=boxes,
        merged=np.array([bool(each.measures.get(MERGED)) for each in objects], bool),
        ids=ids,
        diameter=diameter * float(scale.mean()),
        diameter_px=own,
        diameter_um=own * frame.pixel_size.um_per_px if frame.pixel_size else None,
    )
    return scene, frame.width * frame.height


def _window(pixels: Array, boxes: Array, longest: int, rng: Generator) -> tuple[slice, slice]:
    """Of a very large picture, a part around one of its objects."""
    x, y = boxes[rng.integers(len(boxes)), :2] if len(boxes) else (0, 0)
    top, left = (
        int(max(min(at - longest / 2, side - longest), 0)) for at, side in zip((y, x), pixels.shape, strict=False)
    )
    return slice(top, top + longest), slice(left, left + longest)


def at_working_scale(scene: Scene, working_diameter: float) -> tuple[Array, Array]:
    """Its pixels with even sides, and by how much they were enlarged across and down."""
    sides = np.array(scene.pixels.shape[1::-1])
    size = 2 * np.maximum(np.rint(sides * working_diameter / scene.diameter / 2), 1).astype(int)
    return shrink(scene.pixels, tuple(size.tolist())), size / sides
