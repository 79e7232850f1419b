"""A slide as levels of falling resolution, and any part of it at any size."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.frame import Array, PixelSize

DAMAGED = "the slide is truncated or damaged"
GLASS = 255

_BLOCK_PX = 2048  # of a level, each way, are in memory at once
_NEAR_ENOUGH = 1.03  # levels are seldom exact halves

Size = tuple[int, int]  # width, height


class Box(NamedTuple):
    """In the pixels of full resolution."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Level:
    """`read` takes x, y, width and height within the level, in its own pixels, and gives 8-bit RGB."""

    width: int
    height: int
    read: Callable[[int, int, int, int], Array]


@dataclass(frozen=True)
class WholeSlide:
    """`levels` begin with full resolution. Safe to share between threads.

    `scanned_from` is the top left corner of the scanned part, where a format's picture spans the whole glass.
    """

    path: Path
    levels: tuple[Level, ...]
    pixel_size: PixelSize | None
    channels: int = 3
    scanned_from: tuple[int, int] = (0, 0)

    @property
    def width(self) -> int:
        return self.levels[0].width

    @property
    def height(self) -> int:
        return self.levels[0].height

    def try_levels(self) -> None:
        """Decodes the middle of each."""
        for level in self.levels:
            level.read(level.width // 2, level.height // 2, 1, 1)

    def whole(self, size: Size) -> Array:
        return self.read(Box(0, 0, self.width, self.height), size)

    def fitted(self, longest_side_px: int) -> Array:
        """All of it. It may be up to three times smaller than asked, where a level has that size and so is quick."""
        sides = [max(each.width, each.height) for each in self.levels]
        side = max((each for each in sides if longest_side_px / 3 <= each <= longest_side_px), default=longest_side_px)
        return self.whole(fitting(self.width, self.height, side))

    def read(self, box: Box, size: Size) -> Array:
        """8-bit RGB, from the coarsest level that has the detail. What lies beyond the slide is glass."""
        wanted = self.width * size[0] / box.width / _NEAR_ENOUGH
        level = min((each for each in self.levels if each.width >= wanted), key=_width, default=self.levels[0])
        across, down = level.width / self.width, level.height / self.height
        pixels = np.empty((size[1], size[0], 3), np.uint8)
        for (rows, top, height), (columns, left, width) in product(
            _blocks(box.y * down, box.height * down, size[1]), _blocks(box.x * across, box.width * across, size[0])
        ):
            block = _padded(level, left, top, width, height)
            pixels[rows, columns] = _resized(block, (columns.stop - columns.start, rows.stop - rows.start))
        return pixels


def fitting(width: float, height: float, longest_side_px: int) -> Size:
    scale = min(1.0, longest_side_px / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (RefusalError, ImportError, MemoryError):
        raise
    except Exception as error:  # the readers and their codecs share no base class of errors
        raise RefusalError(f"{DAMAGED}: {error}") from None


def _width(level: Level) -> int:
    return level.width


def _blocks(start: float, length: float, pixels: int) -> list[tuple[slice, int, int]]:
    """Along one axis: each block's place in the answer, and its start and length in the level."""
    cuts = np.linspace(0, pixels, min(ceil(length / _BLOCK_PX), pixels) + 1).round().astype(int).tolist()
    edges = [(cut, round(start + cut * length / pixels)) for cut in cuts]
    return [(slice(first, last), near, max(far - near, 1)) for (first, near), (last, far) in pairwise(edges)]


def _padded(level: Level, x: int, y: int, width: int, height: int) -> Array:
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, level.width), min(y + height, level.height)
    if (right - left, bottom - top) == (width, height):
        return level.read(x, y, width, height)
    block = np.full((height, width, 3), GLASS, np.uint8)
    if left < right and top < bottom:
        block[top - y : bottom - y, left - x : right - x] = level.read(left, top, right - left, bottom - top)
    return block


def _resized(block: Array, size: Size) -> Array:
    return cv2.resize(block, size, interpolation=cv2.INTER_AREA if size[0] < block.shape[1] else cv2.INTER_LINEAR)
