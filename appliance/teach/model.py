"""A lab's model, loaded from its one file."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from appliance.assays.detected import Detected
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.own_classes import LOOKED_FOR, UNLIKE, with_own_class
from appliance.assays.teaching import FEATURES, STAGEABLE, STAGED_BY, TAUGHT, Staging, Verdict, with_verdict
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Array, Frame
from appliance.teach.card import Card, Check, FinderKind
from appliance.teach.examples import kept_features
from appliance.teach.retrained import Retrained
from appliance.vision.network import Network

CARD, FINDER = "scopeside.card", "scopeside.finder"  # keys in the file's metadata
Detect = Callable[[Frame, Any], Detected]  # from a frame and the assay's settings


def load_finder(kind: FinderKind, content: bytes) -> Detect | Retrained:
    """Every kind of finder is loaded here."""
    match kind:
        case "taught":
            from appliance.teach.finder.model import Finder

            return Finder(content).detect
        case "imported":
            from appliance.teach.importing.finder import ImportedFinder

            return ImportedFinder.of(content).detect
        case "retrained":
            return Retrained(content)


class TaughtModel:
    """With `content`, the file is not read: it need not be saved yet."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path, self.name, self.key = path, path.stem, TAUGHT + path.stem
        try:
            self._network = Network(path if content is None else content, threads=1)
            self.card = Card.model_validate_json(self._network.metadata[CARD])
        except Exception:  # onnxruntime's errors share no narrower base
            raise UsageError(f"{path} is damaged, or is no taught model of this Scopeside's") from None
        self.sha256 = self._network.sha256

    @cached_property
    def detect(self) -> Detect | Retrained | None:
        """Its finder, which is loaded when first asked for."""
        try:
            return self.card.finder and load_finder(self.card.finder, base64.b64decode(self._network.metadata[FINDER]))
        except Exception as error:
            raise UsageError(f"the finder in {self.path} cannot be loaded: {error}") from None

    def classes(self, features: Array) -> tuple[list[str], list[float], Array]:
        """Each row's class and its chance, and its distance from the examples."""
        if features.shape[1] != len(self.card.features):
            raise RefusalError(f"{self.name} was taught on other features; teach a new method")
        given, distances, chances = self._network(features)
        names = [each.stage for each in self.card.checks[0].classes]
        return [names[each] for each in given.tolist()], chances.max(axis=1).astype(float).round(3).tolist(), distances

    def verdicts(self, findings: Findings, staging: Staging) -> dict[int, Verdict]:
        """By id, for the objects that a machine may stage and that nobody has decided on."""
        undecided = (each for each in findings.objects if staging.staged_by(each) is None)
        rows = _rows(findings, (each for each in undecided if each.measures.get(STAGEABLE)))
        checks = self.card.checks[:-1] if self.card.own_classes else self.card.checks
        if not checks:
            return {}
        if not rows or all(each.lacking for each in checks):
            return dict.fromkeys(rows, Verdict(staging.unstaged, None, f"{self.name} did not pass its check"))
        unlike = f"unlike the {staging.thing}s that {self.name} learnt from"
        stages = _stages(checks, self._answers(findings, rows))
        return {
            key: Verdict(staging.label_of(stage), stage, None if stage else unlike)
            for key, stage in zip(rows, stages, strict=True)
        }

    def apply(self, findings: Findings, staging: Staging) -> Findings:
        findings = self.with_own_classes(findings, staging)
        verdicts = self.verdicts(findings, staging)

        def staged(found: FoundObject) -> FoundObject:
            return with_verdict(found, verdicts[found.id], self.key) if found.id in verdicts else found

        return replace(findings, objects=[staged(each) for each in findings.objects])

    def with_own_classes(self, findings: Findings, staging: Staging) -> Findings:
        """For an assay with stages. An object that gets one of the lab's classes is decided on, and gets no stage."""
        if not (own := {each.name: str(each.counts_as) for each in self.card.own_classes}):
            return findings
        rows = _rows(findings, (each for each in findings.objects if staging.staged_by(each) is None))
        uncounted = findings.context | {LOOKED_FOR: dict.fromkeys(own, None if findings.objects else 0)}
        if not rows:
            return replace(findings, context=uncounted)
        check, (*_, classes, distances) = self.card.checks[-1], self._answers(findings, rows)
        if np.median(distances) > (check.furthest or 0):
            return replace(findings, context=uncounted | {UNLIKE: True})
        names = {key: check.classes[place].stage for key, place in zip(rows, classes.ravel(), strict=True)}

        def classed(found: FoundObject) -> FoundObject:
            if (name := names.get(found.id, "")) not in own:
                return found
            return with_own_class(
                replace(found, label=own[name], measures=found.measures | {STAGED_BY: self.key}), name
            )

        context = findings.context | {LOOKED_FOR: dict.fromkeys(own, 0)}
        return replace(findings, objects=[classed(each) for each in findings.objects], context=context)

    def _answers(self, findings: Findings, rows: Mapping[int, list[float]]) -> list[Array]:
        """The classes and the distances of each check that passed, in turn."""
        if findings.context[FEATURES]["names"] != self.card.features:
            raise RefusalError(f"{self.name} was taught on other features; teach a new method")
        return self._network(np.array(list(rows.values()), np.float32))


def _rows(findings: Findings, objects: Iterable[FoundObject]) -> dict[int, list[float]]:
    return {each.id: row for each in objects if (row := kept_features(findings, each))}


def _stages(checks: Sequence[Check], answers: Sequence[Array]) -> list[str | None]:
    outputs = iter(answers)
    stages: list[str | None] = [None] * len(answers[0])
    for check in (each for each in checks if not each.lacking):
        classes, distances = next(outputs).ravel(), next(outputs)
        for row in np.flatnonzero(distances <= (check.furthest or 0)):
            if stages[row] == check.within:
                stages[row] = check.classes[classes[row]].stage
    return stages
