"""Reading a data set's masks, and making objects of them."""

from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

MASKS, PARTS = "masks", "parts"
_MERGED_SOLIDITY, _MERGED_AREAS = 0.92, 1.4


def has_folder(image: LabelledImage, folder: str) -> bool:
    return _mask_path(image, folder).parent.is_dir()


def has_parts(image: LabelledImage) -> bool:
    return image.has_parts is not False and has_folder(image, PARTS)


def read_mask(image: LabelledImage, folder: str, shape: tuple[int, ...] | None = None) -> Array:
    """The numbers in FOLDER/STEM.png as they are stored, also where the file has a palette."""
    from PIL import Image

    path = _mask_path(image, folder)
    try:
        with Image.open(path) as picture:
            mask = np.asarray(picture)
    except FileNotFoundError:
        raise UsageError(f"{path} is missing") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"{path} cannot be read: {error}") from None
    if mask.ndim != 2:
        raise UsageError(f"{path} has {mask.shape[2]} channels; a mask has one, with a number in each pixel")
    if shape and mask.shape != shape:
        raise UsageError(f"{path} is {mask.shape[1]} x {mask.shape[0]} pixels, and should be {shape[1]} x {shape[0]}")
    return mask.astype(np.int32)


def labelled_objects(
    image: LabelledImage, object_parts: Collection[int] | None, *, crop: bool, shape: tuple[int, ...] | None = None
) -> tuple[Outlines, list[int]]:
    """The image's objects, cut down to `object_parts`, and the numbers of the outlines that hold several."""
    if has_folder(image, MASKS):
        ids = read_mask(image, MASKS, shape)
        if object_parts and has_parts(image):
            ids *= np.isin(read_mask(image, PARTS, ids.shape), list(object_parts))
        return Outlines.of_mask(ids), []
    parts = read_mask(image, PARTS, shape)
    inside = (np.isin(parts, list(object_parts)) if object_parts else parts > 0).astype(np.uint8)
    if crop:
        return Outlines.of_mask(inside), []
    regions = Outlines.of_mask(cv2.connectedComponents(inside)[1])
    return regions, merged_outlines(regions)


def merged_outlines(regions: Outlines) -> list[int]:
    """Connected regions that are too large and too waisted to be one object."""
    from skimage.morphology import convex_hull_image

    if not len(regions):
        return []
    areas = np.bincount(regions.ids.ravel())[1:]
    merged = []
    for number in (np.flatnonzero(areas > _MERGED_AREAS * np.median(areas)) + 1).tolist():
        hull = convex_hull_image(regions.ids[regions.window(number)] == number)  # type: ignore[no-untyped-call]
        if areas[number - 1] < _MERGED_SOLIDITY * np.count_nonzero(hull):
            merged.append(number)
    return merged


def _mask_path(image: LabelledImage, folder: str) -> Path:
    return image.dataset / folder / f"{image.path.stem}.png"
