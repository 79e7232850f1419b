"""Tiled TIFF and OME-TIFF, a tile at a time. OpenSlide sees neither OME's levels nor its pixel size."""

import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice, product
from math import ceil, isclose, prod
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from tifffile import COMPRESSION, PLANARCONFIG, TiffFile, TiffPage, TiffPages, TiffPageSeries

from appliance.errors import RefusalError
from appliance.imaging.calibration import TiffCalibration
from appliance.imaging.frame import Array
from appliance.imaging.limits import LARGEST_TILE_PIXELS, MOST_PAGES, SMALLEST_FLAT_SLIDE_PIXELS, check_pages
from appliance.imaging.tiff import ORIENTATION_TAG, check_bare_tiles, check_whole, grey_or_rgb, is_ndpi, is_scan
from appliance.imaging.whole_slide.pyramid import DAMAGED, GLASS, Level, WholeSlide

_LARGEST_LABEL_PX = 4096
_FIRST_PAGES = 10  # a label may come before the scan
_EXTRAS = ("label", "macro", "overview", "thumbnail", "preview")
_JPEG_END = b"\xff\xd9"


def holds_slide(path: Path) -> bool:
    """A scanner's file, a tiled pyramid, or a single large tiled picture."""
    with _open(path) as file:
        first = file.pages.first
        if is_scan(first):
            return True
        if not any(page.aspage().is_tiled for page in islice(file.pages, _FIRST_PAGES if file.is_ome else 1)):
            return False
        try:
            _reductions(first)
        except Exception:  # what is left of a pyramid
            return True
        if not (full := _main_series(file).keyframe if file.is_ome else first).is_tiled:
            return False
        pages = _pages(file)
        is_large = full.imagewidth * full.imagelength >= SMALLEST_FLAT_SLIDE_PIXELS
        is_stack = not file.is_ome and sum(page.shape == first.shape for page in pages) > 1
        return not is_stack and (is_large or len(_levels(file, pages)) > 1)


def open_tiled(path: Path) -> WholeSlide | None:
    """None for a scanner's own kind of TIFF, after checking what can be checked of it."""
    with _open(path) as file:
        if is_ndpi(file.pages.first):  # its offsets are not TIFF's
            return None
        pages = _pages(file)
        check_whole(file, [*pages, *(each for page in pages for each in _reductions(page))])
        if is_scan(pages[0]) or pages[0].is_scn or pages[0].is_bif or pages[0].is_philips:
            return None
        levels = _levels(file, pages)
        _check_kind(levels[0])
        tiles = _Tiles(path)
        for planes in levels:
            for page in planes:
                tiles.prepare(page)
        readers = [Level(each[0].imagewidth, each[0].imagelength, partial(tiles.read, each)) for each in levels]
        name = _main_series(file).name if file.is_ome and len(file.series) > 1 else None
        pixel_size = TiffCalibration(file, name).pixel_size(levels[0][0])
        return WholeSlide(path, tuple(readers), pixel_size, sum(page.samplesperpixel for page in levels[0]))


@contextmanager
def _open(path: Path) -> Iterator[TiffFile]:
    with TiffFile(path, is_lsm=False, is_ndpi=False, is_scanimage=False, _multifile=False, _useframes=False) as file:
        check_pages(_declared_planes(file.ome_metadata) if file.ome_metadata else 0)
        yield file


def _declared_planes(ome: str) -> int:
    """tifffile makes room for them all, whether they are there or not."""
    planes = 0
    with suppress(ElementTree.ParseError, ValueError):
        for pixels in ElementTree.fromstring(ome).iterfind(".//{*}Pixels"):
            stated = prod(int(pixels.get(f"Size{axis}", 1)) for axis in "CZT")
            planes += max([stated, *(int(each.get("PlaneCount", 0)) for each in pixels)])
    return planes


def _pages(file: TiffFile) -> list[TiffPage]:
    return [page.aspage() for page in islice(file.pages, MOST_PAGES)]


def _reductions(page: TiffPage) -> list[TiffPage]:
    found = [each.aspage() for each in TiffPages(page)] if page.subifds else []
    if len(found) < len(page.subifds or ()):
        raise RefusalError(f"{DAMAGED}: levels are missing")
    return found


def _main_series(file: TiffFile) -> TiffPageSeries:
    return max(file.series, key=lambda each: each.keyframe.imagewidth * each.keyframe.imagelength)


def _planes(file: TiffFile, pages: Sequence[TiffPage]) -> list[TiffPage]:
    """Full resolution: one page, or in OME-TIFF perhaps one a colour."""
    return [page.aspage() for page in _main_series(file).pages if page] if file.is_ome else [pages[0]]


