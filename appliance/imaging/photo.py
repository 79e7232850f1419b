"""The formats that hold one picture and no calibration: PNG, JPEG, BMP and WebP.

Pillow reads the header and OpenCV the pixels: Pillow cuts 16-bit colour to 8 bits, and OpenCV
cannot tell a size without decoding.
"""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import BmpImagePlugin, ImageFile, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.imaging.limits import check_dimensions

_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type


@dataclass(frozen=True)
class PhotoFormat:
    name: str
    signature: re.Pattern[bytes]
    read_header: Callable[[io.BytesIO], ImageFile.ImageFile]


FORMATS = (
    PhotoFormat("JPEG", re.compile(rb"\xff\xd8\xff"), JpegImagePlugin.JpegImageFile),
    PhotoFormat("PNG", re.compile(rb"\x89PNG"), PngImagePlugin.PngImageFile),
    PhotoFormat("BMP", re.compile(rb"BM.{13}\0\0\0", re.DOTALL), BmpImagePlugin.BmpImageFile),
    PhotoFormat("WebP", re.compile(rb"RIFF.{4}WEBP", re.DOTALL), WebPImagePlugin.WebPImageFile),
)


class Photo:
    def __init__(self, content: bytes, photo_format: PhotoFormat) -> None:
        self._content = content
        self._damage = f"the {photo_format.name} file is truncated or damaged"
        stream = io.BytesIO(content)
        try:
            header = photo_format.read_header(stream)
        except (OSError, SyntaxError, ValueError):  # Pillow's word for a bad header is SyntaxError
            raise RefusalError(self._damage) from None
        check_dimensions(*header.size)
        if photo_format.name == "JPEG" and not _is_filled(content, stream.tell()):
            raise RefusalError(self._damage)
        self.pages = 1
        self.channels, self.bits = len(header.getbands()), 8
        # Pillow's modes say what it would decode to, so the stored depths come from the header's bytes.
        if photo_format.name == "PNG":
            self.channels, self.bits = _PNG_CHANNELS[content[25]], content[24]
        elif photo_format.name == "BMP" and self.channels == 1:
            self.bits = content[24 if content[14] == 12 else 28]  # the oldest BMP header is 12 bytes

    def frame(self, index: int) -> Frame:
        try:
            pixels = cv2.imdecode(np.frombuffer(self._content, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
        except cv2.error:
            pixels = None
        if pixels is None:
            raise RefusalError(self._damage)
        return Frame(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels) if pixels.ndim == 3 else pixels)


def _is_filled(jpeg: bytes, first_scan: int) -> bool:
    """A copy that stopped half-way may leave zeros, which decode without complaint to a partly invented picture."""
    end = jpeg.rfind(_JPEG_END, first_scan)
    return end >= 0 and (any(jpeg[-64:]) or end > jpeg.rfind(_JPEG_SCAN))
