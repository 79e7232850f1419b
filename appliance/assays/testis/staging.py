"""Modules 2 and 3 of Xu et al. (2021) as a lab teaches them, and the ways in which people write a stage."""

import re

from appliance.assays.teaching import Module, Staging
from appliance.assays.testis.stages import GROUP_OF, GROUPS, MIDDLE_STAGES, SPAN_OF, STAGES, UNSPLIT, UNSTAGED

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NUMBERS = {text: number for number, roman in enumerate(_ROMAN, 1) for text in (roman, str(number))}
_GROUPS = dict(zip((*GROUPS, "es", "ms", "ls", "mid"), (*GROUPS, *GROUPS, GROUPS[1]), strict=True))
_END = re.compile(r"(early|middle|mid|late|[eml])?([ivx]+|\d+)")
# The cycle in half stages, since VIII is divided: stage n spans 2n and 2n + 1.
_HALVES = {"I-V": (2, 11), "VI": (12, 13), "VII-mVIII": (14, 16), "late VIII": (17, 17), UNSPLIT: (12, 17)}
_HALVES |= {"IX-XII": (18, 25)}


def read_stage(text: str) -> str | None:
    """The finest of our stages that holds all that the text names."""
    words = re.sub(r"\bstages?|[\s_]", "", text.lower())
    words = re.sub(r"(early|middle|mid|late)-", r"\1", re.sub(r"to|[/\N{EN DASH}\N{EM DASH}]", "-", words))
    if words in ("", UNSTAGED, "none", "unknown"):
        return None
    if words in _GROUPS:
        return SPAN_OF[_GROUPS[words]]
    ends = [_halves(each) for each in words.split("-")]
    first, last = ends[0][0], ends[-1][1]
    return next((stage for stage, (low, high) in _HALVES.items() if low <= first <= last <= high), None)


def _halves(text: str) -> tuple[int, int]:
    match = _END.fullmatch(text)
    if match is None or match[2] not in _NUMBERS:
        raise ValueError(text)
    first, is_late = 2 * _NUMBERS[match[2]], (match[1] or "").startswith("l")
    return first + is_late, first + (is_late or not match[1])


STAGING = Staging(
    stages={stage: GROUP_OF[stage] for stage in (*STAGES, UNSPLIT)},
    unstaged=UNSTAGED,
    modules=(
        Module("Early, middle or late", tuple(SPAN_OF.values())),
        Module("The middle stages", MIDDLE_STAGES, within=UNSPLIT, selected=11),
    ),
    evidence=(
        "evidence",
        "round_spermatids",
        "elongating_spermatids",
        "elongated_spermatids",
        "elongated_deep_share",
        "spermatocyte_size_ratio",
        "lined_wall_share",
    ),
    read=read_stage,
    thing="tubule",
    specimen="section",
)
