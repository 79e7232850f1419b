"""Opens an image file, whatever its format. Bad input raises `RefusalError` with the cause.

The decoders run in the caller's process. `guarded_reading` is for files that may hang or crash them.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Protocol

from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.imaging.limits import check_file_size

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_VENDORS = re.compile(
    rb"(?P<ND2>\xda\xce\xbe\x0a)|(?P<CZI>ZISRAWFILE)|(?P<LIF>\x70\0\0\0.{4}\x2a.{4}<\0)",
    re.DOTALL,
)
_HEAD_BYTES = 32


class HiddenStackError(RefusalError):
    """A TIFF has more planes than its pages show."""


class ImageFile(Protocol):
    """`channels` and `bits` are those of the first page, as stored.

    A plane is one picture with all its channels, which a TIFF may keep on several pages.
    `plane_bytes` is what the largest takes, decoded.
    """

    channels: int
    bits: int
    pages: int
    planes: int
    plane_bytes: int

    def frame(self, index: int) -> Frame:
        """Decodes a plane, counted from 0: upright, without alpha."""


def open_image(content: bytes | BinaryIO) -> ImageFile:
    """Checks the limits and decodes nothing. The format is told by the content, never by the name."""
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    check_file_size(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    # Each reader is imported when first needed.
    if head.startswith(TIFF_SIGNATURES):
        from appliance.imaging.tiff import Tiff

        return Tiff(stream)
    if vendor := _VENDORS.match(head):
        from appliance.imaging.vendors import VendorFile

        return VendorFile(stream, str(vendor.lastgroup))

    from appliance.imaging.photo import FORMATS, Photo

    for photo_format in FORMATS:
        if photo_format.signature.match(head):
            return Photo(stream, photo_format)
    raise RefusalError("not an image, or not in a format that can be read: PNG, JPEG, TIFF, BMP, WebP, ND2, LIF or CZI")


def damaged(format_name: str) -> str:
    return f"the {format_name} file is truncated or damaged"


@contextmanager
def refusing_damage(format_name: str) -> Iterator[None]:
    try:
        yield
    except (RefusalError, ImportError, MemoryError):
        raise
    except LookupError:  # its text is a bare key or number
        raise RefusalError(damaged(format_name)) from None
    except Exception as error:  # the libraries and their codecs share no base class of errors
        raise RefusalError(f"{damaged(format_name)}: {error}") from None
