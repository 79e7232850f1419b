"""Parts and a level's marks, as a see-through layer of colour over the picture."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import Image

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings
from appliance.errors import UsageError
from appliance.imaging.frame import Array
from appliance.imaging.whole_slide import Box

PART_OPACITY, LEVEL_OPACITY = 90, 140  # of 255


@dataclass(frozen=True)
class Tint:
    """Each pixel of `codes` is a row of `palette`, which is RGBA. Code 0 is clear."""

    codes: Array
    palette: Array

    def over(self, pixels: Array) -> None:
        """Paints it on an RGB picture of its own size."""
        tinted = np.nonzero(self.codes)
        colours = self.palette[self.codes[tinted]].astype(np.float32)
        under = pixels[tinted]
        pixels[tinted] = under + (colours[:, :3] - under) * colours[:, 3:] / 255

    def png(self, longest_side_px: int) -> bytes:
        codes, content = self.codes, io.BytesIO()
        if (scale := longest_side_px / max(codes.shape)) < 1:
            size = [max(1, round(side * scale)) for side in codes.shape[::-1]]
            codes = cv2.resize(codes, size, interpolation=cv2.INTER_NEAREST_EXACT)
        image = Image.fromarray(codes)
        image.putpalette(self.palette.tobytes(), "RGBA")
        image.save(content, "PNG", compress_level=1, bits=8)
        return content.getvalue()


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))


def tint_of(findings: Findings, assay: Assay[Any], parts: Collection[int], level: int | None) -> Tint:
    """`parts` and `level` count from 1."""
    if unknown := [each for each in parts if not 1 <= each <= len(assay.parts)]:
        raise UsageError(f"{assay.name} has no part {unknown[0]}")
    if level is not None and not (assay.levels and 1 <= level <= assay.levels.count):
        raise UsageError(f"{assay.name} has no level {level}")
    palette = [(0, 0, 0, 0), *((*rgb(each.colour), PART_OPACITY) for each in assay.parts)]
    codes: Array = np.zeros(findings.mask_shape, np.uint8)
    if parts and findings.parts_mask is not None:
        shown = np.zeros(256, np.uint8)
        shown[list(parts)] = list(parts)
        codes = cv2.LUT(findings.parts_mask, shown)
    if level and assay.levels and findings.levels_mask is not None:
        codes[findings.levels_mask & (1 << level - 1) > 0] = len(palette)
        palette.append((*rgb(assay.levels.colour), LEVEL_OPACITY))
    return Tint(codes, np.array(palette, np.uint8))


def codes_within(mask: Array, slide_size: tuple[int, int], box: Box, size: tuple[int, int]) -> Array:
    """A whole slide's mask within `box`, at the (width, height) `size`. Beyond the slide it is 0."""

    def places(start: float, length: float, pixels: int, whole: int, masked: int) -> tuple[Array, Array]:
        at = np.floor((start + (np.arange(pixels) + 0.5) * length / pixels) * masked / whole).astype(int)
        return at.clip(0, masked - 1), (at >= 0) & (at < masked)

    columns, across = places(box.x, box.width, size[0], slide_size[0], mask.shape[1])
    rows, down = places(box.y, box.height, size[1], slide_size[1], mask.shape[0])
    codes: Array = mask[np.ix_(rows, columns)] * (down[:, None] & across)
    return codes


def usual_tint(findings: Findings, assay: Assay[Any]) -> Tint:
    """The usual level's marks, or else every part. Both together would hide each other."""
    if assay.levels:
        return tint_of(findings, assay, (), assay.levels.usual)
    return tint_of(findings, assay, range(1, len(assay.parts) + 1), None)
