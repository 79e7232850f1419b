"""Masks as polygons. They run along the pixels' edges, so each encloses exactly its pixels."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from appliance.assays.declaration import Label
from appliance.assays.findings import Findings, FoundObject
from appliance.imaging.frame import Array

Polygon = list[Array]  # the outer ring and then the holes, each (n, 2) whole x and y

_BEVEL_PX, _TOLERANCE_PX = 1.5, 0.4


def trace(mask: Array, origin: tuple[int, int] = (0, 0)) -> list[Polygon]:
    """A polygon for each piece of a boolean mask, whose top left corner lies at `origin`.

    Pixels that share only a corner are separate pieces: a ring that touches itself is no valid GeoJSON polygon.
    """
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    pixels = mask[top : top + height, left : left + width].view(np.uint8)
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(pixels, connectivity=4)
    return [
        _rings(pieces[y : y + high, x : x + wide] == number, origin[0] + left + x, origin[1] + top + y)
        for number, (x, y, wide, high) in enumerate(boxes[1:, :4].tolist(), start=1)
    ]


def _rings(piece: Array, x: int, y: int) -> Polygon:
    # OpenCV follows the middles of the outermost pixels. At twice the size, each of those lies next to a corner.
    doubled = cv2.resize(piece.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contours, _ = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(2 * x + 1, 2 * y + 1))
    rings = []
    for contour in contours:
        corners = contour[:, 0] // 2
        is_new = np.append((corners[0] != corners[-1]).any(), (corners[1:] != corners[:-1]).any(axis=1))
        rings.append(corners[is_new])
    return rings


def trace_object(findings: Findings, found: FoundObject) -> list[Polygon]:
    """Empty where it has no pixels of its own."""
    return _in_picture(findings, _in_mask(findings, found))


def _in_picture(findings: Findings, polygons: list[Polygon]) -> list[Polygon]:
    """A whole slide's masks are coarser than its picture."""
    if findings.overview_size is None:
        return polygons
    return [[np.rint(ring * findings.mask_scale).astype(np.int32) for ring in polygon] for polygon in polygons]


def _in_mask(findings: Findings, found: FoundObject) -> list[Polygon]:
    if findings.id_mask is None:
        return []
    if findings.overview_size:
        found = found.scaled(*(1 / each for each in findings.mask_scale))
    left, top = (max(math.floor(each) - 1, 0) for each in (found.x, found.y))
    right, bottom = math.ceil(found.x + found.width) + 1, math.ceil(found.y + found.height) + 1
    return trace(findings.id_mask[top:bottom, left:right] == found.id, (left, top))


def trace_parts(findings: Findings, parts: Sequence[Label]) -> Iterator[tuple[Label, list[Polygon]]]:
    """Those that the field shows."""
    for number, part in enumerate(parts, start=1):
        if findings.parts_mask is not None and (polygons := trace(findings.parts_mask == number)):
            yield part, _in_picture(findings, polygons)


def drawn_rings(findings: Findings, found: FoundObject) -> list[Array]:
    """Its outlines without the pixels' steps, for showing."""
    rings = [_smoothed(ring) for polygon in _in_mask(findings, found) for ring in polygon]
    return [np.rint(ring * findings.mask_scale) for ring in rings] if findings.overview_size else rings


def _smoothed(ring: Array) -> Array:
    """Cuts every corner off, which turns a staircase into the slope that it stands for."""
    following = np.concatenate([ring[1:], ring[:1]])
    inset = ((following - ring) / 2).clip(-_BEVEL_PX, _BEVEL_PX)
    bevelled = np.concatenate([ring + inset, following - inset], axis=1, dtype=np.float32).reshape(-1, 2)
    return cv2.approxPolyDP(bevelled, _TOLERANCE_PX, closed=True)[:, 0]


def outlines_json(findings: Findings | None) -> dict[int, list[list[float]]]:
    """By id, for the objects that have pixels. A ring is x, y, x, y and so on."""
    if findings is None or findings.id_mask is None:
        return {}
    traced = {each.id: [ring.ravel().tolist() for ring in drawn_rings(findings, each)] for each in findings.objects}
    return {number: rings for number, rings in traced.items() if rings}
