"""The picture with its findings drawn on."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.assays.declaration import Label
from appliance.assays.findings import FoundObject, Guide
from appliance.imaging.frame import Array, Frame

_GUIDE_COLOURS = {"include": (0, 90, 255), "exclude": (255, 100, 0)}
_DASHES = 6
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point integers with this many bits


def draw_overlay(
    frame: Frame, objects: Sequence[FoundObject], guides: Sequence[Guide], labels: Sequence[Label]
) -> Array:
    """RGB, of the frame's size. A ring has its label's colour, and is thin and dashed if the object is not counted."""
    pixels = frame.eight_bit
    image = pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    thickness = max(1, round(max(frame.width, frame.height) / 900))
    colours = {label.name: tuple(bytes.fromhex(label.colour.removeprefix("#"))) for label in labels}
    for guide in guides:
        _draw_lines(image, [np.array(guide.points)], _GUIDE_COLOURS[guide.kind], thickness)
    for found in objects:
        _draw_lines(image, _ring(found, margin=thickness + 1), colours[found.label], thickness + found.counted)
    return image


def _ring(found: FoundObject, margin: float) -> list[Array]:
    """The margin keeps the object's own edge visible."""
    angles = np.linspace(0, 2 * np.pi, 8 * _DASHES + 1)
    radii = np.array([found.width, found.height]) / 2 + margin
    points = found.centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])
    return [points] if found.counted else [points[start : start + 6] for start in range(0, 8 * _DASHES, 8)]


def _draw_lines(image: Array, lines: Sequence[Array], colour: tuple[int, ...], thickness: int) -> None:
    # Our pixel 0 spans 0 to 1, and OpenCV's -0.5 to 0.5.
    fixed_point = [np.rint((line - 0.5) * 2**_SHIFT).astype(np.int32) for line in lines]
    cv2.polylines(image, fixed_point, False, colour, thickness, cv2.LINE_AA, _SHIFT)
