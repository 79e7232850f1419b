"""Pictures to show and to keep, made from the pixels that were analysed, so that marks and cells line up."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from threading import Lock

import cv2

from appliance.exports.shown import as_shown
from appliance.imaging.frame import Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.thumbnail import shrink
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline import Result
from appliance.store.slide_copies import open_copy

THUMBNAIL_SIDE_PX = 128
PICTURE_SIDE_PX = 2560
MOST_KEPT_BYTES = 64_000_000


def as_jpeg(frame: Frame, longest_side_px: int) -> bytes:
    pixels = frame.eight_bit
    scale = longest_side_px / max(frame.width, frame.height)
    if scale < 1:
        size = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
        pixels = shrink(pixels, size)
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


class ShownFrames:
    """Stored pictures in 8 bits. The last few stay decoded, as a gallery asks for each many times."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Path, int], Frame] = {}  # the least recently shown first
        self._decoding = Lock()  # one at a time: a decoded image can take hundreds of megabytes

    def frame(self, image: Path, result_id: int, load: Callable[[], Result]) -> Frame:
        with self._decoding:
            if (frame := self._kept.pop((image, result_id), None)) is None:
                result = load()
                frame = as_shown(stored_frame(image, result.page, result.pages), result.findings)
            self._kept[image, result_id] = frame
            while sum(each.pixels.nbytes for each in self._kept.values()) > max(MOST_KEPT_BYTES, frame.pixels.nbytes):
                del self._kept[next(iter(self._kept))]
            return frame


class ShownSlides:
    """Stored slides. The last few stay open, as a viewer asks for each many times."""

    def __init__(self) -> None:
        self._open = lru_cache(maxsize=2)(open_copy)
        self._opening = Lock()

    def slide(self, image: Path) -> WholeSlide:
        with self._opening:
            return self._open(image)


def as_png(frame: Frame) -> bytes:
    """Lossless, at the frame's own depth."""
    pixels = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2BGR) if frame.pixels.ndim == 3 else frame.pixels
    return cv2.imencode(".png", pixels)[1].tobytes()
