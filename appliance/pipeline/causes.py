"""Why a sample lacks a figure. An assay's `pool` gives only a summary, so the causes come from the fields."""

import re
from collections import defaultdict
from collections.abc import Sequence

LIKE_PIXEL_SIZES = 1.05  # two calibrations of one objective lie closer than this


def carried_up(warnings: Sequence[Sequence[str]]) -> list[str]:
    """The fields' warnings, once each and the most widespread first. Those that differ only in numbers are one."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for of_field in warnings:
        for kind, warning in {re.sub(r"\d[\d.,]*", "0", each): each for each in of_field}.items():
            kinds[kind].append(warning)
    return [_spread(alike, len(warnings)) for alike in sorted(kinds.values(), key=len, reverse=True)]


def unlikeness(methods: Sequence[str], um_per_px: Sequence[float | None]) -> str | None:
    """How fields differ in the way that they were measured, if they do."""
    known = [each for each in um_per_px if each]
    if len(set(methods)) > 1:
        return f"The fields were measured by different methods ({', '.join(sorted(set(methods)))})"
    if 0 < len(known) < len(um_per_px):
        return "Only some fields have a pixel size"
    if known and max(known) > LIKE_PIXEL_SIZES * min(known):
        return f"The fields have unlike pixel sizes ({min(known):.3g} to {max(known):.3g} µm)"
    return None


def _spread(alike: list[str], fields: int) -> str:
    if fields == 1:
        return alike[0]
    where = "Every field" if len(alike) == fields else f"{len(alike)} of {fields} fields"
    return f"{where}{', as in the first of them' if len(set(alike)) > 1 else ''}: {alike[0]}"
