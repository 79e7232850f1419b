"""TIFF in its many layouts, a plane at a time."""

import json
import logging
import struct
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from math import ceil, prod
from typing import BinaryIO

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffPage

from appliance.errors import RefusalError
from appliance.imaging.calibration import TiffCalibration
from appliance.imaging.channels import Channel
from appliance.imaging.frame import Array, Frame, PixelSize, frame_of_channels
from appliance.imaging.limits import MOST_PAGES, check_dimensions, check_pages, check_totals
from appliance.imaging.planes import Member, planes_of
from appliance.imaging.reading import HiddenStackError, damaged, refusing_damage
from appliance.imaging.unfilled import COMPRESSED_END_BYTES, check_compressed_end, check_filled, check_tiles_filled

# tifffile logs what it finds odd and goes on. What matters of that is checked here, and refused.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_TRUNCATED = damaged("TIFF")
_NDPI_TAG = 65420
ORIENTATION_TAG = 274
_JPEGS = COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.JPEG_LOSSY, COMPRESSION.ALT_JPEG


class Tiff:
    def __init__(self, stream: BinaryIO) -> None:
        with refusing_damage("TIFF"):
            # The vendor flags make tifffile walk or rewrite the whole chain of pages before any limit is checked.
            self._file = tifffile.TiffFile(
                stream, name="image", is_lsm=False, is_ndpi=False, is_scanimage=False, _multifile=False
            )
            with suppress(IndexError):  # this follows the chain that far, and parses no other page
                self._file.pages[MOST_PAGES]
                check_pages(MOST_PAGES + 1)
            self._pages = [page.aspage() for page in islice(self._file.pages, MOST_PAGES)]
            first = self._file.pages.first
            if not all(page.tags for page in self._pages):  # its writer reserved their room, and no more
                raise RefusalError(f"{_TRUNCATED}: pages are missing")
            self._hides_planes = _hides_planes(self._file)
            self._planes = [[Member(0)]] if is_scan(first) else planes_of(self._file, self._pages)
            self._check_limits()
            check_whole(self._file, [*self._pages, *_previews(first)])
            self.channels, self.bits = int(first.samplesperpixel), int(np.max(first.bitspersample))
            self.pages, self.planes = 1 if is_scan(first) else len(self._pages), len(self._planes)
            self._calibration = TiffCalibration(self._file)

    def frame(self, index: int) -> Frame:
        if self._hides_planes:
            raise HiddenStackError("this TIFF keeps a stack behind a single page; save it as OME-TIFF")
        members = self._planes[index]
        with refusing_damage("TIFF"):
            if len(members) == 1:
                return self.page(members[0].page, members[0].image)
            pages = [self._pages[each.page] for each in members]
            channels = [
                Channel(_upright(_as_channel(page), page), member.name, member.colour)
                for member, page in zip(members, pages, strict=True)
            ]
            return frame_of_channels(channels, self._pixel_size(pages[0], members[0].image))

    def page(self, index: int, image: int | None = None) -> Frame:
        """One page, whatever plane it belongs to."""
        page = self._pages[index]
        with refusing_damage("TIFF"):
            samples, pixel_size = _samples(page), self._pixel_size(page, image)
            if _holds_channels(page):
                planes = np.moveaxis(samples, 2, 0)
                return frame_of_channels([Channel(_upright(each, page)) for each in planes], pixel_size)
            return Frame(_upright(grey_or_rgb(samples, page), page), pixel_size)

    def _pixel_size(self, page: TiffPage, image: int | None) -> PixelSize | None:
        # A preview or a pyramid's level has another scale than the one that the metadata states.
        is_full_size = page.shape == self._pages[0].shape
        return self._calibration.pixel_size(page, image) if is_full_size or image is not None else None

    def _check_limits(self) -> None:
        planes = [[self._pages[each.page] for each in members] for members in self._planes]
        for page in (each for plane in planes for each in plane):
            check_dimensions(page.imagewidth, page.imagelength)
            if page.is_tiled:  # a tile is decoded whole, however little of it is picture
                check_dimensions(page.tilewidth, page.tilelength)
        self.plane_bytes = max(sum(each.nbytes for each in plane) for plane in planes)
        check_totals(
            channels=max(sum(each.samplesperpixel for each in plane) for plane in planes),
            plane_bytes=self.plane_bytes,
            pixels=sum(each.imagewidth * each.imagelength for plane in planes for each in plane),
        )


