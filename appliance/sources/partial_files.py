"""Telling a half-written image file from a whole one, where its decoder cannot."""

import os
from pathlib import Path

import numpy as np

from appliance.errors import RefusalError

BLANK_END_BYTES = 4096
BARE_FORMATS = (b"BM", b"II", b"MM")  # BMP and TIFF can hold bare pixels, with no checksum or end mark
JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


def has_blank_end(path: Path) -> bool:
    """Whether the file ends in what may be black pixels, or may be space reserved by its writer."""
    with path.open("rb") as file:
        if file.read(2) not in BARE_FORMATS or file.seek(0, os.SEEK_END) < BLANK_END_BYTES:
            return False
        file.seek(-BLANK_END_BYTES, os.SEEK_END)
        return not any(file.read())


def check_jpeg_is_filled(content: bytes) -> None:
    """A JPEG whose last scan runs into zeros decodes without complaint, to a picture that is partly invented."""
    if content.startswith(JPEG_START) and not any(content[-64:]) and content.rfind(JPEG_END) < content.rfind(JPEG_SCAN):
        raise RefusalError("the JPEG file was not written to its end")


def is_completed_by(earlier: bytes, later: bytes) -> bool:
    """Whether `later` is `earlier` with bytes appended or zeros filled in: the same file, written further."""
    before = np.frombuffer(earlier.rstrip(b"\0"), np.uint8)
    after = np.frombuffer(later, np.uint8)[: len(before)]
    return len(after) == len(before) and bool(np.all((before == after) | (before == 0)))
