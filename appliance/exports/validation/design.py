"""What a person picks for a validation, read from the words of the command line and the API alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from appliance.errors import UsageError

MOST_SAMPLES = 200
SMALLEST, LARGEST = 1e-12, 1e12
_ID = r"\d{1,18}"
# A comma before three digits may mark thousands, unless 0 comes before it.
_NUMBER = r"(?:0,\d+|\d+,(?!\d{3}(?!\d))\d+|\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_LEVEL = re.compile(rf"({_ID}) *= *({_NUMBER}) *(?:/ *({_NUMBER}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Design:
    """`series` has each sample's relative concentration, by its id. The period bounds the reviewed fields alone."""

    series: dict[int, float]
    replicates: list[list[int]]
    since: datetime | None
    until: datetime | None


def read_design(
    levels: Sequence[str], replicates: Sequence[str], since: datetime | None, until: datetime | None
) -> Design:
    series, sets = [_level(each) for each in levels], [_replicates(each) for each in replicates]
    if len(series) + sum(map(len, sets)) > MOST_SAMPLES:
        raise UsageError(f"a validation takes up to {MOST_SAMPLES} samples")
    if since and until and since >= until:
        raise UsageError("the period ends before it starts")
    for ids in ([each for each, _ in series], *sets):
        _check_once(ids)
    return Design(dict(series), sets, since, until)


def _level(text: str) -> tuple[int, float]:
    if match := _LEVEL.fullmatch(text.strip()):
        over, under = (float(each.replace(",", ".")) for each in (match[2], match[3] or "1"))
        if under and (over == 0 or SMALLEST <= over / under <= LARGEST):
            return int(match[1]), over / under
    raise UsageError(f"a level is a sample's id and its relative concentration, as 7=0.25 or 7=1/4, not {text[:40]!a}")


def _replicates(text: str) -> list[int]:
    words = re.findall(r"[^\s,;]+", text)
    if not words or not all(re.fullmatch(_ID, each) for each in words):
        raise UsageError(f"replicates are samples' ids, as 7,8,9, not {text[:40]!a}")
    return [int(each) for each in words]


def _check_once(ids: Iterable[int]) -> None:
    for sample_id, times in Counter(ids).items():
        if times > 1:
            raise UsageError(f"sample {sample_id} is given twice")
