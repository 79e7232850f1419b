"""The formats that hold one picture and no calibration: PNG, JPEG, BMP and WebP.

Pillow reads the header and OpenCV the pixels: Pillow cuts 16-bit colour to 8 bits, and OpenCV
cannot tell a size without decoding.
"""

import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np
from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin

from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.imaging.limits import check_dimensions
from appliance.imaging.reading import damaged
from appliance.imaging.unfilled import check_compressed_end, check_filled

_HEAD_BYTES = 32
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type


@dataclass(frozen=True)
class Header:
    """`channels` and `bits` are as stored. Pillow's modes say what it would decode to."""

    width: int
    height: int
    channels: int
    bits: int = 8


def _jpeg_header(stream: BinaryIO, head: bytes) -> Header:
    header = JpegImagePlugin.JpegImageFile(stream)
    return Header(*header.size, len(header.getbands()))


def _png_header(stream: BinaryIO, head: bytes) -> Header:
    return Header(*PngImagePlugin.PngImageFile(stream).size, _PNG_CHANNELS[head[25]], head[24])


def _bmp_header(stream: BinaryIO, head: bytes) -> Header:
    header = BmpImagePlugin.BmpImageFile(stream)
    channels = len(header.getbands())
    # The oldest BMP header is 12 bytes.
    return Header(*header.size, channels, head[24 if head[14] == 12 else 28] if channels == 1 else 8)


def _webp_header(stream: BinaryIO, head: bytes) -> Header:
    """Pillow would read the whole file and allocate its pixels."""
    if 8 + int.from_bytes(head[4:8], "little") > stream.seek(0, io.SEEK_END):
        raise ValueError
    if head[12:16] == b"VP8X":
        width, height = (1 + int.from_bytes(head[at : at + 3], "little") for at in (24, 27))
        return Header(width, height, 4 if head[20] & 0x10 else 3)
    if head[12:16] == b"VP8L":
        packed = int.from_bytes(head[21:25], "little")
        return Header(1 + (packed & 0x3FFF), 1 + (packed >> 14 & 0x3FFF), 3 + (packed >> 28 & 1))
    width, height = (int.from_bytes(head[at : at + 2], "little") & 0x3FFF for at in (26, 28))
    return Header(width, height, 3)


@dataclass(frozen=True)
class PhotoFormat:
    name: str
    signature: re.Pattern[bytes]
    read_header: Callable[[BinaryIO, bytes], Header]


FORMATS = (
    PhotoFormat("JPEG", re.compile(rb"\xff\xd8\xff"), _jpeg_header),
    PhotoFormat("PNG", re.compile(rb"\x89PNG"), _png_header),
    PhotoFormat("BMP", re.compile(rb"BM.{13}\0\0\0", re.DOTALL), _bmp_header),
    PhotoFormat("WebP", re.compile(rb"RIFF.{4}WEBP", re.DOTALL), _webp_header),
)


class Photo:
    def __init__(self, stream: BinaryIO, photo_format: PhotoFormat) -> None:
        self._stream, self._format = stream, photo_format.name
        head = stream.read(_HEAD_BYTES)
        stream.seek(0)
        try:
            header = photo_format.read_header(stream, head)
        except (OSError, SyntaxError, ValueError, LookupError):  # Pillow's word for a bad header is SyntaxError
            raise RefusalError(damaged(self._format)) from None
        self._data_start = stream.tell()
        check_dimensions(header.width, header.height)
        self.pages = self.planes = 1
        self.channels, self.bits = header.channels, header.bits
        self.plane_bytes = header.width * header.height * max(3, header.channels) * math.ceil(header.bits / 8)

    def frame(self, index: int) -> Frame:
        self._stream.seek(0)
        content = self._stream.read()
        if self._format == "JPEG" and not _is_filled(content, self._data_start):
            raise RefusalError(damaged(self._format))
        if self._format == "WebP":
            check_compressed_end(content[: 8 + int.from_bytes(content[4:8], "little")])
        is_rgb = self.channels == 3 and self.bits == 8  # the decoders can then give RGB order themselves
        try:
            flags = cv2.IMREAD_COLOR_RGB if is_rgb else cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
            pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
        except cv2.error:
            pixels = None
        if pixels is None:
            raise RefusalError(damaged(self._format))
        if self._format == "BMP":
            is_top_down = int.from_bytes(content[22:26], "little", signed=True) < 0
            check_filled(np.atleast_3d(pixels if is_top_down else pixels[::-1]))
        return Frame(pixels if is_rgb or pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels))


def _is_filled(jpeg: bytes, first_scan: int) -> bool:
    """A copy that stopped half-way may leave zeros, which decode without complaint to a partly invented picture."""
    end = jpeg.rfind(_JPEG_END, first_scan)
    return end >= 0 and (any(jpeg[-64:]) or end > jpeg.rfind(_JPEG_SCAN))