def _hides_planes(file: tifffile.TiffFile) -> bool:
    """As MetaMorph's stacks do, and tifffile's on request."""
    with suppress(LookupError, TypeError, ValueError):
        if file.is_stk:
            return bool((file.stk_metadata or {})["NumberPlanes"] > 1)
        first = file.pages.first
        said = json.loads(first.shaped_description or "{}")
        return bool(said["truncated"]) and prod(said["shape"]) > first.size
    return False


def _previews(page: TiffPage) -> list[TiffPage]:
    """They are never decoded, but a file that ends in them was cut."""
    with suppress(tifffile.TiffFileError):
        return [each.aspage() for each in islice(page.pages or (), MOST_PAGES)]
    return []


def _samples(page: TiffPage) -> Array:
    """(height, width, samples), as stored."""
    if page.imagedepth > 1 or np.dtype(page.dtype).kind == "c":
        raise RefusalError("this TIFF holds a volume or complex numbers; save it as grey or RGB")
    _check_pieces(page)
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # planes, height, width, samples
    if page.compression == COMPRESSION.NONE:
        check_filled(planes.reshape(-1, *planes.shape[2:]))
        check_bare_tiles(page)
    else:
        start, size = max(zip(page.dataoffsets, page.databytecounts, strict=True))
        page.parent.filehandle.seek(start + max(0, size - COMPRESSED_END_BYTES))
        check_compressed_end(page.parent.filehandle.read(min(size, COMPRESSED_END_BYTES)))
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _check_pieces(page: TiffPage) -> None:
    """tifffile makes black of each strip or tile that was never written. Only a scan leaves some of its tiles out."""
    sizes = page.databytecounts
    if page.is_contiguous and sum(sizes) >= page.nbytes:
        return
    if len(sizes) < prod(page.chunked) or 0 in (sizes[-1:] if page.is_tiled else sizes):
        raise RefusalError(f"{_TRUNCATED}: a part of the picture is missing")


def check_bare_tiles(page: TiffPage) -> None:
    """Refuses uncompressed tiles whose room was reserved and never filled. It reads back to the last that is lit."""
    if not page.is_tiled or page.compression != COMPRESSION.NONE:
        return
    across, down = ceil(page.imagewidth / page.tilewidth), ceil(page.imagelength / page.tilelength)
    size, handle = page.databytecounts[0], page.parent.filehandle
    if not size or size % (page.tilewidth * page.tilelength) or set(page.databytecounts) != {size}:  # packed or sparse
        return

    def tile(index: int) -> Array:
        handle.seek(page.dataoffsets[index])
        stored = np.frombuffer(handle.read(size), np.uint8).reshape(page.tilelength, page.tilewidth, -1)
        row, column = divmod(index % (across * down), across)
        return stored[: page.imagelength - row * page.tilelength, : page.imagewidth - column * page.tilewidth]

    check_tiles_filled(tile, len(page.dataoffsets), across, down)


def _as_channel(page: TiffPage) -> Array:
    """A channel's palette is only how it was last shown."""
    samples = _samples(page)
    return samples[..., 0] if page.photometric == PHOTOMETRIC.PALETTE else grey_or_rgb(samples, page)


def _holds_channels(page: TiffPage) -> bool:
    """Whether its samples are channels, and not colours or alpha. Three are taken for RGB."""
    has_alpha = any(each != EXTRASAMPLE.UNSPECIFIED for each in page.extrasamples)
    return page.photometric == PHOTOMETRIC.MINISBLACK and page.samplesperpixel not in (1, 3) and not has_alpha


