"""What is known of a picture besides its cells: the lit field and the ruling's lines. Plain data."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from appliance.imaging.frame import Array


class Line(NamedTuple):
    """All in the image's pixels. A triple is one line, placed at its middle."""

    position: float
    width: float  # of one stroke, at half its height
    weight: float  # contrast times width, over all its strokes
    spacing: float = 0.0  # between the strokes of a triple; 0 where only one stroke shows


class Bend(NamedTuple):
    """How far a lens and a tilted camera move the line at u, a distance t along it."""

    slant: float = 0.0  # t
    fan: float = 0.0  # u t
    bow: float = 0.0  # t²
    pincushion: float = 0.0  # u t²

    def bent(self, u: Array, t: Array) -> Array:
        moved: Array = u * (1 + (self.fan + self.pincushion * t) * t) + (self.slant + self.bow * t) * t
        return moved

    def straightened(self, moved: Array, t: Array) -> Array:
        u: Array = (moved - (self.slant + self.bow * t) * t) / (1 + (self.fan + self.pincushion * t) * t)
        return u


class Family(NamedTuple):
    """Lines that run side by side. Positions are measured from the grid's origin in the direction `angle`."""

    angle: float  # radians from the x axis towards the y axis
    bend: Bend
    seen: tuple[float, float]  # the positions between which a line would have been noticed
    lines: list[Line]


@dataclass(frozen=True)
class Grid:
    """`columns` are the more upright lines, counted from the left; `rows` are counted from the top."""

    origin: tuple[float, float]
    columns: Family
    rows: Family
    grain: float  # the size of the pixels in which the lines were sought

    @property
    def normals(self) -> Array:
        return np.array([(math.cos(family.angle), math.sin(family.angle)) for family in (self.columns, self.rows)])

    def from_pixels(self, points: Array) -> Array:
        """(n, 2) points of the image as positions among the columns and among the rows."""
        across, down = self.normals @ (points - self.origin).T
        return np.column_stack(
            [self.columns.bend.straightened(across, down), self.rows.bend.straightened(down, across)]
        )

    def distances_to_lines(self, points: Array) -> Array:
        """(n, 2): how far each point is from the nearest stroke of a column, and of a row."""
        distances = []
        for positions, family in zip(self.from_pixels(points).T, (self.columns, self.rows), strict=True):
            strokes = [line.position + side * line.spacing for line in family.lines for side in (-1, 0, 1)]
            distances.append(np.abs(positions[:, None] - strokes).min(axis=1, initial=np.inf))
        return np.column_stack(distances)

    def to_pixels(self, positions: Array) -> Array:
        u, v = across, down = positions.T
        for _ in range(3):  # the bends are slight, so each round gains more than a digit
            across = self.columns.bend.bent(u, down)
            down = self.rows.bend.bent(v, across)
        points: Array = np.column_stack([across, down]) @ np.linalg.inv(self.normals).T + self.origin
        return points


@dataclass(frozen=True)
class Scene:
    outline: Array  # the lit field, a convex polygon (n, 2)
    grid: Grid | None

    def to_json(self) -> dict[str, Any]:
        grid = self.grid and {
            "origin": list(self.grid.origin),
            "grain": self.grid.grain,
            "columns": _family_to_json(self.grid.columns),
            "rows": _family_to_json(self.grid.rows),
        }
        return {"outline": self.outline.round(1).tolist(), "grid": grid}

    @classmethod
    def from_json(cls, context: dict[str, Any], width: int, height: int) -> "Scene":
        """An empty `context` is a picture that is lit all over and shows no ruling."""
        outline = np.array(context.get("outline", [(0, 0), (width, 0), (width, height), (0, height)]), float)
        if not (grid := context.get("grid")):
            return cls(outline, None)
        columns, rows = _family_from_json(grid["columns"]), _family_from_json(grid["rows"])
        return cls(outline, Grid(tuple(grid["origin"]), columns, rows, grid["grain"]))


def _family_to_json(family: Family) -> dict[str, Any]:
    lines = [{key: round(value, 2) for key, value in line._asdict().items()} for line in family.lines]
    return {"angle": family.angle, "bend": family.bend._asdict(), "seen": list(family.seen), "lines": lines}


def _family_from_json(family: dict[str, Any]) -> Family:
    lines = [Line(**line) for line in family["lines"]]
    return Family(family["angle"], Bend(**family["bend"]), tuple(family["seen"]), lines)
