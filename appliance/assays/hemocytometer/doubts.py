"""Signs that what a method found is not what lies in the chamber. With any, only the count is given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.assays.hemocytometer.rods import count_rods
from appliance.assays.hemocytometer.ruling.scene import Grid, Scene
from appliance.assays.hemocytometer.specks import count_specks
from appliance.imaging.exposure import measure_exposure
from appliance.imaging.focus import blur_px
from appliance.imaging.frame import Array

# Keys of the context.
UNCLEAR = "unclear"  # true where the method could not decide on many cells
SPECKS = "specks"
RODS = "rods"
BLANK = "blank"

FEWEST_TO_JUDGE_SIZE = 3
SMALLEST_PX = 5.5  # a median diameter below which a fifth of the cells or more are missed
MANY_SPECKS = MANY_RODS = 12
COARSE_UM = 1.5  # a pixel; from here on, a speck is as large as a small cell
MANY_CROSSINGS = 5
MOST_BLUR = 0.25  # of a cell's diameter
CLEAR_SCORE = 0.78  # the cells' median, from which blur has evidently done no harm


def signs_in(eight_bit: Array, scene: Scene, objects: Sequence[FoundObject]) -> dict[str, Any]:
    """For the context: what the pixels say about a field that looks empty."""
    cells = sum(each.label != "debris" for each in objects)
    signs = {RODS: count_rods(eight_bit)} if cells < MANY_RODS else {}
    if cells >= FEWEST_TO_JUDGE_SIZE:
        return signs
    is_blank = scene.grid is None and not measure_exposure(eight_bit).is_usable
    return signs | {SPECKS: count_specks(eight_bit, scene), BLANK: is_blank}


def are_blurred(eight_bit: Array, diameter: float) -> bool:
    return (blur_px(eight_bit) or 0) > MOST_BLUR * diameter


def doubt_about(
    context: Mapping[str, Any], grid: Grid | None, centres: Array, diameters: Array, um_per_px: float | None
) -> str | None:
    """The cause and its cure, if there is a doubt. `centres` and `diameters` are the cells', in pixels."""
    if context.get(BLANK) and len(centres) == 0:
        return "The picture is too dark or too bright to show cells, so only the count is given. Set the exposure."
    specks = context.get(SPECKS, 0) if um_per_px and um_per_px >= COARSE_UM else 0
    is_tiny = len(diameters) >= FEWEST_TO_JUDGE_SIZE and np.median(diameters) < SMALLEST_PX
    if is_tiny or specks >= MANY_SPECKS + len(centres):
        return (
            "Cells or specks only a few pixels wide are in view, too small to count reliably, so only the count is "
            "given. Use a stronger objective or the camera's full resolution."
        )
    if context.get(RODS, 0) >= MANY_RODS + len(centres):
        return (
            "Many rods or spindles are in view, and only round cells can be counted, so only their count is given. "
            "A method can be taught on the Models page."
        )
    if context.get(UNCLEAR):
        return "Many cells are too faint or blurred to be sure of, so only the count is given. Focus on them."
    if grid and _lie_on_crossings(grid, centres, diameters):
        return (
            "Most of the marks lie where lines cross, and may be the ruling itself, so only the count is given. "
            "Check the marks and remove the wrong ones."
        )
    return None


def _lie_on_crossings(grid: Grid, centres: Array, diameters: Array) -> bool:
    """Cells settle anywhere, so even large ones in the smallest squares mostly miss the crossings."""
    crossings = int((grid.distances_to_lines(centres).max(axis=1, initial=0) < diameters / 2).sum())
    return crossings >= MANY_CROSSINGS and crossings > 0.75 * len(centres)
