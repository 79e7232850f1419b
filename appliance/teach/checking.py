"""Tries a classifier on specimens that it did not learn from, and says what it lacks."""

import math

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

from appliance.assays.teaching import Module, Staging
from appliance.imaging.frame import Array
from appliance.teach.card import Check, Classifier, Tally
from appliance.teach.examples import counted
from appliance.teach.fitting import Learner

LEAST_ACCURACY, FEWEST_EXAMPLES, FEWEST_SPECIMENS = 0.85, 30, 3  # to stage by itself
_MOST_FOLDS = 6
_BEYOND_THE_CHECK = 1.25  # how much further out than the held-out examples an object may lie


def check(
    staging: Staging, module: Module, classifier: Classifier, features: Array, classes: Array, specimens: Array
) -> Check:
    """`classes` index the module's stages."""
    tallies = [
        Tally(
            stage=stage,
            title=stage if module.within else f"{staging.label_of(stage)} ({stage})",
            examples=int(np.count_nonzero(classes == index)),
            specimens=len(np.unique(specimens[classes == index])),
        )
        for index, stage in enumerate(module.stages)
    ]
    lacking = [lack for each in tallies if (lack := _to_add(each, staging))]
    result = Check(title=module.title, within=module.within, classes=tallies, lacking=lacking, classifier=classifier)
    result.held_out = staging.specimen
    if min(each.specimens for each in tallies) < 2:
        return result
    try:
        try_out(result, Learner(classifier, module.selected), features, classes, specimens)
    except ValueError:
        result.lacking.append(f"Add {staging.thing}s: with a {staging.specimen} held out, too few are left to fit.")
        return result
    if (result.accuracy or 0) < LEAST_ACCURACY:
        result.lacking.append(to_mend(result, LEAST_ACCURACY, staging.thing, staging.specimen, "stages"))
    return result


def try_out(result: Check, learner: Learner, features: Array, classes: Array, specimens: Array) -> None:
    """Fills in its confusion, accuracy and reach. Raises `ValueError` where too few are left to fit."""
    is_few = len(np.unique(specimens)) <= _MOST_FOLDS or np.bincount(classes).min() < _MOST_FOLDS
    folds = LeaveOneGroupOut() if is_few else StratifiedGroupKFold(_MOST_FOLDS)
    given, distances = np.empty_like(classes), np.empty(len(classes))
    for learnt, held in folds.split(features, classes, specimens):
        if len(held):
            given[held], distances[held] = learner.fit(features[learnt], classes[learnt]).answer(features[held])
    confusion = confusion_matrix(classes, given)
    result.confusion = confusion.tolist()
    # Rounded down, so that a miss never reads as 85.0%.
    result.accuracy = math.floor(round(1000 * (confusion.diagonal() / confusion.sum(axis=1)).mean(), 6)) / 1000
    result.furthest = round(_BEYOND_THE_CHECK * float(np.quantile(distances, 0.99)), 3)


def to_mend(result: Check, needed: float, thing: str, specimen: str, labels: str) -> str:
    confusion, tallies = np.array(result.confusion), result.classes
    wrong = (confusion - np.diag(confusion.diagonal())) / confusion.sum(axis=1, keepdims=True)
    true, given = divmod(int(wrong.argmax()), len(tallies))
    return (
        f"It reached {result.accuracy:.1%}, and needs {needed:.0%}. It took {confusion[true, given]} of "
        f"{tallies[true].examples} {thing}s of {tallies[true].title} for {tallies[given].title}: check the "
        f"{labels} of both, and add more of them from other {specimen}s."
    )


def _to_add(tally: Tally, staging: Staging) -> str | None:
    examples, specimens = FEWEST_EXAMPLES - tally.examples, FEWEST_SPECIMENS - tally.specimens
    if examples <= 0 and specimens <= 0:
        return None
    what = counted(max(examples, specimens), f"more {staging.thing}")
    where = f", from at least {counted(specimens, f'more {staging.specimen}')}" if specimens > 0 else ""
    has = f"{tally.examples} from {counted(tally.specimens, staging.specimen)}"
    return f"Add {what} of {tally.title}{where}. It has {has}."
