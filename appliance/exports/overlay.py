"""The picture with its findings drawn on."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from appliance.assays.declaration import Label
from appliance.assays.findings import FoundObject, Guide
from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Result

GUIDE_COLOURS = {"include": (0, 90, 255), "exclude": (255, 100, 0)}
_DASHES = 6
# After the ring, as on the page: a box, a diamond, a triangle. Each is its corners and the angle of one of them.
_POLYGONS = ((4, np.pi / 4), (4, 0.0), (3, -np.pi / 2), (6, 0.0), (3, np.pi / 2))
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point integers with this many bits


def overlay_jpeg(
    frame: Frame,
    result: Result,
    labels: Sequence[Label],
    longest_side_px: int | None = None,
    *,
    simulated: bool = False,
) -> bytes:
    pixels = draw_overlay(frame, result.objects, result.guides, labels)
    if simulated:
        scale = frame.width / 900
        origin = round(12 * scale), round(36 * scale)
        cv2.rectangle(pixels, (0, 0), (round(200 * scale), round(50 * scale)), (0, 0, 0), cv2.FILLED)
        cv2.putText(pixels, "SIMULATED", origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), 2, cv2.LINE_AA)
    image, content = Image.fromarray(pixels), io.BytesIO()
    if longest_side_px:
        image.thumbnail((longest_side_px, longest_side_px))
    image.save(content, "JPEG", quality=92)
    return content.getvalue()


def draw_overlay(
    frame: Frame, objects: Sequence[FoundObject], guides: Sequence[Guide], labels: Sequence[Label]
) -> Array:
    """RGB, of the frame's size. A mark has its label's colour and shape, and is dashed if it is not counted."""
    pixels = frame.eight_bit
    image = pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    thickness = max(1, round(max(frame.width, frame.height) / 900))
    colours = {label.name: rgb(label) for label in labels}
    shapes = {label.name: unit_outline(place) for place, label in enumerate(labels)}
    for guide in guides:
        _draw_lines(image, [np.array(guide.points)], GUIDE_COLOURS[guide.kind], thickness)
    for found in objects:
        mark = _mark(found, shapes[found.label], margin=thickness + 1)
        _draw_lines(image, mark, colours[found.label], thickness + found.counted)
    return image


def rgb(label: Label) -> tuple[int, ...]:
    return tuple(bytes.fromhex(label.colour.removeprefix("#")))


def unit_outline(place: int) -> Array:
    """A closed line round the unit circle, whose shape tells the label at that place apart without its colour."""
    angles = np.linspace(0, 2 * np.pi, 8 * _DASHES + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    if place == 0:
        return circle
    corners, start = _POLYGONS[(place - 1) % len(_POLYGONS)]
    polygon: Array = circle / np.cos((angles - start) % (2 * np.pi / corners) - np.pi / corners)[:, None]
    return polygon


def _mark(found: FoundObject, shape: Array, margin: float) -> list[Array]:
    """The margin keeps the object's own edge visible."""
    radii = np.array([found.width, found.height]) / 2 + margin
    points = found.centre + radii * shape
    return [points] if found.counted else [points[start : start + 6] for start in range(0, 8 * _DASHES, 8)]


def _draw_lines(image: Array, lines: Sequence[Array], colour: tuple[int, ...], thickness: int) -> None:
    # Our pixel 0 spans 0 to 1, and OpenCV's -0.5 to 0.5.
    fixed_point = [np.rint((line - 0.5) * 2**_SHIFT).astype(np.int32) for line in lines]
    cv2.polylines(image, fixed_point, False, colour, thickness, cv2.LINE_AA, _SHIFT)
