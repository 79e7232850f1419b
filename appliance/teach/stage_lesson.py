"""Learning stages, a module at a time, and the lab's own classes from the same features."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.teach.card import Classifier
from appliance.teach.checking import check
from appliance.teach.class_lesson import learn_classes
from appliance.teach.examples import StageExamples, numbered
from appliance.teach.fitting import Learner, Learnt


def learn_staging(assay: Assay[Any], examples: StageExamples, classifier: Classifier) -> Learnt:
    """The check of the lab's classes comes last. Raises `UsageError` where there is nothing else, and they fail."""
    if not examples.own:
        return _learn_stages(examples, classifier)
    learnt = _learn_stages(examples, classifier) if examples.usable() else Learnt(features=examples.names)
    try:
        classes = learn_classes(assay, examples.classed, Counter(list(examples.own)), is_census=False)
    except UsageError as error:
        if not learnt.checks:
            raise UsageError(" ".join([f"Classes were not learnt. {error}", *examples.remarks])) from None
        return replace(learnt, notes=[*learnt.notes, f"Classes were not learnt. {error}"])
    return replace(
        learnt,
        checks=[*learnt.checks, *classes.checks],
        fits=learnt.fits | {len(learnt.checks): classes.fits[0]},
        notes=list(dict.fromkeys([*learnt.notes, *examples.remarks, *classes.notes])),
        own_classes=classes.own_classes,
    )


def _learn_stages(examples: StageExamples, classifier: Classifier) -> Learnt:
    """A module that lacks something is left out of the file, so nothing can make it stage."""
    staging, usable = examples.staging, examples.usable()
    learnt = Learnt(features=examples.names, notes=examples.notes())
    for place, module in enumerate(staging.modules):
        own = [(each, stage) for each in usable if (stage := staging.class_in(module, each.label))]
        features = np.array([each.features for each, _ in own])
        classes = np.array([module.stages.index(stage) for _, stage in own], np.int64)
        kind = classifier if module.selected else "softmax"
        checked = check(staging, module, kind, features, classes, numbered(each.specimen for each, _ in own))
        failed = (each for each in learnt.checks if each.lacking)
        before = (each for each in failed if any(one.stage == module.within for one in each.classes))
        checked.lacking += [f'It follows "{each.title}", which must pass too.' for each in before]
        learnt.checks.append(checked)
        if not checked.lacking:
            fitted = learnt.fits[place] = Learner(kind, module.selected).fit(features, classes)
            checked.selected = [examples.names[each] for each in fitted.columns] if module.selected else []
    return learnt
