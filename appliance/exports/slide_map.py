"""A whole slide at a size that can be looked at, with each object filled in its label's colour."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings
from appliance.exports.tints import Tint, codes_within, rgb
from appliance.imaging.frame import Array, Frame
from appliance.imaging.whole_slide import Box, WholeSlide
from appliance.imaging.whole_slide.pyramid import fitting
from appliance.pipeline.sections import by_section

MAP_SIDE_PX = 3000
FILL_OPACITY = 130  # of 255
_MARGIN = 0.05


def slide_map(
    slide: WholeSlide, findings: Findings, assay: Assay[Any], longest_side_px: int | None
) -> tuple[Frame, Findings]:
    """The part of the slide that holds objects, and the findings in that picture's pixels, without their parts."""
    box = _occupied(findings)
    width, height = fitting(box.width, box.height, longest_side_px or MAP_SIDE_PX)
    objects = [
        replace(each, x=each.x - box.x, y=each.y - box.y).scaled(width / box.width, height / box.height)
        for each in findings.objects
    ]
    pixels = slide.read(box, (width, height))
    assert findings.id_mask is not None
    ids = codes_within(findings.id_mask, (findings.width, findings.height), box, (width, height))
    mapped = Findings(width, height, objects, id_mask=ids)
    _fill(mapped, ids, assay).over(pixels)
    _number_sections(pixels, mapped)
    return Frame(pixels), mapped


def _occupied(findings: Findings) -> Box:
    if not findings.objects:
        return Box(0, 0, findings.width, findings.height)
    boxes = np.array([(each.x, each.y, each.x + each.width, each.y + each.height) for each in findings.objects])
    near, far = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    room = _MARGIN * (far - near).max()
    near, far = np.maximum(near - room, 0), np.minimum(far + room, (findings.width, findings.height))
    return Box(*near.tolist(), *(far - near).tolist())


def _fill(findings: Findings, ids: Array, assay: Assay[Any]) -> Tint:
    places = {label.name: place for place, label in enumerate(assay.labels, 1)}
    codes = np.zeros(max([int(ids.max()), *(each.id for each in findings.objects)]) + 1, np.uint8)
    for each in findings.objects:
        codes[each.id] = places[each.label] * each.counted
    palette = [(0, 0, 0, 0), *((*rgb(label.colour), FILL_OPACITY) for label in assay.labels)]
    return Tint(codes[ids], np.array(palette, np.uint8))


def _number_sections(pixels: Array, findings: Findings) -> None:
    sections, scale = by_section(findings.objects), max(findings.width, findings.height) / 900
    for section, members in sections.items() if len(sections) > 1 else ():
        corner = round(min(each.x for each in members)), round(min(each.y for each in members) + 20 * scale)
        cv2.putText(pixels, str(section), corner, cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), 2, cv2.LINE_AA)