def _levels(file: TiffFile, pages: Sequence[TiffPage]) -> list[list[TiffPage]]:
    planes = _planes(file, pages)
    levels = [list(each) for each in zip(*map(_reductions, planes), strict=True)]
    if not levels and len(planes) == 1:
        levels = [[page] for page in pages]
    return [planes, *(level for level in levels if _is_reduction(level[0], planes[0]))]


def _is_reduction(page: TiffPage, full: TiffPage) -> bool:
    scale = page.imagewidth / full.imagewidth
    is_alike = page.samplesperpixel == full.samplesperpixel and page.dtype == full.dtype
    return page.is_tiled and is_alike and scale < 1 and isclose(page.imagelength, scale * full.imagelength, abs_tol=3)


def _check_kind(planes: Sequence[TiffPage]) -> None:
    first, file = planes[0], planes[0].parent
    if file.is_ome:
        main = _main_series(file)
        scenes = [
            each
            for each in file.series
            if each is not main and not any(word in (each.name or "").lower() for word in _EXTRAS)
        ]
        if any(_is_scene(each.keyframe, first) for each in scenes):
            raise RefusalError("this file holds several scans; export each as a file of its own")
        if len(planes) < len(main.pages):
            raise RefusalError(f"{DAMAGED}: colours are missing")
        if len(planes) > 1 and (len(planes), main.axes, first.samplesperpixel) != (3, "CYX", 1):
            raise RefusalError("this slide has several focal planes or channels; export one plane as RGB")
    is_upright = first.tags.valueof(ORIENTATION_TAG, 1) == 1
    if not (first.dtype == np.uint8 and first.imagedepth == 1 and first.samplesperpixel <= 4 and is_upright):
        raise RefusalError("a whole slide must be upright, and grey or RGB with 8 bits a channel; export it so")


def _is_scene(page: TiffPage, full: TiffPage) -> bool:
    """And no nameless label, nor a level that was written as an image of its own."""
    is_large = bool(page.subifds) or max(page.imagewidth, page.imagelength) > _LARGEST_LABEL_PX
    return is_large and (bool(page.subifds) or not _is_reduction(page, full))


class _Tiles:
    """Reads by position, so threads need not take turns."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def prepare(self, page: TiffPage) -> None:
        """While its file is open: tifffile reads what a decoder needs when it is first asked for."""
        if not page.is_tiled or page.tilewidth * page.tilelength > LARGEST_TILE_PIXELS:
            raise RefusalError("this slide has no tiles, or too large ones; export it with tiles of 512 pixels")
        if len(page.dataoffsets) != np.prod(page.chunked) or not callable(page.decode):
            raise RefusalError(f"{DAMAGED}: tiles are missing")
        check_bare_tiles(page)

    def read(self, planes: Sequence[TiffPage], x: int, y: int, width: int, height: int) -> Array:
        colours = [np.atleast_3d(self._region(page, x, y, width, height)) for page in planes]
        pixels = colours[0] if len(colours) == 1 else np.concatenate(colours, axis=2)
        return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)

    def _region(self, page: TiffPage, x: int, y: int, width: int, height: int) -> Array:
        wide, high = page.tilewidth, page.tilelength
        rows, columns = range(y // high, ceil((y + height) / high)), range(x // wide, ceil((x + width) / wide))
        across, down = ceil(page.imagewidth / wide), ceil(page.imagelength / high)
        planes = page.samplesperpixel if page.planarconfig == PLANARCONFIG.SEPARATE else 1
        samples = np.full((len(rows) * high, len(columns) * wide, page.samplesperpixel), GLASS, np.uint8)
        for plane, row, column in product(range(planes), rows, columns):
            if (tile := self._tile(page, (plane * down + row) * across + column)) is not None:
                top, left = (row - rows.start) * high, (column - columns.start) * wide
                samples[top : top + tile.shape[0], left : left + tile.shape[1], plane : plane + tile.shape[2]] = tile
        samples = samples[y % high :, x % wide :][:height, :width]
        if page.samplesperpixel == 4 and page.extrasamples in ((1,), (2,)):  # transparent is not scanned
            samples[samples[..., 3] == 0] = GLASS
        return grey_or_rgb(samples, page)

    def _tile(self, page: TiffPage, index: int) -> Array | None:
        """None where nothing was scanned."""
        if not (size := page.databytecounts[index]):
            return None
        data = os.pread(self._descriptor, size, page.dataoffsets[index])
        # The JPEG decoder would invent what a broken copy left blank.
        if len(data) < size or (page.compression == COMPRESSION.JPEG and _JPEG_END not in data[-64:]):
            raise RefusalError(f"{DAMAGED}: a tile is incomplete")
        tile = page.decode(data, index, jpegtables=page.jpegtables)[0]
        return None if tile is None else tile[0]
