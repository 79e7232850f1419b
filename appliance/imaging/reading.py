"""Opens an image file's bytes, whatever its format. Bad input raises `RefusalError` with the cause."""

from typing import Protocol

from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.imaging.limits import check_file_size

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class ImageFile(Protocol):
    """`channels` and `bits` are those of the first page, as stored."""

    channels: int
    bits: int
    pages: int

    def frame(self, index: int) -> Frame:
        """Decodes a page, counted from 0: upright, grey or RGB, without alpha."""


def open_image(content: bytes) -> ImageFile:
    """The format is told by the content, never by the name. Each reader is imported when first needed."""
    check_file_size(len(content))
    if content.startswith(TIFF_SIGNATURES):
        from appliance.imaging.tiff import Tiff

        return Tiff(content)

    from appliance.imaging.photo import FORMATS, Photo

    for photo_format in FORMATS:
        if photo_format.signature.match(content):
            return Photo(content, photo_format)
    raise RefusalError("not an image, or not in a format that can be read: PNG, JPEG, TIFF, BMP or WebP")
