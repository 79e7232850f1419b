"""The pattern of a field or a well, from how many interphase cells show each."""

from collections import Counter
from dataclasses import dataclass

from appliance.assays.findings import Summary
from appliance.assays.hep2.labels import ICAP, PATTERNS

_LEAST_SHARE = 0.6
_MIXED_FROM = 0.2
_FEWEST_FOR_CONFIDENCE = 10


@dataclass(frozen=True)
class Vote:
    label: str | None = None
    share: float | None = None
    second: str | None = None
    doubt: str | None = None

    def to_summary(self) -> Summary:
        pattern = PATTERNS.get(self.label or "")
        return {
            "label": self.label,
            "icap": ICAP.get(self.label or ""),
            "compartment": ("nuclear" if pattern.is_nuclear else "cytoplasmic") if pattern else None,
            "agreement": self.share,
            "second_pattern": self.second,
        }


def vote_of(counts: Counter[str]) -> Vote:
    """Labels that are no pattern have no say."""
    first, second = sorted(PATTERNS, key=lambda name: -counts[name])[:2]
    voters = sum(counts[name] for name in PATTERNS)
    if not voters:
        return Vote(doubt="No cell shows a pattern.")
    share, second_share = counts[first] / voters, counts[second] / voters
    if second_share >= _MIXED_FROM or share < _LEAST_SHARE:
        doubt = (
            f"The pattern is mixed or doubtful: {share:.0%} of the cells are {first}, and {second_share:.0%} {second}."
        )
        return Vote(first, round(share, 3), second, doubt)
    is_few = voters < _FEWEST_FOR_CONFIDENCE
    return Vote(first, round(share, 3), doubt=f"The pattern rests on only {voters} cells." if is_few else None)
