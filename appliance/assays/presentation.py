"""What an assay may declare beyond its summary. The pages and the report show each part that is declared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from appliance.assays.findings import FieldReport, FoundObject, Value

SettingsT = TypeVar("SettingsT")


@dataclass(frozen=True)
class Levels:
    """Marks at several sensitivities, from 1 to `count`, between which review has a slider.

    `measures` are shown beside it: at level n, an object's measure KEY is under `KEY_n`.
    """

    title: str
    count: int
    usual: int
    colour: str
    measures: tuple[str, ...]


@dataclass(frozen=True)
class Goal:
    """A sample is complete when its summary's `key` reaches the setting `setting`."""

    key: str
    setting: str


@dataclass(frozen=True)
class TwoSlides:
    """A sample is read on two slides, which should agree in `hits` out of `trials`, both counts in the summary.

    Where they do not, the summary's `withheld` keys and their intervals are.
    """

    hits: str
    trials: str
    withheld: tuple[str, ...]


@dataclass(frozen=True)
class Gallery:
    """Close-ups of a field's or a sample's objects with one of `labels`, or of all.

    `rank` scores the objects that it is given, and the highest come first. `turn_by` is a measure in degrees,
    clockwise from the picture's top; each close-up is turned so that this direction points up.
    `caption` names the measures written under each.
    """

    title: str
    labels: tuple[str, ...] = ()
    rank: Callable[[Sequence[FoundObject]], Sequence[float]] | None = None
    turn_by: str | None = None
    caption: tuple[str, ...] = ()


@dataclass(frozen=True)
class Distribution:
    """A histogram of a measure over a sample's counted objects. It is left out where none has the measure."""

    measure: str
    title: str
    unit: str = ""


@dataclass(frozen=True)
class PooledField:
    method: str
    report: FieldReport


@dataclass(frozen=True)
class Table:
    """One with no rows says why in `note`."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Value, ...]]
    note: str = ""


# Statistics that need a sample's objects, and not just its summaries. They are worked out when shown.
Study: TypeAlias = Callable[[Sequence[PooledField], SettingsT], list[Table]]


@dataclass(frozen=True)
class Reference:
    """A lab's own normal values. `build` gives plain data to store, or raises `UsageError` with what is lacking."""

    build: Callable[[Sequence[PooledField]], dict[str, Any]]
    compare: Callable[[Sequence[PooledField], Mapping[str, Any]], Table]


@dataclass(frozen=True)
class Controls:
    """Samples are the wells of a slide, graded against its control wells.

    The summary's `signal` is a raw pixel value. The controls' signals go into the settings `negative` and `positive`,
    under which `report` and `pool` give the summary's `grade`: "negative", "intermediate", "positive" or None.
    `failure` says why two control signals do not pass, or None if they do. `pattern` is the summary's key for what
    a person confirms, and `patterns` are its values, with "negative".
    """

    signal: str
    negative: str
    positive: str
    grade: str
    pattern: str
    patterns: tuple[str, ...]
    failure: Callable[[float, float], str | None]
