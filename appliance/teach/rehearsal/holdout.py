"""Which reviewed fields teaching leaves for the rehearsal."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from appliance.teach.labelled import LabelledField

HELD_SHARE = 0.25
FEWEST_FIELDS = 3  # with fewer, all are needed to learn from


def hold_back(fields: Sequence[LabelledField]) -> tuple[list[LabelledField], list[LabelledField]]:
    """Those to learn from, and about a quarter to hold back: whole specimens, where they are small enough.

    They are drawn by hash, so the next lesson holds back much the same, and neither model has learnt from them.
    """
    if len(fields) < FEWEST_FIELDS:
        return list(fields), []
    wanted = max(1, round(HELD_SHARE * len(fields)))
    groups: dict[str, set[str]] = defaultdict(set)
    for field in fields:
        groups[field.group].add(field.pixels_sha256)
    held: set[str] = set()
    for name in sorted(groups, key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest()):
        if len(held) < wanted and len(held | groups[name]) <= 1.5 * wanted:
            held |= groups[name]
    if 2 * len(held) < wanted:
        held = set(sorted({each.pixels_sha256 for each in fields})[:wanted])
    learnt = [each for each in fields if each.pixels_sha256 not in held]
    return (learnt, [each for each in fields if each.pixels_sha256 in held]) if learnt else (list(fields), [])
