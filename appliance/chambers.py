"""The counting chambers: their depths and where their lines lie, in micrometres from the ruling's corner."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from appliance.errors import UsageError

Span = tuple[int, int]


@dataclass(frozen=True)
class Ruling:
    """The lines that cross one axis of a chamber.

    `triples` are those of `lines` that have a companion a few micrometres to either side. The wide
    triples of Thoma and Buerker chambers, 25 µm apart, are three lines in their own right.
    `squares` holds the sides of the squares that people count in, one tuple a size, largest first.
    """

    lines: tuple[int, ...]
    triples: tuple[int, ...]
    squares: tuple[tuple[Span, ...], ...]


@dataclass(frozen=True)
class Chamber:
    name: str
    title: str
    depth_mm: float
    columns: Ruling
    rows: Ruling


def _every(step: int, first: int, last: int) -> tuple[int, ...]:
    return tuple(range(first, last + 1, step))


def _spans(width: int, starts: Iterable[int]) -> tuple[Span, ...]:
    return tuple((start, start + width) for start in starts)


def _ruling(lines: Iterable[int], *squares: tuple[Span, ...], triples: tuple[int, ...] = ()) -> Ruling:
    return Ruling(tuple(sorted(set(lines))), triples, tuple(tuple(sorted(size)) for size in squares))


_NINE_SQUARES = _spans(1000, (0, 1000, 2000))
_CORNER_SQUARES = _spans(250, _every(250, 0, 750) + _every(250, 2000, 2750))
_NEUBAUER_LINES = _every(250, 0, 3000) + _every(50, 1000, 2000)
_BUERKER_LINES = (
    _every(250, 25, 3025) + _every(250, -25, 2975) + _every(1000, 0, 3000)  # doubles, and the triples' middles
)
_BUERKER_GROUPS = _spans(200, _every(250, 25, 2775))

_IMPROVED_NEUBAUER = _ruling(
    _NEUBAUER_LINES,
    _NINE_SQUARES,
    _CORNER_SQUARES + _spans(200, _every(200, 1000, 1800)),
    _spans(50, _every(50, 1000, 1950)),
    triples=(0, *_every(200, 1000, 2000), 3000),
)
# A Thoma group is 0.2 mm wide on a pitch of 0.25: the row with the extra line belongs to no group.
_NEUBAUER = _ruling(
    _NEUBAUER_LINES + _every(250, 1025, 1775),
    _NINE_SQUARES,
    _CORNER_SQUARES + _spans(200, _every(250, 1050, 1800)),
    _spans(50, _every(50, 1000, 1950)),
)
_THOMA = _ruling(
    _every(50, 0, 1000) + _every(250, 25, 775),
    _spans(1000, (0,)),
    _spans(200, _every(250, 50, 800)),
    _spans(50, _every(50, 0, 950)),
)
_BUERKER = _ruling(_BUERKER_LINES, _NINE_SQUARES, _BUERKER_GROUPS)
_BUERKER_TUERK = _ruling(
    _BUERKER_LINES + _every(50, 1025, 1975) + _every(250, 1000, 2000),
    _NINE_SQUARES,
    _BUERKER_GROUPS,
    _spans(50, _every(50, 975, 1975)),
)
_FUCHS_ROSENTHAL = _ruling(
    _every(250, 0, 4000),
    _spans(1000, _every(1000, 0, 3000)),
    _spans(250, _every(250, 0, 3750)),
    triples=_every(1000, 0, 4000),
)
_MAKLER = _ruling(_every(100, 0, 1000), _spans(1000, (0,)), _spans(100, _every(100, 0, 900)))


def _malassez(side: int) -> Ruling:
    """Ten bands, every second one ruled at 50 µm."""
    fine = [start for band in range(0, 10, 2) for start in range(band * side, (band + 1) * side, 50)]
    return _ruling(_every(side, 0, 10 * side) + tuple(fine), _spans(side, _every(side, 0, 9 * side)), _spans(50, fine))


CHAMBERS = {
    chamber.name: chamber
    for chamber in (
        Chamber("improved-neubauer", "Improved Neubauer", 0.1, _IMPROVED_NEUBAUER, _IMPROVED_NEUBAUER),
        Chamber("neubauer", "Neubauer", 0.1, _NEUBAUER, _NEUBAUER),
        Chamber("thoma", "Thoma", 0.1, _THOMA, _THOMA),
        Chamber("buerker", "Bürker", 0.1, _BUERKER, _BUERKER),
        Chamber("buerker-tuerk", "Bürker-Türk", 0.1, _BUERKER_TUERK, _BUERKER_TUERK),
        Chamber("fuchs-rosenthal", "Fuchs-Rosenthal", 0.2, _FUCHS_ROSENTHAL, _FUCHS_ROSENTHAL),
        Chamber("malassez", "Malassez", 0.2, _malassez(250), _malassez(200)),
        Chamber("makler", "Makler", 0.01, _MAKLER, _MAKLER),
    )
}


def chamber_named(name: str) -> Chamber:
    """The chamber of that name, however it is spelt: `Bürker-Türk`, `burker turk`, `Neubauer improved`."""
    for chamber in CHAMBERS.values():
        if _words(name) == _words(chamber.name):
            return chamber
    raise UsageError(f"there is no chamber {name!r}; choose from {', '.join(CHAMBERS)}")


def _words(name: str) -> list[str]:
    composed = unicodedata.normalize("NFC", name)  # macOS keeps an umlaut's dots apart
    return sorted(re.findall(r"[^\W_]+", re.sub("ü|ue", "u", composed.lower())))
