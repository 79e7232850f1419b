"""Why labelled fields cannot teach a finder, each with what to add or mend."""

from collections.abc import Sequence

import numpy as np

from appliance.errors import UsageError
from appliance.teach.finder.scenes import usual_size, wanted
from appliance.teach.finder.trial import Trial, f1_at
from appliance.teach.labelled import LabelledField

FEWEST_OBJECTS = 15
_MOST_ENLARGED = 4
_LEAST_F1 = 0.5  # on the very fields that it learnt from
_MANY_UNMARKED, _UNMARKED_IN_A_FIELD, _UNMARKED_IN_ALL = 8, 0.7, 0.1
_NAMED = 4


def check_count(count: int) -> None:
    if count < FEWEST_OBJECTS:
        raise UsageError(
            f"learning to find needs at least {FEWEST_OBJECTS} marked objects in fields where all are marked, and has "
            f"{count}; add {FEWEST_OBJECTS - count} or more, and about 100 for a good result"
        )


def check_labels(fields: Sequence[LabelledField], working_diameter: float) -> None:
    check_count(sum(len(wanted(each)) for each in fields))
    if (size := usual_size(fields)) < working_diameter / _MOST_ENLARGED:
        raise UsageError(
            f"the marked objects are only {size:.2g} pixels across; add pictures in which they are at least "
            f"{working_diameter / 2:.0f}, or check that the boxes are in pixels"
        )


def check_fit(trials: Sequence[Trial], least_score: float) -> None:
    """What a finder still gets wrong in the fields that it learnt from, no finder can get right."""
    if (f1 := f1_at(trials, least_score)) < _LEAST_F1:
        worst = sorted(trials, key=lambda each: -len(each.mistakes(least_score)))
        raise UsageError(
            f"the labels contradict each other or miss the objects: even these same fields could not be learnt "
            f"(F1 {f1:.2f}). Check that every object is marked, and nothing else, first in {_names(worst)}"
        )
    unmarked = [(each, count) for each in trials if (count := _unmarked(each, least_score))]
    if sum(count for _, count in unmarked) > _UNMARKED_IN_ALL * sum(len(each.scene.boxes) for each in trials):
        raise UsageError(
            f"the labels contradict each other: objects like those marked in other fields are not marked in "
            f"{_names([each for each, _ in unmarked])}; add their marks, or leave those fields out"
        )


def _unmarked(trial: Trial, least_score: float) -> int:
    """0 unless they are most of what is found in the field."""
    hits = trial.hits[trial.marks.scores >= least_score]
    count = int(np.count_nonzero(hits < 0))
    return count if count >= max(_MANY_UNMARKED, _UNMARKED_IN_A_FIELD * len(hits)) else 0


def _names(trials: Sequence[Trial]) -> str:
    more = f" and {len(trials) - _NAMED} more" if len(trials) > _NAMED else ""
    return ", ".join(each.scene.name for each in trials[:_NAMED]) + more
