"""Boxes for objects that a person marked with a click, which says where they are and not how large."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from appliance.assays.findings import FoundObject
from appliance.errors import RefusalError
from appliance.imaging.frame import Array
from appliance.teach.finder.scenes import size_of, wanted
from appliance.teach.labelled import LabelledField

_FEWEST = 5
_RINGS, _SPOKES = 48, 24
_ANGLES = np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)
_SMALLEST_REACH, _WIDER = 12, 1.5  # pixels, and the step from one reach to the next
_GROUND = 2 * _RINGS // 3  # the rings from here on show the surroundings
_FADED = 0.22  # of the greatest contrast
_NEAR_ENOUGH = np.log(1.25)
_ASPECT = 2.8  # from how much of the contrast lies level to the logarithm of the box's aspect


def with_sizes(fields: Sequence[LabelledField]) -> list[LabelledField]:
    """In fields of clicks, objects get the size that the pictures show round them. Their outlines were guesses too."""
    seen, um_per_px = {}, {}
    for number, field in enumerate(fields):
        with suppress(RefusalError):  # it is passed over later
            if (clicked := _clicked(field)) and (found := _measured(clicked, (frame := field.frame()).eight_bit)):
                seen[number] = clicked, *found
                um_per_px[number] = frame.pixel_size.um_per_px if frame.pixel_size else 0.0
    # One field's measure can be far off, so all get the median: in micrometres where that can be, else in pixels.
    units = um_per_px if all(um_per_px.values()) else dict.fromkeys(seen, 1.0)
    diameters = [each * units[number] for number, (_, each, _) in seen.items()]
    sized = list(fields)
    for number, (clicked, _, aspects) in seen.items():
        diameter = float(np.median(diameters)) / units[number]
        new = {each.id: _boxed(each, diameter, aspect) for each, aspect in zip(clicked, aspects.tolist(), strict=True)}
        objects = [new.get(each.id, each) for each in fields[number].objects]
        sized[number] = replace(fields[number], objects=objects, id_mask=lambda: None)
    return sized


def _clicked(field: LabelledField) -> list[FoundObject]:
    """The objects with one and the same box, if they are most of them and the others do not bear that size out."""
    objects = wanted(field)
    boxes = Counter((round(each.width), round(each.height)) for each in objects if each.score == 1)
    clicked = [each for each in objects if 2 * boxes[round(each.width), round(each.height)] > len(objects)]
    if field.is_slide or len(clicked) < _FEWEST or (field.result_id is None and field.id_mask() is not None):
        return []
    ids = {each.id for each in clicked}
    others = [size_of(each) for each in objects if each.id not in ids]
    is_borne_out = len(others) >= _FEWEST and abs(np.log(np.median(others) / size_of(clicked[0]))) < _NEAR_ENOUGH
    return [] if is_borne_out else clicked


def _boxed(found: FoundObject, diameter: float, aspect: float) -> FoundObject:
    (x, y), width, height = found.centre, diameter * aspect**0.5, diameter / aspect**0.5
    return replace(found, x=x - width / 2, y=y - height / 2, width=width, height=height)


def _measured(objects: Sequence[FoundObject], pixels: Array) -> tuple[float, Array] | None:
    """Their usual diameter, and each one's width over its height. None where nothing stands out at those places."""
    centres, reach = np.array([each.centre for each in objects]), float(_SMALLEST_REACH)
    while reach < max(pixels.shape) / 2:
        contrast = _contrast(centres, pixels, reach)
        profile = np.median(contrast.mean(axis=2), axis=0)
        profile -= profile[_GROUND:].min()
        rim = int(np.flatnonzero(profile >= _FADED * profile.max())[-1]) + 1
        if rim < _RINGS / 2:
            inside = contrast[:, rim // 3 : rim].sum(axis=1)
            return 2 * reach * rim / _RINGS, np.exp(_ASPECT * inside @ (_ANGLES**2).real / (inside.sum(axis=1) + 1))
        reach *= _WIDER
    return None


def _contrast(centres: Array, pixels: Array, reach: float) -> Array:
    """(objects, rings, spokes): how far the picture is from each object's surroundings."""
    points = (centres - 0.5) @ (1, 1j)
    points = (points[:, None] + (reach * (np.arange(_RINGS)[:, None] + 0.5) / _RINGS * _ANGLES).ravel()).astype("F")
    levels = cv2.remap(pixels, points.real.copy(), points.imag.copy(), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    levels = levels.reshape(len(centres), _RINGS, _SPOKES, -1).astype(np.float32)
    contrast: Array = np.abs(levels - np.median(levels[:, _GROUND:], axis=(1, 2), keepdims=True)).sum(axis=3)
    return contrast
