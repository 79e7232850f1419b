"""Why a sample lacks a figure. An assay's `pool` gives only a summary, so the causes come from the fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from appliance.assays.declaration import Quantity
from appliance.assays.findings import NEEDS_REVIEW, Summary
from appliance.imaging.frame import LIKE_PIXEL_SIZES

MOST_TITLES = 4


def carried_up(warnings: Sequence[Sequence[str]]) -> list[str]:
    """The fields' warnings, once each and the most widespread first. Those that differ only in numbers are one."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for of_field in warnings:
        for kind, warning in {re.sub(r"\d[\d.,]*", "0", each): each for each in of_field}.items():
            kinds[kind].append(warning)
    return [_spread(alike, len(warnings)) for alike in sorted(kinds.values(), key=len, reverse=True)]


def lost_in_pooling(fields: Sequence[Summary], pooled: Summary, quantities: Sequence[Quantity]) -> str:
    """The titles of the figures that a field has and the sample has not. A lesser text is a remark, not a figure."""
    figures = sorted(
        (each for each in quantities if each.headline or each.kind != "text"), key=lambda q: not q.headline
    )
    withheld = [each for each in figures if pooled.get(each.key, 0) is None]
    lost = [*{each.title: None for each in withheld if any(field.get(each.key) is not None for field in fields)}]
    return "; ".join(lost[:MOST_TITLES]) + (f"; and {more} more" if (more := len(lost[MOST_TITLES:])) else "")


def why_review(fields: Sequence[Summary], pooled: Summary, quantities: Sequence[Quantity]) -> list[str]:
    """Where a sample needs review for more than its fields say of themselves."""
    if not pooled.get(NEEDS_REVIEW):
        return []
    for quantity in (each for each in quantities if each.headline and each.kind == "text"):
        answers = Counter(field.get(quantity.key) or "no value" for field in fields)
        if len(answers) > 1:
            told = ", ".join(f"{answer} in {count}" for answer, count in answers.most_common())
            return [f"The fields differ, so review them. {quantity.title}: {told}."]
    is_explained = any(field.get(NEEDS_REVIEW) for field in fields)
    return [] if is_explained else ["Taken together, the fields leave doubt, so review them."]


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
    return f"{where}{', for example' if len(set(alike)) > 1 else ''}: {alike[0]}"
