"""The arithmetic that every assay does on its objects' measures and on its fields' summaries."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from appliance.assays.findings import Summary

INTERVAL_ENDS = ("", "_low", "_high")  # the suffixes of a value's key and of its 95% interval's


def with_interval(key: str, values: Iterable[float] | None) -> Summary:
    """`values` are the estimate and the interval's ends. Without them, all three are withheld."""
    keys = [key + end for end in INTERVAL_ENDS]
    return dict.fromkeys(keys) if values is None else dict(zip(keys, values, strict=True))


def known_values(rows: Iterable[Summary], key: str) -> list[float]:
    return [float(value) for row in rows if (value := row.get(key)) is not None]


def total_count(rows: Iterable[Summary], key: str) -> int:
    return int(sum(known_values(rows, key)))


def mean_of(rows: Iterable[Summary], key: str, digits: int) -> float | None:
    """Over those that have a value."""
    return round(fmean(values), digits) if (values := known_values(rows, key)) else None


def pooled_mean(fields: Sequence[Summary], key: str, behind: str, digits: int) -> float | None:
    """Over all the objects that the fields count under `behind`. None if a field with such objects has no mean."""
    used = [field for field in fields if field[behind]]
    means = known_values(used, key)
    return round(fmean(means, known_values(used, behind)), digits) if used and len(means) == len(used) else None
