"""Where cells count: whole squares of the ruling, or else an unbiased counting frame.

Both apply one border rule. A round cell that touches the top or left edge is in and one that touches the bottom
or right edge is out, which is to say that the bottom right corner of its box must lie inside. Every cell has one
such corner, so neighbouring areas never share a cell and large cells are not favoured.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from appliance.assays.findings import Guide
from appliance.assays.hemocytometer.ruling.match import AxisFit
from appliance.assays.hemocytometer.ruling.scale import Match
from appliance.assays.hemocytometer.ruling.scene import Grid
from appliance.assays.hemocytometer.settings import BorderRule
from appliance.imaging.frame import Array

POINTS_A_GUIDE = 7  # enough to follow a lens's bend
SMALLEST_FRAME = 2  # cell diameters


@dataclass(frozen=True)
class CountedArea:
    """The chosen cells of a table of rectangles.

    `columns` and `rows` are (n, 2) edges in rising order, as positions in `grid`, or as pixels without one.
    """

    grid: Grid | None
    columns: Array
    rows: Array
    chosen: Array  # bool, (columns, rows)
    border: BorderRule
    area_mm2: float
    description: str

    def holds(self, centres: Array, diameters: Array) -> Array:
        """Which of the cells count."""
        places = self.grid.from_pixels(centres) if self.grid else centres
        corners = places + _towards_excluded(self.border) * diameters[:, None] / 2
        column, in_column = _span_of(corners[:, 0], self.columns)
        row, in_row = _span_of(corners[:, 1], self.rows)
        held: Array = in_column & in_row & self.chosen[column, row]
        return held

    def guides(self) -> list[Guide]:
        excluded = _towards_excluded(self.border)
        kinds: list[Literal["include", "exclude"]] = []
        ends = []
        for axis, table in enumerate(
            [(self.columns, self.rows, self.chosen), (self.rows, self.columns, self.chosen.T)]
        ):
            for side, position, start, end in _outer_edges(*table):
                kinds.append("exclude" if side == excluded[axis] else "include")
                ends.append([(position, start), (position, end)] if axis == 0 else [(start, position), (end, position)])
        first, last = np.array(ends).transpose(1, 0, 2)
        places = np.linspace(first, last, POINTS_A_GUIDE if self.grid else 2, axis=1)
        points = self.grid.to_pixels(places.reshape(-1, 2)).reshape(places.shape) if self.grid else places
        lines = points.round(1).tolist()
        return [Guide(kind, [(x, y) for x, y in line]) for kind, line in zip(kinds, lines, strict=True)]


def whole_squares(match: Match, outline: Array, border: BorderRule, cell_diameter: float) -> CountedArea | None:
    """All squares of the largest size that is in view whole, as a person would choose.

    Cells that touch an included edge from outside count, so their middles must be in view too.
    """
    guard = np.where(_towards_excluded(border)[:, None] > 0, (-0.5, 0), (0, 0.5)) * cell_diameter
    normals, offsets = _half_planes(outline)
    for across, down in zip(match.columns.ruling.squares, match.rows.ruling.squares, strict=True):
        (columns, widths), (rows, heights) = _spans_in_view(across, match.columns), _spans_in_view(down, match.rows)
        if len(columns) == 0 or len(rows) == 0:
            continue
        corners = np.stack(np.meshgrid(columns + guard[0], rows + guard[1], indexing="ij"), axis=-1)
        is_lit = (match.grid.to_pixels(corners.reshape(-1, 2)) @ normals.T <= offsets).all(axis=1)
        chosen = np.asarray(is_lit.reshape(len(columns), 2, len(rows), 2).all(axis=(1, 3)))
        if count := int(chosen.sum()):
            areas = np.outer(widths, heights)[chosen]  # whole µm², so that their sum is exact
            each = f" of {areas[0] / 1e6:g} mm²" if areas.min() == areas.max() else ""
            description = f"{count} square{'s' if count > 1 else ''}{each}"
            return CountedArea(match.grid, columns, rows, chosen, border, float(areas.sum()) / 1e6, description)
    return None


def counting_frame(outline: Array, um_per_px: float, border: BorderRule, cell_diameter: float) -> CountedArea | None:
    """An upright rectangle in the lit field, so far in that the field's edge cuts no cell that could count."""
    guard = np.where(_towards_excluded(border)[:, None] > 0, (1, -0.5), (0.5, -1)) * cell_diameter
    normals, offsets = _half_planes(outline)
    low, high = outline.min(axis=0), outline.max(axis=0)
    middle, half = (low + high) / 2, (high - low) / 2
    half *= ((offsets - normals @ middle) / (np.abs(normals) @ half)).min()
    edges = np.column_stack([middle - half, middle + half]) + guard
    width, height = edges[:, 1] - edges[:, 0]
    if min(width, height) <= SMALLEST_FRAME * cell_diameter:
        return None
    area_mm2 = float(width * height) * (um_per_px / 1000) ** 2
    return CountedArea(None, edges[:1], edges[1:], np.ones((1, 1), bool), border, area_mm2, "counting frame")


def _towards_excluded(border: BorderRule) -> Array:
    return np.array([1 if "left" in border else -1, 1 if "top" in border else -1])


def _half_planes(outline: Array) -> tuple[Array, Array]:
    """A convex polygon as `points @ normals.T <= offsets`."""
    sides = np.roll(outline, -1, axis=0) - outline
    is_side = sides.any(axis=1)
    normals, corners = sides[is_side, ::-1] * (1, -1), outline[is_side]
    if normals[0] @ (outline.mean(axis=0) - corners[0]) > 0:
        normals = -normals
    return normals, (normals * corners).sum(axis=1)


def _spans_in_view(spans: tuple[tuple[int, int], ...], fit: AxisFit) -> tuple[Array, Array]:
    """The spans between the outermost lines found: their edges as positions, and their widths in µm."""
    kept = [span for span in spans if fit.places_um and fit.places_um[0] <= span[0] and span[1] <= fit.places_um[-1]]
    if not kept:
        return np.zeros((0, 2)), np.zeros(0)
    edges_um = np.array(kept)
    return np.interp(edges_um, fit.places_um, [each.position for each in fit.strokes]), edges_um[:, 1] - edges_um[:, 0]


def _span_of(positions: Array, spans: Array) -> tuple[Array, Array]:
    index = np.maximum(np.searchsorted(spans[:, 0], positions, side="right") - 1, 0)
    return index, (positions >= spans[index, 0]) & (positions < spans[index, 1])


def _outer_edges(spans: Array, crossing: Array, chosen: Array) -> Iterator[tuple[int, float, float, float]]:
    """The edges of `spans` with no chosen neighbour, joined end to end: side (-1 or 1), position, start, end."""
    edges, others, is_chosen = spans.tolist(), crossing.tolist(), chosen.tolist()
    for index, span in enumerate(edges):
        for side, position in zip((-1, 1), span, strict=True):
            has_neighbour = 0 <= index + side < len(edges) and position in edges[index + side]
            runs: list[list[float]] = []
            for other, (start, end) in enumerate(others):
                if is_chosen[index][other] and not (has_neighbour and is_chosen[index + side][other]):
                    if runs and runs[-1][1] == start:
                        runs[-1][1] = end
                    else:
                        runs.append([start, end])
            yield from ((side, position, start, end) for start, end in runs)
