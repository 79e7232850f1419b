"""The pieces of work on a whole slide. Each is a function of plain data, so any thread or process can do it."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from math import sqrt
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from appliance.assays.declaration import AssaySettings
from appliance.assays.findings import SCANNED_FROM, SECTION, Findings, FoundObject
from appliance.assays.whole_slides import Measured, SlideSteps
from appliance.errors import RefusalError
from appliance.imaging.frame import Array, Frame, PixelSize
from appliance.imaging.thumbnail import shrink
from appliance.imaging.whole_slide import Box, WholeSlide, open_slide
from appliance.imaging.whole_slide.pyramid import fitting
from appliance.pipeline.sections import sections_of
from appliance.vision.network import Network, shipped_network

MOST_OVERVIEW_PIXELS = 36_000_000  # a larger overview is made coarser
MOST_COARSENING = 2.5
LONGEST_DETAIL_PX = 3000
PICTURE_SIDE_PX = 4096


@dataclass(frozen=True)
class SlideWork:
    """`sha256` is the slide's."""

    path: Path
    sha256: str | None
    pixel_size: PixelSize
    steps: SlideSteps[Any]
    settings: AssaySettings
    models: tuple[str, ...]


@dataclass(frozen=True)
class Crop:
    """An object's region, and its own parts in that at the overview's scale."""

    box: Box
    parts: Array

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((self.box, self.parts.shape)).encode() + self.parts.tobytes()).hexdigest()


@dataclass(frozen=True)
class Survey:
    """`crops` are those to measure, by id. `picture` shows the whole slide."""

    findings: Findings
    crops: dict[int, Crop]
    picture: Array


def survey(work: SlideWork) -> Survey:
    """The overview is outlined as one picture, so the slide's tiles leave no seams."""
    slide = _slide(work.path, work.sha256)
    size = _overview_size(slide, work)
    across, down = slide.width / size[0], slide.height / size[1]
    scale = sqrt(across * down)
    pixel_size = replace(work.pixel_size, um_per_px=work.pixel_size.um_per_px * scale)
    overview = slide.whole(size)
    found = work.steps.outline(Frame(overview, pixel_size), work.settings, _networks(work))
    assert found.id_mask is not None
    sections = sections_of(overview, found.id_mask, pixel_size.um_per_px)
    objects = [_in_slide(each, across, down, sections.get(each.id)) for each in found.objects]
    crops = {
        each.id: _crop(found, each, work.steps.margin, across, down)
        for each in found.objects
        if not each.measures.get(work.steps.skip_if)
    }
    context = found.context | ({SCANNED_FROM: list(slide.scanned_from)} if any(slide.scanned_from) else {})
    findings = replace(
        found, width=slide.width, height=slide.height, objects=objects, context=context, overview_size=size
    )
    return Survey(findings, crops, shrink(overview, fitting(*size, PICTURE_SIDE_PX)))


def measure_crop(work: SlideWork, crop: Crop) -> Measured:
    box, um_per_px = crop.box, work.pixel_size.um_per_px
    longest = min(max(box.width, box.height) * um_per_px / work.steps.detail_um_per_px, LONGEST_DETAIL_PX)
    size = fitting(box.width, box.height, round(longest))
    pixel_size = replace(work.pixel_size, um_per_px=um_per_px * sqrt(box.width * box.height / (size[0] * size[1])))
    detail = Frame(_slide(work.path, work.sha256).read(box, size), pixel_size)
    return work.steps.measure(detail, _enlarged(crop.parts, size), work.settings, _networks(work))


def forget_slide() -> None:
    """Closes the slide that this process last worked on."""
    _slide.cache_clear()


@lru_cache(maxsize=1)
def _slide(path: Path, sha256: str | None) -> WholeSlide:
    return open_slide(path)


def _networks(work: SlideWork) -> list[Network]:
    return [shipped_network(name) for name in work.models]


def _overview_size(slide: WholeSlide, work: SlideWork) -> tuple[int, int]:
    um_per_px = work.pixel_size.um_per_px
    wanted = min(1.0, um_per_px / work.steps.overview_um_per_px)
    zoom = min(wanted, sqrt(MOST_OVERVIEW_PIXELS / (slide.width * slide.height)))
    if zoom < wanted / MOST_COARSENING:
        width, height = (side * um_per_px / 1000 for side in (slide.width, slide.height))
        raise RefusalError(
            f"the slide is too large: at {um_per_px:g} \N{MICRO SIGN}m a pixel it is {width:.0f} x {height:.0f} mm; "
            "check the pixel size"
        )
    return max(1, round(slide.width * zoom)), max(1, round(slide.height * zoom))


def _in_slide(found: FoundObject, across: float, down: float, section: int | None) -> FoundObject:
    lengths = {
        key: round(value * sqrt(across * down), 2)
        for key, value in found.measures.items()
        if key.endswith("_px") and isinstance(value, int | float)
    }
    x, y = round(found.x * across), round(found.y * down)
    width, height = round((found.x + found.width) * across) - x, round((found.y + found.height) * down) - y
    return replace(found, x=x, y=y, width=width, height=height, measures=found.measures | lengths | {SECTION: section})


def _crop(findings: Findings, found: FoundObject, margin: float, across: float, down: float) -> Crop:
    assert findings.id_mask is not None
    assert findings.parts_mask is not None
    room = round(margin * min(found.width, found.height))
    left, top = max(int(found.x) - room, 0), max(int(found.y) - room, 0)
    window = np.s_[top : int(found.y + found.height) + room, left : int(found.x + found.width) + room]
    parts = findings.parts_mask[window] * (findings.id_mask[window] == found.id)
    return Crop(Box(left * across, top * down, parts.shape[1] * across, parts.shape[0] * down), parts)


def _enlarged(parts: Array, size: tuple[int, int]) -> Array:
    """With smooth edges: the overview's steps would lengthen every outline."""
    values = np.unique(parts)
    shares = [cv2.resize(cv2.GaussianBlur((parts == each) * np.uint8(255), (3, 3), 0), size) for each in values]
    enlarged: Array = values[np.argmax(shares, axis=0)]
    return enlarged
