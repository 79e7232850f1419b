"""A specimen's titre from its dilution series."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

USUAL_STEP = 2
WIDEST_EVEN_STEP = 4
ROUNDING = 1.05  # 1:100, 1:320, 1:1000 is an even series


@dataclass(frozen=True)
class Step:
    """A well of the series. `reacts` is true for a positive or intermediate one, and None for one with no grade."""

    dilution: int | None
    reacts: bool | None


@dataclass(frozen=True)
class Titre:
    """The titre is `bound` 1:`dilution`. Where it is withheld, only `cause` is set."""

    bound: Literal["exactly", "at least", "below"] | None = None
    dilution: int | None = None
    cause: str | None = None

    @property
    def in_words(self) -> str | None:
        return self.bound and f"{self.bound} 1:{self.dilution}".removeprefix("exactly ")


def titre_of(series: Sequence[Step]) -> Titre:
    """The last dilution that still reacts. The order of the wells does not matter."""
    dilutions = sorted({each.dilution for each in series if each.dilution})
    if len(series) > 1 and not all(each.dilution for each in series):
        return Titre(cause="A well of the series has no dilution.")
    if len(dilutions) < 2:
        return Titre(cause="A single dilution gives no titre.")
    ungraded, reacting, negative = (
        sorted({each.dilution for each in series if each.dilution and each.reacts is state})
        for state in (None, True, False)
    )
    if ungraded:
        return Titre(cause=f"There is no grade at {', '.join(f'1:{each}' for each in ungraded)}.")
    if not negative:
        return Titre("at least", reacting[-1])
    if not reacting:
        return Titre("below", negative[0])
    last, first_negative = reacting[-1], negative[0]
    if first_negative == last:
        return Titre(cause=f"The wells at 1:{last} disagree. Repeat that dilution.")
    if first_negative < last:
        return Titre(
            cause=f"1:{last} is positive after a negative at 1:{first_negative}. "
            "That may be a prozone or a pipetting error; repeat the series."
        )
    if first_negative / last > _step_of(dilutions) * ROUNDING:
        return Titre(cause=f"The series has a gap at its end point, between 1:{last} and 1:{first_negative}.")
    return Titre("exactly", last)


def _step_of(dilutions: Sequence[int]) -> float:
    """Twofold, unless three dilutions or more show that the series was made in wider steps."""
    steps = [weaker / stronger for stronger, weaker in pairwise(dilutions)]
    is_even = len(steps) > 1 and max(steps) <= min(min(steps) * ROUNDING, WIDEST_EVEN_STEP)
    return max(*steps, USUAL_STEP) if is_even else USUAL_STEP