def is_ndpi(page: TiffPage) -> bool:
    return _NDPI_TAG in page.tags


def is_scan(first: TiffPage) -> bool:
    """Whether a slide scanner wrote it. Its other pages are then levels, a thumbnail and photos of the label."""
    return first.is_svs or is_ndpi(first)


def check_whole(file: tifffile.TiffFile, pages: Sequence[TiffPage]) -> None:
    """tifffile would return the pages that are there, and drop the tags that are not."""
    (next_page,) = _unpack(file, file.tiff.offsetformat, file.pages.next_page_offset or 0)
    promised = (file.imagej_metadata or {}).get("images", 1)
    if next_page or not pages or len(pages) < promised:
        raise RefusalError(f"{_TRUNCATED}: pages are missing")
    for page in pages:
        ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
        if max(ends + _tag_ends(file, page)) > file.filehandle.size:
            raise RefusalError(f"{_TRUNCATED}: it ends before its data does")


def _tag_ends(file: tifffile.TiffFile, page: TiffPage) -> list[int]:
    """Where each value that is stored outside the page's table of tags ends."""
    layout = file.tiff
    (tags,) = _unpack(file, layout.tagnoformat, page.offset)
    ends = []
    for _, kind, count, value in struct.iter_unpack(
        layout.tagheaderformat, file.filehandle.read(tags * layout.tagsize)
    ):
        size = count * struct.calcsize(tifffile.TIFF.DATA_FORMATS.get(kind, ""))
        if size > layout.tagoffsetthreshold:
            ends.append(struct.unpack(layout.offsetformat, value)[0] + size)
    return ends


def _unpack(file: tifffile.TiffFile, form: str, offset: int) -> tuple[int, ...]:
    file.filehandle.seek(offset)
    return struct.unpack(form, file.filehandle.read(struct.calcsize(form)))


def grey_or_rgb(samples: Array, page: TiffPage) -> Array:
    """(height, width, samples) as stored, to what a viewer would show."""
    # Colours of unequal depth, as in RGB 565, come scaled already.
    brightest = 2 ** (8 * samples.itemsize if isinstance(page.bitspersample, tuple) else page.bitspersample) - 1
    if page.photometric == PHOTOMETRIC.PALETTE:
        return _through_palette(samples[..., 0], np.asarray(page.colormap))
    if brightest < 255:
        samples, brightest = np.rint(samples * np.float32(255 / brightest)).astype(np.uint8), 255
    unsigned = samples.dtype.kind == "u"
    match page.photometric:
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.RGB:
            return samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0]
        case PHOTOMETRIC.MINISWHITE:
            grey = samples[..., 0]
            inverted: Array = brightest - grey if unsigned else np.nanmax(grey) - grey.astype(np.float32)
            return inverted
        case PHOTOMETRIC.YCBCR if page.compression in _JPEGS and page.planarconfig == PLANARCONFIG.CONTIG:
            return samples  # the JPEG decoder has converted it
        case PHOTOMETRIC.YCBCR:
            return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
        case PHOTOMETRIC.SEPARATED if unsigned and samples.shape[2] >= 4:
            light = (brightest - samples).astype(np.float32)
            rgb: Array = np.rint(light[..., :3] * light[..., 3:4] / brightest).astype(samples.dtype)
            return rgb
    space = getattr(page.photometric, "name", page.photometric)
    raise RefusalError(f"a TIFF in the colour space {space} cannot be read; save it as grey or RGB")


def _through_palette(indices: Array, colormap: Array) -> Array:
    # The standard says 16 bits an entry, but some programs write 8.
    palette = (colormap.T >> (8 if colormap.max() > 255 else 0)).astype(np.uint8)
    is_grey = (palette == palette[:, :1]).all()
    return np.take(palette[:, 0] if is_grey else palette, indices, axis=0)


def _upright(pixels: Array, page: TiffPage) -> Array:
    """Applies the orientation tag, whose eight values are the turns and mirror images of a rectangle."""
    orientation = page.tags.valueof(ORIENTATION_TAG, 1)
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)
