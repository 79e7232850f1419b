"""Telling a half-written image file from a whole one, where its decoder cannot."""

import os
from pathlib import Path

import numpy as np

BLANK_END_BYTES = 4096
HEAD_BYTES = 4096
BARE_FORMATS = (b"BM", b"II", b"MM")  # BMP and TIFF can hold bare pixels, with no checksum or end mark


def has_blank_end(path: Path) -> bool:
    """Whether the file ends in what may be black pixels, or may be space reserved by its writer."""
    with path.open("rb") as file:
        if file.read(2) not in BARE_FORMATS or file.seek(0, os.SEEK_END) < BLANK_END_BYTES:
            return False
        file.seek(-BLANK_END_BYTES, os.SEEK_END)
        return not any(file.read())


def has_body_of(earlier: bytes, later: bytes) -> bool:
    """As `is_completed_by`, for writers that put the header right at the end."""
    return len(earlier.rstrip(b"\0")) > 2 * HEAD_BYTES and is_completed_by(earlier[HEAD_BYTES:], later[HEAD_BYTES:])


def is_completed_by(earlier: bytes, later: bytes) -> bool:
    """Whether `later` is `earlier` with bytes appended or zeros filled in: the same file, written further."""
    before = np.frombuffer(earlier.rstrip(b"\0"), np.uint8)
    after = np.frombuffer(later, np.uint8)[: len(before)]
    return len(after) == len(before) and bool(np.all((before == after) | (before == 0)))
