"""A field's objects as the zip that ImageJ's ROI Manager opens."""

import io
import math
from collections.abc import Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from appliance.assays.declaration import Label
from appliance.assays.findings import FoundObject
from appliance.exports.names import safe_name
from appliance.exports.overlay import rgb
from appliance.pipeline import Result

_WITH_SUBPIXEL_OVALS = 228  # a version of the format; before 223 an oval's bounds are whole pixels


def roi_zip(result: Result, labels: Sequence[Label], *, simulated: bool = False) -> bytes:
    colours = {label.name: rgb(label) for label in labels}
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for found in result.objects:
            roi = _oval(found, colours[found.label], result.page if result.pages > 1 else 0)
            roi.name += "-simulated" * simulated
            archive.writestr(f"{safe_name(roi.name)}.roi", roi.tobytes())
    return content.getvalue()


def _oval(found: FoundObject, colour: Sequence[int], position: int) -> ImagejRoi:
    return ImagejRoi(
        name=f"{found.id:04}-{found.label}{'' if found.counted else '-not-counted'}",
        version=_WITH_SUBPIXEL_OVALS,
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
        stroke_color=bytes([255, *colour]),
        position=position,
    )
