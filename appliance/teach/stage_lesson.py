"""Learning stages, a module at a time."""

import numpy as np

from appliance.teach.card import Classifier
from appliance.teach.checking import check
from appliance.teach.examples import StageExamples, numbered
from appliance.teach.fitting import Learner, Learnt


def learn_stages(examples: StageExamples, classifier: Classifier) -> Learnt:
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
