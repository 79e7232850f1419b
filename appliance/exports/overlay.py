"""The picture with its findings drawn on."""

import io
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings, FoundObject, Guide
from appliance.exports.shown import as_shown
from appliance.exports.slide_map import slide_map
from appliance.exports.tints import rgb, usual_tint
from appliance.exports.tracing import drawn_rings
from appliance.imaging.frame import Array, Frame
from appliance.imaging.whole_slide import WholeSlide

GUIDE_COLOURS = {"include": (0, 90, 255), "exclude": (255, 100, 0)}
_DASHES = 6
_STEPS = 8 * _DASHES
_DASH_PX = 4
_BADGE_PX = 4
# After the ring, as on the page. Each is its points, the degrees from x to one of them, and for a star how deep it is.
_SHAPES = (
    *((4, 45, 0), (4, 0, 0), (3, -90, 0), (3, 90, 0), (4, 0, 0.6)),
    *((3, 0, 0), (3, 180, 0), (4, 45, 0.6), (6, -90, 0.4), (3, -90, 0.75)),
    *((3, 90, 0.75), (3, 0, 0.75), (3, 180, 0.75)),
)
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point integers with this many bits


def overlay_jpeg(
    frame: Frame | WholeSlide,
    findings: Findings,
    guides: Sequence[Guide],
    assay: Assay[Any],
    longest_side_px: int | None = None,
    *,
    simulated: bool = False,
) -> bytes:
    if isinstance(frame, WholeSlide):
        frame, findings = slide_map(frame, findings, assay, longest_side_px)
    pixels = draw_overlay(frame, findings, guides, assay)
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


def draw_overlay(frame: Frame, findings: Findings, guides: Sequence[Guide], assay: Assay[Any]) -> Array:
    """RGB, of the frame's size. A mark has its label's colour and shape, and is dashed if it is not counted.

    An object with pixels of its own is outlined, and has the shape at its top right.
    """
    pixels = as_shown(frame, findings).pixels
    image = pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    thickness = max(1, round(max(frame.width, frame.height) / 900))
    colours = {label.name: rgb(label.colour) for label in assay.labels}
    shapes = {label.name: unit_outline(place) for place, label in enumerate(assay.labels)}
    if assay.parts or assay.levels:
        usual_tint(findings, assay).over(image)
    for guide in guides:
        _draw_lines(image, [np.array(guide.points)], GUIDE_COLOURS[guide.kind], thickness)
    for found in findings.objects:
        if rings := drawn_rings(findings, found):
            lines = [line for ring in rings for line in _outline(ring, 0 if found.counted else _DASH_PX * thickness)]
            if len(shapes) > 1:
                corner = max((point for ring in rings for point in ring.tolist()), key=lambda xy: xy[0] - xy[1])
                lines.append(corner + _BADGE_PX * thickness * (shapes[found.label] + (1, -1)))
            _draw_lines(image, lines, colours[found.label], thickness)
        else:
            mark = _mark(found, shapes[found.label], margin=thickness + 1)
            _draw_lines(image, mark, colours[found.label], thickness + found.counted)
    return image


def unit_outline(place: int) -> Array:
    """A closed line round the unit circle, whose shape tells the label at that place apart without its colour."""
    if place == 0:
        angles = np.linspace(0, 2 * np.pi, _STEPS + 1)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    points, degrees, depth = _SHAPES[(place - 1) % len(_SHAPES)]
    tip = 1 / np.cos(np.pi / points)
    radii = np.resize([tip, tip * (1 - depth) if depth else 1], 2 * points + 1)
    angles = np.radians(degrees) + np.linspace(0, 2 * np.pi, len(radii))
    corners = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return _along(corners, np.arange(len(radii)), np.linspace(0, 2 * points, _STEPS + 1))


def _along(line: Array, places: Array, wanted: Array) -> Array:
    return np.column_stack([np.interp(wanted, places, line[:, axis]) for axis in (0, 1)])


def _outline(ring: Array, dash_px: int) -> list[Array]:
    closed = np.vstack([ring, ring[0]])
    if not dash_px:
        return [closed]
    walked = np.append(0, np.hypot(*np.diff(closed, axis=0).T).cumsum())
    dashes = max(2, round(walked[-1] / (2 * dash_px)))
    return list(_along(closed, walked, np.linspace(0, walked[-1], 2 * dashes, endpoint=False)).reshape(-1, 2, 2))


def _mark(found: FoundObject, shape: Array, margin: float) -> list[Array]:
    """The margin keeps the object's own edge visible."""
    radii = np.array([found.width, found.height]) / 2 + margin
    points = found.centre + radii * shape
    return [points] if found.counted else [points[start : start + 6] for start in range(0, _STEPS, 8)]


def _draw_lines(image: Array, lines: Sequence[Array], colour: tuple[int, ...], thickness: int) -> None:
    # Our pixel 0 spans 0 to 1, and OpenCV's -0.5 to 0.5.
    fixed_point = [np.rint((line - 0.5) * 2**_SHIFT).astype(np.int32) for line in lines]
    cv2.polylines(image, fixed_point, False, colour, thickness, cv2.LINE_AA, _SHIFT)
