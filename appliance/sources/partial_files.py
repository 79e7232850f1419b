"""Telling a half-written image file from a whole one, where its decoder cannot."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.guard import call_guarded
from appliance.imaging.guarded_reading import open_guarded
from appliance.imaging.limits import TooLargeError
from appliance.imaging.unfilled import FEWEST_BLANK_BYTES
from appliance.imaging.whole_slide import is_slide

HEAD_BYTES = 4096
BARE_FORMATS = (b"BM", b"II", b"MM")  # BMP and TIFF can hold bare pixels, with no checksum or end mark
_SEARCHED_BYTES, _BLOCK_BYTES, _OVER_OWN_BLACK = 16_000_000, 256, 4


def has_blank_end(path: Path) -> bool:
    """Whether the file ends in far more zeros than its picture has elsewhere, as reserved space does."""
    try:
        with path.open("rb") as file:
            if file.read(2) not in BARE_FORMATS or (size := file.seek(0, os.SEEK_END)) < FEWEST_BLANK_BYTES:
                return False
            file.seek(-FEWEST_BLANK_BYTES, os.SEEK_END)
            if any(file.read(FEWEST_BLANK_BYTES)):
                return False
            file.seek(max(0, size - _SEARCHED_BYTES))
            end = np.frombuffer(file.read(_SEARCHED_BYTES), np.uint8)
    except OSError:  # reading it in full will name the cause
        return False
    blocks = end[len(end) % _BLOCK_BYTES :].reshape(-1, _BLOCK_BYTES)
    gaps = np.diff(np.r_[np.flatnonzero(blocks.any(axis=1)), len(blocks)]) - 1
    if len(gaps) > 1 and gaps[-1] <= _OVER_OWN_BLACK * gaps[:-1].max():
        return False
    with suppress(RefusalError):
        return not (call_guarded(0, _is_compressed, path.absolute()) or _is_past_a_limit(path))
    return False


def _is_past_a_limit(path: Path) -> bool:
    """Then it is refused however it is filled."""
    try:
        with open_guarded(path):
            return False
    except RefusalError as refusal:
        return isinstance(refusal, TooLargeError) and not is_slide(path)


def _is_compressed(path: Path) -> bool:
    """Its decoder then notices what is missing, and the zeros may be padding, as Zeiss's programs write."""
    import tifffile

    with suppress(Exception), tifffile.TiffFile(path, is_lsm=False, is_ndpi=False, is_scanimage=False) as file:
        return file.pages.first.compression != tifffile.COMPRESSION.NONE
    return False


def has_body_of(earlier: bytes, later: bytes) -> bool:
    """As `is_completed_by`, for writers that put the header right at the end."""
    return len(earlier.rstrip(b"\0")) > 2 * HEAD_BYTES and is_completed_by(earlier[HEAD_BYTES:], later[HEAD_BYTES:])


def is_completed_by(earlier: bytes, later: bytes) -> bool:
    """Whether `later` is `earlier` with bytes appended or zeros filled in: the same file, written further."""
    before = np.frombuffer(earlier.rstrip(b"\0"), np.uint8)
    after = np.frombuffer(later, np.uint8)[: len(before)]
    return len(after) == len(before) and bool(np.all((before == after) | (before == 0)))
