"""Draws a chamber's ruling as a factor on the light that passes: 1 is the background."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.chambers import Chamber, Ruling
from appliance.imaging.frame import Array
from appliance.simulation.view import View


@dataclass(frozen=True)
class RulingLook:
    contrast: float = 0.45  # above 0 for a bright-line chamber, below for dark lines
    line_width_um: float = 2.5
    triple_spacing_um: float = 5.0
    double_edged: bool = False  # a groove in plain glass shows only its two walls
    overshoot_um: float = 100.0  # lines run on past the outermost ones that cross them


BRIGHT = RulingLook()
DARK = RulingLook(contrast=-0.35)
ETCHED = RulingLook(contrast=-0.1, line_width_um=3.0, triple_spacing_um=7.0, double_edged=True)


def draw_ruling(chamber: Chamber, view: View, look: RulingLook = BRIGHT) -> Array:
    """A float32 (height, width) factor. Drawn square to the chamber, then turned into the view."""
    step = view.um_per_px
    corners = view.to_chamber(np.array([(0, 0), (view.width, 0), (0, view.height), (view.width, view.height)]))
    first, last = corners.min(axis=0) - 2 * step, corners.max(axis=0) + 2 * step
    x, y = np.arange(first[0], last[0], step), np.arange(first[1], last[1], step)
    columns, ruled_x = _profile(chamber.columns, x, step, look)
    rows, ruled_y = _profile(chamber.rows, y, step, look)
    cover = np.zeros((len(y), len(x)), np.uint8)
    cover[ruled_y] = columns
    cover[:, ruled_x] = np.maximum(cover[:, ruled_x], rows[:, None])
    placing = np.column_stack([view.matrix[:, :2] * step, view.to_pixels(first) - 0.5])
    turned = cv2.warpAffine(cover, placing, (view.width, view.height))
    factor: Array = cv2.LUT(turned, np.linspace(1, 1 + look.contrast, 256, dtype=np.float32))
    return factor


def _profile(ruling: Ruling, positions: Array, step: float, look: RulingLook) -> tuple[Array, slice]:
    """How much of each sample the lines cover, 0 to 255, and the samples that the crossing lines span."""
    triples = np.array(ruling.triples, float)
    lines = np.concatenate([ruling.lines, triples - look.triple_spacing_um, triples + look.triple_spacing_um])
    width = look.line_width_um
    if look.double_edged:
        lines, width = np.concatenate([lines - width / 2, lines + width / 2]), width / 3
    distance = positions[:, None] - lines
    overlap = np.minimum(distance + step / 2, width / 2) - np.maximum(distance - step / 2, -width / 2)
    cover = np.minimum(np.maximum(overlap, 0).sum(axis=1) / step, 1)
    ends = np.searchsorted(positions, (ruling.lines[0] - look.overshoot_um, ruling.lines[-1] + look.overshoot_um))
    return np.round(255 * cover).astype(np.uint8), slice(*ends)
