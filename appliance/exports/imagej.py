"""A field's objects and parts as the zip that ImageJ's ROI Manager opens."""

import io
import math
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings, FoundObject
from appliance.exports.names import safe_name
from appliance.exports.tints import rgb
from appliance.exports.tracing import Polygon, trace_object, trace_parts

_WITH_SUBPIXEL_OVALS = 228  # a version of the format; before 223 an oval's bounds are whole pixels
_FARTHEST_CORNER = 60_535  # ImageJ reads a polygon's larger 16-bit coordinates as negative ones
_MOVE_TO, _LINE_TO, _CLOSE = 0, 1, 4  # the steps of a composite's path


def roi_zip(findings: Findings, assay: Assay[Any], *, position: int = 0, simulated: bool = False) -> bytes:
    """`position` is the page of a stack, from 1."""
    labels = {label.name: label for label in assay.labels}
    named = []
    for found in findings.objects:
        polygons = trace_object(findings, found)
        name = f"{found.id:04}-{found.label}{'' if found.counted else '-not-counted'}"
        named.append((name, labels[found.label], _traced(polygons) if polygons else _oval(found)))
    named += [(f"part-{part.name}", part, _traced(polygons)) for part, polygons in trace_parts(findings, assay.parts)]
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, label, roi in named:
            roi.name, roi.version, roi.position = name + "-simulated" * simulated, _WITH_SUBPIXEL_OVALS, position
            roi.stroke_color = bytes([255, *rgb(label.colour)])
            archive.writestr(f"{safe_name(roi.name)}.roi", roi.tobytes())
    return content.getvalue()


def _traced(polygons: list[Polygon]) -> ImagejRoi:
    """One ring is a polygon. Several pieces, a hole, or a place far into a whole slide need a composite."""
    rings = [ring for polygon in polygons for ring in polygon]
    corners = np.concatenate(rings)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    roi = ImagejRoi(left=left, top=top, right=right, bottom=bottom)
    if len(rings) == 1 and max(right, bottom) <= _FARTHEST_CORNER:
        roi.roitype, roi.n_coordinates, roi.integer_coordinates = ROI_TYPE.TRACED, len(corners), corners - (left, top)
        return roi
    steps = [np.column_stack([[_MOVE_TO] + [_LINE_TO] * (len(ring) - 1), ring]) for ring in rings]
    path = np.concatenate([np.append(each, _CLOSE) for each in steps]).astype(np.float32)
    roi.roitype, roi.shape_roi_size, roi.multi_coordinates = ROI_TYPE.RECT, len(path), path
    return roi


def _oval(found: FoundObject) -> ImagejRoi:
    return ImagejRoi(
        roitype=ROI_TYPE.OVAL,
        options=ROI_OPTIONS.SUB_PIXEL_RESOLUTION,
        left=math.floor(found.x),
        top=math.floor(found.y),
        right=math.ceil(found.x + found.width),
        bottom=math.ceil(found.y + found.height),
        xd=found.x,
        yd=found.y,
        widthd=found.width,
        heightd=found.height,
    )
