"""From examples to a taught model's file."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from appliance import __version__
from appliance.assays.declaration import Assay
from appliance.teach.card import Card, Check, Classifier
from appliance.teach.checking import check
from appliance.teach.examples import Examples, feature_networks
from appliance.teach.fitting import Fit, fit
from appliance.teach.graph import as_onnx


def learn(assay: Assay[Any], examples: Examples, classifier: Classifier = "softmax", taught_by: str = "") -> bytes:
    """A module that lacks something is left out of the file, so nothing can make it stage."""
    staging, usable = examples.staging, examples.usable()
    numbers = {specimen: number for number, specimen in enumerate(dict.fromkeys(each.specimen for each in usable))}
    checks: list[Check] = []
    fits: dict[int, Fit] = {}
    for place, module in enumerate(staging.modules):
        own = [(each, stage) for each in usable if (stage := staging.class_in(module, each.stage))]
        features = np.array([each.features for each, _ in own])
        classes = np.array([module.stages.index(stage) for _, stage in own], np.int64)
        specimens = np.array([numbers[each.specimen] for each, _ in own], np.int64)
        kind = classifier if module.selected else "softmax"
        checked = check(staging, module, kind, features, classes, specimens)
        before = (each for each in checks if each.lacking and any(one.stage == module.within for one in each.classes))
        checked.lacking += [f'It follows "{each.title}", which must pass too.' for each in before]
        checks.append(checked)
        if not checked.lacking:
            fits[place] = fit(features, classes, kind, module.selected)
            checked.selected = [examples.names[each] for each in fits[place].columns] if module.selected else []
    card = Card(
        assay=assay.name,
        taught_at=datetime.now(UTC).isoformat(timespec="seconds"),
        taught_by=taught_by,
        version=__version__,
        networks=feature_networks(assay),
        features=examples.names,
        checks=checks,
        notes=examples.notes(),
    )
    return as_onnx(card, fits)
