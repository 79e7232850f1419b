"""Every chamber's ruling as seen from each of its lines, in a form that scores them all in one product."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from appliance.chambers import CHAMBERS, Chamber, Ruling
from appliance.imaging.frame import Array

UNIT_UM = 25  # every line of every chamber lies on a multiple of this
REACH = 164  # units; the largest ruling is 4 mm across


@dataclass(frozen=True)
class Pattern:
    """One axis of a chamber, lying one way round. `rows` are its rows of the table, one for each line."""

    ruling: Ruling
    rows: slice


@dataclass(frozen=True)
class Patterns:
    """`table[row, REACH + n]` holds (is a line, is a triple) for the place n units from that row's line.

    `pairings` are the ways a chamber can lie on the stage: it, and the numbers of its two patterns.
    """

    patterns: list[Pattern]
    table: Array
    pairings: list[tuple[Chamber, int, int]]


@cache
def all_patterns() -> Patterns:
    numbers: dict[Ruling, int] = {}
    pairings = []
    for chamber in CHAMBERS.values():
        for across, down in dict.fromkeys([(chamber.columns, chamber.rows), (chamber.rows, chamber.columns)]):
            for columns in _both_ways(across):
                for rows in _both_ways(down):
                    first, second = numbers.setdefault(columns, len(numbers)), numbers.setdefault(rows, len(numbers))
                    pairings.append((chamber, first, second))
    patterns, blocks, row = [], [], 0
    for ruling in numbers:
        patterns.append(Pattern(ruling, slice(row, row := row + len(ruling.lines))))
        blocks.append(_block(ruling))
    return Patterns(patterns, np.concatenate(blocks), pairings)


def _both_ways(ruling: Ruling) -> list[Ruling]:
    ends = ruling.lines[0] + ruling.lines[-1]
    mirrored = Ruling(
        tuple(ends - line for line in reversed(ruling.lines)),
        tuple(ends - line for line in reversed(ruling.triples)),
        tuple(tuple((ends - high, ends - low) for low, high in reversed(size)) for size in ruling.squares),
    )
    return [ruling] if mirrored.lines == ruling.lines else [ruling, mirrored]


def _block(ruling: Ruling) -> Array:
    lines = np.array(ruling.lines)
    block = np.zeros((len(lines), 2 * REACH + 1, 2), np.float32)
    for kind, places in enumerate((lines, np.array(ruling.triples, int))):
        block[np.arange(len(lines))[:, None], REACH + (places - lines[:, None]) // UNIT_UM, kind] = 1
    return block
