"""Cuts a large picture into overlapping tiles, so that a network's memory stays bounded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import ceil

from appliance.imaging.frame import Array


@dataclass(frozen=True)
class Tile:
    """`rows` and `columns` are what the network sees. The owned parts of all tiles cover the picture once."""

    rows: slice
    columns: slice
    own_rows: slice
    own_columns: slice

    def owns(self, x: Array, y: Array) -> Array:
        across = (x >= self.own_columns.start) & (x < self.own_columns.stop)
        inside: Array = across & (y >= self.own_rows.start) & (y < self.own_rows.stop)
        return inside


def tiles(height: int, width: int, side: int, overlap: int, multiple: int = 16) -> Iterator[Tile]:
    """Tiles that own at most `side` pixels each way. They start on multiples of the network's coarsest stride."""

    def spans(length: int) -> list[tuple[slice, slice]]:
        step = multiple * ceil(length / ceil(length / side) / multiple)
        return [
            (slice(max(start - overlap, 0), min(start + step + overlap, length)), slice(start, start + step))
            for start in range(0, length, step)
        ]

    for (rows, own_rows), (columns, own_columns) in product(spans(height), spans(width)):
        yield Tile(rows, columns, own_rows, own_columns)
