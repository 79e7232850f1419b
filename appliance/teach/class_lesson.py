"""Learning the classes of an assay's objects."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay, Label
from appliance.assays.own_classes import own_classes
from appliance.assays.teaching import Module
from appliance.errors import UsageError
from appliance.imaging.frame import Array
from appliance.teach.card import Check, Tally
from appliance.teach.checking import to_mend, try_out
from appliance.teach.contradictions import ContradictionError
from appliance.teach.examples import ClassExamples, Example, counted, numbered
from appliance.teach.features import EDITION
from appliance.teach.fitting import Learner, Learnt

FEWEST_EXAMPLES = 10
_OVER_CHANCE = 0.2  # of the way from guessing to always right
_FEWEST_TO_OVERRULE, _SHARE_TO_OVERRULE = 3, 0.2  # of the examples; the share is for a label that the assay keeps


def check_enough(counts: Counter[str]) -> list[str]:
    """Gives what to add for the classes that have too few examples. Raises `UsageError` unless two have enough."""
    few = {name: count for name, count in sorted(counts.items()) if count < FEWEST_EXAMPLES}
    to_add = [f"Add {counted(FEWEST_EXAMPLES - n, 'more example')} of {name}: it has {n}." for name, n in few.items()]
    if not counts:
        raise UsageError(f"No object has a class. Label at least {FEWEST_EXAMPLES} of each of two classes.")
    if len(counts) == 1:
        to_add.insert(0, f"There is only one class, {min(counts)}. Add at least {FEWEST_EXAMPLES} examples of another.")
    if len(counts) - len(few) < 2:
        raise UsageError(" ".join(to_add))
    return to_add


def learn_classes(assay: Assay[Any], examples: ClassExamples, named: Counter[str], *, is_census: bool) -> Learnt:
    """`named` are the classes as labelled. In a census, they are as common among the examples as on the bench.

    Raises `UsageError`, which says what to add, where it cannot learn them.
    """
    counts = Counter(dict.fromkeys(named, 0) | Counter(each.label for each in examples.usable()))
    try:
        notes = [f"Not learnt. {each}" for each in check_enough(counts)]
    except UsageError as error:
        raise UsageError(" ".join([str(error), *examples.notes()])) from None
    module = Module("Classes", tuple(sorted(name for name, count in counts.items() if count >= FEWEST_EXAMPLES)))
    usable = [each for each in examples.usable() if each.label in module.stages]
    features = np.array([each.features for each in usable])
    classes = np.array([module.stages.index(each.label) for each in usable])
    tallies = [
        Tally(
            stage=name,
            title=name,
            examples=counts[name],
            specimens=len({e.specimen for e in usable if e.label == name}),
        )
        for name in module.stages
    ]
    # Evening the classes out would overcall the rare ones, and so bias every share.
    learner = Learner(is_even=not is_census, is_gentle=True)
    check, (apart, held_out) = (
        Check(title=module.title, within=None, classes=tallies, lacking=[]),
        _apart(usable, classes),
    )
    check.held_out = held_out
    try:
        try_out(check, learner, features, classes, apart)
    except ValueError:
        raise UsageError("The classes look exactly alike, or lie in too few fields. Add others of each.") from None
    if (check.accuracy or 0) < (least := _beyond_chance(tallies)):
        mend = to_mend(check, least, "object", "specimen", "labels")
        raise ContradictionError(f"The labels contradict each other, or the classes look alike. {mend}")
    if held_out != "specimen":
        notes.append(f"The check held out {held_out}s, which flatters it. Add a second specimen of each class.")
    own = [label for name, label in own_classes(assay).items() if name in module.stages]
    overrules = _overruled(assay, examples, module.stages, own)
    names = [f"{EDITION}/{index}" for index in range(features.shape[1])]
    return Learnt([check], {0: learner.fit(features, classes)}, names, [*notes, *examples.notes()], own, overrules)


def _overruled(assay: Assay[Any], examples: ClassExamples, learnt: Sequence[str], own: Sequence[Label]) -> list[str]:
    """The assay's labels that it may change. One that never saw a dead cell must not call it live."""
    overruled = {*learnt, *(each.counts_as or "" for each in own)} - {each.name for each in own}
    total = sum(each.total() for each in examples.seen_as.values())
    for label, classes in examples.seen_as.items():
        known = sum(classes[each] for each in learnt)
        least = _SHARE_TO_OVERRULE * total if label in assay.classing.kept else _FEWEST_TO_OVERRULE
        if known >= least and not classes[label]:
            overruled.add(label)
    return sorted(overruled)


def _apart(examples: Sequence[Example], classes: Array) -> tuple[Array, str]:
    """What to hold out together: the largest unit of which every class has two."""
    for units, name in (
        (numbered(each.specimen for each in examples), "specimen"),
        (numbered(each.picture for each in examples), "field"),
    ):
        if all(len(np.unique(units[classes == each])) > 1 for each in np.unique(classes)):
            return units, name
    return np.arange(len(classes)), "object"


def _beyond_chance(tallies: Sequence[Tally]) -> float:
    chance = 1 / len(tallies)
    error = math.sqrt(sum(chance * (1 - chance) / each.examples for each in tallies)) / len(tallies)
    return chance + max(_OVER_CHANCE * (1 - chance), 2.5 * error)
