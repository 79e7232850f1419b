"""Which pages of a TIFF are the channels of one plane, by what OME, ImageJ or tifffile wrote of them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile, TiffPage

from appliance.imaging.channels import USUAL_COLOURS, Colour, colour_of

_NUMBERED_LABEL = re.compile(r"c:\d+")  # Bio-Formats' labels tell only a page's place


@dataclass(frozen=True)
class Member:
    """A page as a channel. `image` is its OME image's number."""

    page: int
    name: str | None = None
    colour: Colour | None = None
    image: int | None = None


def planes_of(file: TiffFile, pages: Sequence[TiffPage]) -> list[list[Member]]:
    """Every page once. One that the metadata does not place, or places wrongly, is a plane by itself."""
    groups: list[list[Member]] = []
    with suppress(ElementTree.ParseError, LookupError, TypeError, ValueError):
        groups = list(_of_ome(file, len(pages))) or list(_of_imagej(file, len(pages))) or list(_of_shaped(file, pages))
    planes, placed = [], set[int]()
    for group in groups:
        numbers = {each.page for each in group}
        shapes = {pages[number].shape for number in numbers}
        is_alike = len(shapes) == 1 and all(pages[number].samplesperpixel == 1 for number in numbers)
        if len(numbers) == len(group) and not numbers & placed:
            planes += [group] if is_alike else [[each] for each in group]
            placed |= numbers
    planes += [[Member(number)] for number in range(len(pages)) if number not in placed]
    return sorted(planes, key=lambda plane: plane[0].page)


def _of_ome(file: TiffFile, pages: int) -> Iterator[list[Member]]:
    if file.ome_metadata is None:
        return
    root = ElementTree.fromstring(file.ome_metadata)
    for image, pixels in enumerate(root.iterfind(".//{*}Pixels")):
        described = pixels.findall("{*}Channel")
        order = pixels.attrib["DimensionOrder"][:1:-1]  # the slowest first
        sizes = {axis: int(pixels.attrib[f"Size{axis}"]) for axis in order}
        sizes["C"] //= max(1, int(described[0].get("SamplesPerPixel", 1))) if described else 1
        shape = [sizes[axis] for axis in order]
        planes: dict[tuple[int, int], dict[int, Member]] = defaultdict(dict)
        for data in pixels.iterfind("{*}TiffData"):
            uuid = data.find("{*}UUID")
            if uuid is not None and uuid.text != root.get("UUID", uuid.text):  # in another file
                continue
            first = int(np.ravel_multi_index([int(data.get(f"First{axis}", 0)) for axis in order], shape))
            start, count = int(data.get("IFD", 0)), int(data.get("PlaneCount", 1 if "IFD" in data.attrib else pages))
            for step in range(min(count, pages - start, math.prod(shape) - first) if start >= 0 else 0):
                at = dict(zip(order, map(int, np.unravel_index(first + step, shape)), strict=True))
                said = described[at["C"]].attrib if at["C"] < len(described) else {}
                colour = colour_of(*(int(said.get("Color", -1)) % 2**32).to_bytes(4)[:3])
                name = said.get("Name") or said.get("Fluor")
                planes[at["T"], at["Z"]][at["C"]] = Member(start + step, name, colour, image)
        yield from ([plane[channel] for channel in sorted(plane)] for plane in planes.values())


def _of_imagej(file: TiffFile, pages: int) -> Iterator[list[Member]]:
    said: dict[str, Any] = file.imagej_metadata or {}
    channels = int(said.get("channels", 1))
    if channels < 2 or pages % channels:
        return
    labels, tables = said.get("Labels", ()), said.get("LUTs", ())
    names = [(str(each).partition("\n")[0].strip() or None) for each in labels[:channels]]
    if len(set(names)) < channels or any(_NUMBERED_LABEL.match(each or "") for each in names):
        names = [None] * channels
    colours = [colour_of(*each[:, -1].tolist()) for each in tables] if len(tables) == channels else []
    if not colours and said.get("mode") in ("composite", "color") and not any(names):
        colours = [*USUAL_COLOURS[:3]]
    colours += [None] * channels
    for first in range(0, pages, channels):
        yield [Member(first + each, names[each], colours[each]) for each in range(channels)]


def _of_shaped(file: TiffFile, pages: Sequence[TiffPage]) -> Iterator[list[Member]]:
    said = file.shaped_metadata[0] if file.is_shaped and file.shaped_metadata else {}
    axes = str(said.get("axes", ""))
    if "C" in axes[:-2] and axes.endswith("YX") and math.prod(shape := said["shape"][:-2]) == len(pages):
        numbers = np.moveaxis(np.arange(len(pages)).reshape(shape), axes.index("C"), -1)
        yield from ([Member(each) for each in row] for row in numbers.reshape(-1, numbers.shape[-1]).tolist())
