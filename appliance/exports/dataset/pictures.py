"""A field's picture and masks as files."""

import io

import cv2
import numpy as np
import tifffile

from appliance.assays.findings import Findings
from appliance.imaging.channels import Colour
from appliance.imaging.frame import Array, Frame


def picture_file(frame: Frame) -> tuple[str, bytes]:
    """Its suffix and content. It reads back as the very pixels that were analysed, whatever file they came in."""
    pixels, content = frame.pixels, io.BytesIO()
    if frame.channels:
        said = [
            ({"Name": each.name} if each.name else {}) | ({"Color": _ome_colour(each.colour)} if each.colour else {})
            for each in frame.channels
        ]
        planes, metadata = np.stack([each.plane for each in frame.channels]), {"axes": "CYX", "Channel": said}
        tifffile.imwrite(content, planes, ome=True, photometric="minisblack", compression="zlib", metadata=metadata)
    elif pixels.dtype in (np.uint8, np.uint16):
        return ".png", png(pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    else:
        tifffile.imwrite(content, pixels, photometric="minisblack" if pixels.ndim == 2 else "rgb", compression="zlib")
    return ".tif", content.getvalue()


def _ome_colour(colour: Colour) -> int:
    return int.from_bytes(bytes([*(round(255 * share) for share in colour), 255]), signed=True)


def numbered_in_order(findings: Findings, ids: Array) -> Array:
    """The first object is 1, the next 2, and so on, without the gaps that review leaves."""
    numbers = np.zeros(max([int(ids.max()), *(each.id for each in findings.objects)]) + 1, np.uint16)
    numbers[[each.id for each in findings.objects]] = np.arange(1, len(findings.objects) + 1)
    return numbers[ids]


def png(pixels: Array) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()
