"""Reads image files as `reading` does, but in a guarded process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from appliance.imaging.files import opened
from appliance.imaging.frame import Frame
from appliance.imaging.guard import DecoderLostError, Guard, guard
from appliance.imaging.limits import MOST_BYTES
from appliance.imaging.reading import HiddenStackError, ImageFile, open_image

if TYPE_CHECKING:
    from appliance.imaging.tiff import Tiff


@dataclass(frozen=True)
class Facts:
    """As in `ImageFile`."""

    channels: int
    bits: int
    pages: int
    planes: int
    plane_bytes: int


class GuardedImage:
    def __init__(self, loan: Guard, source: bytes | Path) -> None:
        self._loan, self._source = loan, source if isinstance(source, bytes) else source.absolute()
        self._size = len(source) if isinstance(source, bytes) else _size_of(source)
        self._lost: DecoderLostError | None = None
        self._is_open = False
        self.facts = loan.twice_if_need_be(self._open)

    def frame(self, index: int, *, of_page: bool = False) -> Frame:
        """With `of_page`, a TIFF's page by itself. Once the decoder is lost, the file is not tried again."""
        if self._lost:
            raise self._lost
        try:
            return self._loan.twice_if_need_be(lambda: self._frame(index, of_page))
        except DecoderLostError as lost:
            self._lost = lost
            raise

    def close(self) -> None:
        if self._is_open and self._loan.has_process:
            with suppress(Exception):
                self._loan.call(self._size, _close)

    def _open(self) -> Facts:
        facts = self._loan.call(self._size, _open, self._source)
        self._is_open = True
        return facts

    def _frame(self, index: int, of_page: bool) -> Frame:
        if not (self._is_open and self._loan.has_process):
            self._open()
        self._is_open = index < self.facts.planes - 1
        return self._loan.call(self._size + self.facts.plane_bytes, _frame, index, of_page, self._is_open)


@contextmanager
def open_guarded(source: bytes | Path) -> Iterator[GuardedImage]:
    """Of a path, only what is needed is read."""
    with guard() as loan:
        image = GuardedImage(loan, source)
        try:
            yield image
        finally:
            image.close()


def stored_frame(source: bytes | Path, page: int, pages: int, *, to_analyse: bool = False) -> Frame:
    """The picture behind a result, by its `page` and `pages`.

    Version 0.1 gave a result for each channel's page. Such a result counts the file's pages, and not its planes.
    It also took a hidden stack for its first plane. That can still be shown, but is refused `to_analyse`.
    """
    with open_guarded(source) as image:
        try:
            return image.frame(page - 1, of_page=pages == image.facts.pages != image.facts.planes)
        except HiddenStackError:
            if to_analyse:
                raise
            return image.frame(page - 1, of_page=True)


def _size_of(path: Path) -> int:
    with suppress(OSError):  # opening it names the cause
        return min(path.stat().st_size, MOST_BYTES)
    return 0


# What follows runs in the guarded process, which holds one file at a time.
_held: list[ImageFile] = []
_WORTH_COLLECTING = 20_000_000  # bytes: tifffile's objects refer to each other, and hold the file until collected


def _open(source: bytes | Path) -> Facts:
    _close()
    _held.append(image := open_image(source if isinstance(source, bytes) else opened(source)))
    return Facts(image.channels, image.bits, image.pages, image.planes, image.plane_bytes)


def _frame(index: int, of_page: bool, keep_open: bool) -> Frame:
    try:
        return cast("Tiff", _held[0]).page(index) if of_page else _held[0].frame(index)
    finally:
        if not keep_open:
            _close()


def _close() -> None:
    size = sum(each.planes * each.plane_bytes for each in _held)
    _held.clear()
    if size > _WORTH_COLLECTING:
        gc.collect()
