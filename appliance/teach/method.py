"""A lab's model as a method of its assay: its finder or the assay's, then its classes or stages."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay, Method
from appliance.assays.findings import Findings
from appliance.assays.own_classes import LOOKED_FOR, UNLIKE, with_own_class
from appliance.assays.teaching import Analysis, Taught
from appliance.imaging.frame import Frame
from appliance.teach.features import features_of
from appliance.teach.model import Detect, TaughtModel
from appliance.teach.retrained import Retrained
from appliance.vision.network import Network


def method_of(model: TaughtModel, assay: Assay[Any]) -> Method[Any]:
    shipped, detect, card = assay.method(assay.default_method), model.detect, model.card

    def find(frame: Frame, settings: Any, networks: Sequence[Network]) -> Findings:
        analysis = analyse(assay, detect, frame, settings, networks)
        return _classed(analysis, model, assay) if card.classifies and not assay.staging else analysis.findings

    stage = partial(model.apply, staging=assay.staging) if assay.staging and card.checks else lambda each: each
    taught = Taught(model.key, model.sha256, stage, finds=detect is not None, classes=card.own_classes)
    origin = "Taught" if card.finder in (None, "taught") else "Imported"
    return replace(shipped, description=f"{origin} on {card.taught_at[:10]}.", find=find, taught=taught)


def analyse(
    assay: Assay[Any], detect: Detect | Retrained | None, frame: Frame, settings: Any, networks: Sequence[Network]
) -> Analysis:
    """Up to the classes. Teaching takes its examples from here too, so that they are like what is classed later."""
    if isinstance(detect, Retrained):
        networks, detect = [detect.network, *networks[1:]], None
    if detect and assay.adopt:
        findings = assay.adopt(frame, settings, networks, detect(frame, settings))
    else:
        findings = assay.method(assay.default_method).find(frame, settings, networks)
    return Analysis(frame, settings, networks, findings)


def _classed(analysis: Analysis, model: TaughtModel, assay: Assay[Any]) -> Findings:
    classing, card, findings = assay.classing, model.card, analysis.findings
    objects = [
        each for each in findings.objects if classing.is_classed(each) and classing.seen_as(each) in card.overrules
    ]
    own = {each.name: each.counts_as for each in card.own_classes if each.counts_as}
    if not objects:
        is_empty = all(
            each.label == classing.foreign and each.label not in classing.withheld for each in findings.objects
        )
        return _having_counted(findings, own, 0 if is_empty else None)
    classes, chances, distances = model.classes(features_of(assay, analysis, objects))
    # Judged by the picture: a stray cell still gets the nearest class, but another stain or objective gets none.
    if np.median(distances) > (card.checks[0].furthest or 0):
        return _having_counted(replace(findings, context=findings.context | {UNLIKE: True}), own, None)
    answers = list(zip(objects, classes, chances, strict=True))
    given = classing.give(analysis, {each.id: (own.get(name, name), chance) for each, name, chance in answers})
    named = {each.id: name for each, name, _ in answers if name in own and each.label not in classing.withheld}
    objects = [with_own_class(each, named.get(each.id)) for each in given.objects] if named else given.objects
    return _having_counted(replace(given, objects=objects), own, 0)


def _having_counted(findings: Findings, classes: Collection[str], start: int | None) -> Findings:
    return (
        replace(findings, context=findings.context | {LOOKED_FOR: dict.fromkeys(classes, start)})
        if classes
        else findings
    )
