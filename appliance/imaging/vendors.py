"""Nikon's ND2, Leica's LIF and Zeiss's CZI, through the libraries of the extra `formats`."""

import io
import math
import os
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, cast
from xml.etree import ElementTree

import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.calibration import square_pixel_size
from appliance.imaging.channels import COLOUR_NAMES, Channel, Colour, colour_of
from appliance.imaging.frame import Array, Frame, PixelSize, frame_of_channels
from appliance.imaging.limits import MOST_PAGES, check_dimensions, check_pages, check_totals
from appliance.imaging.reading import refusing_damage

_CZI_SEGMENT = struct.Struct("<16sqq")  # its name, and the bytes allocated and used
_CZI_SAMPLES = {"Gray8": (1, 8), "Gray16": (1, 16), "Gray32Float": (1, 32), "Bgr24": (3, 8), "Bgr48": (3, 16)}


@dataclass(frozen=True)
class _Plane:
    """`read` gives each channel, grey or RGB. `described` has their names and colours."""

    width: int
    height: int
    samples: int
    bits: int
    pixel_size: PixelSize | None
    described: Sequence[tuple[str | None, Colour | None]]
    read: Callable[[], list[Array]]


class VendorFile:
    """The planes of all its series, positions, times and depths, in the file's order."""

    def __init__(self, stream: BinaryIO, format_name: str) -> None:
        self._format, self._stream = format_name, stream
        try:
            with refusing_damage(format_name):
                self._planes = list(islice(_READERS[format_name](stream), MOST_PAGES + 1))
        except ImportError:
            raise RefusalError(
                f"reading {format_name} files needs the extra 'formats': pip install 'scopeside[formats]', "
                "or export the file as OME-TIFF"
            ) from None
        if not self._planes:
            raise RefusalError(f"the {format_name} file holds no picture")
        check_pages(len(self._planes))
        for plane in self._planes:
            check_dimensions(plane.width, plane.height)
        self.channels, self.bits = self._planes[0].samples, self._planes[0].bits
        self.pages = self.planes = len(self._planes)
        sizes = [each.width * each.height * each.samples for each in self._planes]
        self.plane_bytes = max(size * each.bits // 8 for size, each in zip(sizes, self._planes, strict=True))
        most = max(each.samples for each in self._planes)
        check_totals(channels=most, plane_bytes=self.plane_bytes, pixels=sum(sizes))

    def frame(self, index: int) -> Frame:
        plane = self._planes[index]
        with refusing_damage(self._format):
            pictures = [np.ascontiguousarray(each) for each in plane.read()]
        if len(pictures) == 1:
            return Frame(pictures[0], plane.pixel_size)
        # A colour camera records each fluorescence channel in colour.
        greys = [each.max(axis=2) if each.ndim == 3 else each for each in pictures]
        described = plane.described if len(plane.described) == len(greys) else [(None, None)] * len(greys)
        channels = [Channel(grey, *said) for grey, said in zip(greys, described, strict=True)]
        return frame_of_channels(channels, plane.pixel_size)


def _nd2_planes(stream: BinaryIO) -> Iterator[_Plane]:
    import nd2

    file = nd2.ND2File(cast(io.BytesIO, stream))
    sizes = dict(file.sizes)
    width, height, channels, colours = (sizes.pop(axis, 1) for axis in "XYCS")
    said = file.metadata.channels or []
    described = [(each.channel.name or None, colour_of(*each.channel.color[:3])) for each in said]
    is_calibrated = bool(said) and all(said[0].volume.axesCalibrated[:2])  # if not, the library says 1 µm
    pixel_size = square_pixel_size(*file.voxel_size()[:2]) if is_calibrated else None

    def read(index: int) -> list[Array]:
        pictures = file.read_frame(index).reshape(channels, height, width, colours)
        if not pictures.any():  # the library gives zeros for a frame that is not in the file
            raise ValueError("this frame is missing or empty")
        return [np.array(each[..., ::-1] if colours == 3 else each[..., 0]) for each in pictures]

    for index in range(math.prod(sizes.values())):
        yield _Plane(
            width, height, channels * colours, 8 * file.dtype.itemsize, pixel_size, described, partial(read, index)
        )


def _lif_planes(stream: BinaryIO) -> Iterator[_Plane]:
    import liffile

    file, size = liffile.LifFile(stream), stream.seek(0, io.SEEK_END)
    promised = sum(int(each.get("Size", 0)) for each in file.xml_element.iterfind(".//Memory"))
    blocks = file.memory_blocks.values()
    if sum(each.size for each in blocks) < promised or any(each.offset + each.size > size for each in blocks):
        raise ValueError("it ends before its data does")
    for image in file.images:
        sizes = dict(image.sizes)
        if not isinstance(image, liffile.LifImage) or not {"X", "Y"} <= sizes.keys():  # lifetimes and line scans
            continue
        width, height, channels, colours = (sizes.pop(axis, 1) for axis in "XYCS")
        said = image.xml_element.findall("./Data/Image/ImageDescription/Channels/ChannelDescription")
        said.sort(key=lambda each: int(each.attrib["BytesInc"]))
        described = [(None, COLOUR_NAMES.get(each.get("LUTName", "").lower())) for each in said]
        pixel_size = _lif_pixel_size(image)
        for place in np.ndindex(*sizes.values()):
            read = partial(_lif_channels, image, dict(zip(sizes, place, strict=True)))
            yield _Plane(width, height, channels * colours, 8 * image.itemsize, pixel_size, described, read)


def _lif_pixel_size(image: Any) -> PixelSize | None:
    """A dimension's length runs from its first pixel's middle to its last's."""
    across, down = (image.xml_element.find(f".//Dimensions/DimensionDescription[@DimID='{axis}']") for axis in "12")
    if across.get("Unit") != "m" or down.get("Unit") != "m":
        return None
    steps = (abs(float(each.get("Length"))) / (int(each.get("NumberOfElements")) - 1) for each in (across, down))
    return square_pixel_size(*(1e6 * step for step in steps))


def _lif_channels(image: Any, place: dict[str, int]) -> list[Array]:
    if "C" not in image.sizes:
        return [image.frame(**place)]
    if "C" in image.frames.frame_dims:  # interleaved by line
        return list(np.moveaxis(image.frame(**place), image.frames.frame_dims.index("C"), 0))
    return [image.frame(**place, C=channel) for channel in range(image.sizes["C"])]


def _czi_planes(stream: BinaryIO) -> Iterator[_Plane]:
    from pylibCZIrw import czi

    _check_czi_whole(stream)
    with _on_disk(stream) as file:
        reader = czi.CziReader(f"/proc/self/fd/{file.fileno()}")
    ranges = {axis: range(*ends) for axis, ends in reader.total_bounding_box.items() if axis not in "XYS"}
    channels = ranges.pop("C")
    kinds = [_CZI_SAMPLES.get(reader.get_channel_pixel_type(each), (3, 32)) for each in channels]
    root = ElementTree.fromstring(reader.raw_metadata)
    steps = (root.findtext(f".//Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "XY")
    pixel_size = square_pixel_size(*(1e6 * float(step or 0) for step in steps))
    described = [
        (each.findtext("Fluor") or each.get("Name"), _czi_colour(each.findtext("Color")))
        for each in root.iterfind(".//Information/Image/Dimensions/Channels/Channel")
    ]

    def read(scene: int | None, box: czi.Rectangle, place: dict[str, int]) -> list[Array]:
        pictures = (reader.read(roi=box, plane=place | {"C": each}, scene=scene) for each in channels)
        return [each[..., ::-1] if each.shape[2] == 3 else each[..., 0] for each in pictures]

    scenes = reader.scenes_bounding_rectangle_no_pyramid or {None: reader.total_bounding_rectangle_no_pyramid}
    samples, bits = sum(each for each, _ in kinds), max(each for _, each in kinds)
    for scene, box in scenes.items():
        for place in np.ndindex(*map(len, ranges.values())):
            at = dict(zip(ranges, place, strict=True))
            yield _Plane(box.w, box.h, samples, bits, pixel_size, described, partial(read, scene, box, at))


def _czi_colour(text: str | None) -> Colour | None:
    """From #AARRGGBB or #RRGGBB."""
    return colour_of(*bytes.fromhex(text[-6:])) if text and len(text) in (7, 9) else None


def _check_czi_whole(stream: BinaryIO) -> None:
    """The file is a chain of segments, and its directory need not be the last."""
    size, place = stream.seek(0, io.SEEK_END), 0
    while place < size:
        stream.seek(place)
        name, allocated, used = _CZI_SEGMENT.unpack(stream.read(_CZI_SEGMENT.size))
        if not name.startswith((b"ZISRAW", b"DELETED")) or allocated < 0:  # old programs leave gaps
            return
        if place + _CZI_SEGMENT.size + (used or allocated) > size:
            raise ValueError("it ends before its data does")
        place += _CZI_SEGMENT.size + allocated


def _on_disk(stream: BinaryIO) -> BinaryIO:
    """For a library that takes only a path."""
    if not isinstance(stream, io.BytesIO):
        return os.fdopen(os.dup(stream.fileno()), "rb")
    file = os.fdopen(os.memfd_create("image"), "w+b")
    file.write(stream.getvalue())
    file.flush()
    return file


_READERS = {"ND2": _nd2_planes, "LIF": _lif_planes, "CZI": _czi_planes}
