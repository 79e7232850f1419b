"""The ways in which one 8-bit field may be saved, each as a file's bytes."""

import io
from collections.abc import Callable

import cv2
import numpy as np
import tifffile

from appliance.imaging.frame import Array

LARGER = "2.5 times larger"


def tiff(pixels: Array, **options: object) -> bytes:
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def _jpeg(pixels: Array) -> bytes:
    bgr = pixels[..., ::-1] if pixels.ndim == 3 else pixels
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def twelve_bits(pixels: Array, offset: int = 0) -> Array:
    """The lower bits are filled, as a camera's are."""
    return 16 * pixels.astype(np.uint16) + np.random.default_rng(0).integers(0, 16, pixels.shape, np.uint16) + offset


ENCODINGS: dict[str, Callable[[Array], bytes]] = {
    "JPEG of quality 90": _jpeg,
    "LZW TIFF": lambda pixels: tiff(pixels, compression="lzw"),
    "12 bits in 16": lambda pixels: tiff(twelve_bits(pixels)),
    **{
        f"12 bits on an offset of {offset}": lambda pixels, offset=offset: tiff(twelve_bits(pixels, offset))
        for offset in (1000, 8000, 32768)
    },
    "a quarter turn": lambda pixels: tiff(np.rot90(pixels)),
    LARGER: lambda pixels: tiff(cv2.resize(pixels, None, fx=2.5, fy=2.5, interpolation=cv2.INTER_CUBIC)),
}
