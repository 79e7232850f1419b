"""How a data set's labels are meant: as the user says, or else as its layout and the assay's declaration show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

import cv2
import numpy as np

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.label_masks import MASKS, PARTS, has_folder, has_parts, read_mask
from appliance.imaging.frame import Array, Frame
from appliance.pipeline import pages_of_file
from appliance.vision.binary import within_largest_outline

CROP = "crop"  # the setting by which an assay is told that an image is one cut-out cell
_LONGEST_CROP_PX = 400
_IMAGES_LOOKED_AT = 12
_BODY_THICKNESS = 0.45  # of the thickest object's; what is thinner is an appendage


@dataclass(frozen=True)
class Conventions:
    """None leaves one to be worked out.

    `object_parts` are the numbers in parts/ that make up an object, `parts` the assay's parts to score, and
    `ignored` the labels whose finds are left out. Unless `all_outlined`, an unmatched find may be a real object.
    """

    object_parts: tuple[int, ...] | None = None
    parts: tuple[str, ...] | None = None
    ignored: tuple[str, ...] | None = None
    all_outlined: bool | None = None


UNSTATED = Conventions()


def are_crops(images: Sequence[LabelledImage]) -> bool:
    """Small images with a class each, and no objects numbered or boxed in them."""
    if not any(image.label for image in images) or images[0].boxes is not None or has_folder(images[0], MASKS):
        return False
    frames = [next(pages_of_file(image.path)).frame for image in _some(images)]
    sides = [max(frame.width, frame.height) for frame in frames if isinstance(frame, Frame)]
    return bool(sides) and median(sides) <= _LONGEST_CROP_PX


def settle(given: Conventions, assay: Assay[Any], images: Sequence[LabelledImage], *, crop: bool) -> Conventions:
    """Checks what is given and fills in the rest, but for `ignored`, which depends on the finds."""
    _check_names("part", given.parts, [part.name for part in assay.parts], assay)
    _check_names("label", given.ignored, [label.name for label in assay.labels], assay)
    with_parts = [image for image in images if has_parts(image)]
    if (given.object_parts or given.parts) and not with_parts:
        raise UsageError("these images have no parts/ to choose from")
    numbered, numbers = has_folder(images[0], MASKS), _numbers_in_parts(with_parts)
    if given.object_parts and not set(given.object_parts) & set(numbers):
        raise UsageError(f"parts/ has no number {' or '.join(map(str, given.object_parts))}")
    # Masks that are listed in objects.csv are the objects as they stand.
    if given.object_parts is None and with_parts and images[0].boxes is None:
        masks = [read_mask(image, PARTS) for image in _some(with_parts)]
        object_parts = _body_parts(masks, numbers) if numbered else _only_or_enclosed_part(masks, numbers, crop=crop)
        given = replace(given, object_parts=object_parts)
    if given.parts is None:
        given = replace(given, parts=_labelled_parts(assay, numbers) if numbered else ())
    if given.all_outlined is None:
        given = replace(given, all_outlined=not crop and all(image.has_parts is None for image in images))
    return given


def _check_names(kind: str, names: Sequence[str] | None, known: Sequence[str], assay: Assay[Any]) -> None:
    for name in names or ():
        if name not in known:
            raise UsageError(f"{assay.name} has no {kind} {name!r}; it has {', '.join(known) or 'none'}")


def _some(images: Sequence[LabelledImage]) -> Sequence[LabelledImage]:
    return images[:: -(-len(images) // _IMAGES_LOOKED_AT)]


def _numbers_in_parts(images: Sequence[LabelledImage]) -> list[int]:
    present = {int(number) for each in images for number in np.flatnonzero(np.bincount(read_mask(each, PARTS).ravel()))}
    return sorted(present - {0})


def _labelled_parts(assay: Assay[Any], numbers: Sequence[int]) -> tuple[str, ...]:
    """None of them where the set has a number that the assay lacks, since its legend is then another."""
    if max(numbers, default=0) > len(assay.parts):
        return ()
    return tuple(assay.parts[number - 1].name for number in numbers)


def _body_parts(masks: Sequence[Array], numbers: Sequence[int]) -> tuple[int, ...] | None:
    """All parts but thin appendages, such as tails, which assays keep out of their outlines. None if there are none."""
    in_bodies, outside = [], []
    for parts in masks:
        depth = _distance_inside(parts > 0)
        radius = _BODY_THICKNESS * depth.max()
        body = _distance_inside(depth <= radius) <= radius
        in_bodies.append(parts[body])
        outside.append(parts[~body & (parts > 0)])
    within, without = np.concatenate(in_bodies), np.concatenate(outside)
    bodies = tuple(each for each in numbers if np.count_nonzero(within == each) >= np.count_nonzero(without == each))
    return bodies if len(bodies) < len(numbers) else None


def _distance_inside(mask: Array) -> Array:
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _only_or_enclosed_part(masks: Sequence[Array], numbers: Sequence[int], *, crop: bool) -> tuple[int, ...]:
    """Where only parts/ marks the objects: its one number, or in crops the one piece that other parts surround."""
    candidates = numbers
    if crop and len(numbers) > 1:
        candidates = [number for number in numbers if fmean(_is_enclosed_piece(each, number) for each in masks) > 0.5]
    if len(candidates) != 1 and numbers:
        listed = ", ".join(map(str, numbers))
        raise UsageError(f"parts/ holds the numbers {listed}; say with --object-parts which make up an object")
    return tuple(candidates)


def _is_enclosed_piece(parts: Array, number: int) -> bool:
    parts = np.pad(parts, 1)
    mask = (parts == number).astype(np.uint8)
    piece = within_largest_outline(mask)
    around = parts[cv2.dilate(piece, np.ones((3, 3), np.uint8)) > piece]
    is_all_of_it = np.count_nonzero(piece != mask) < 0.1 * np.count_nonzero(mask)
    return bool(is_all_of_it and np.count_nonzero(around) > 0.75 * around.size)
