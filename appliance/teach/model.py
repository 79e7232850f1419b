"""A lab's model, loaded from its one file."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from appliance.assays.detected import Detected
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.teaching import FEATURES, TAUGHT, Staging, Verdict, with_verdict
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Array, Frame
from appliance.teach.card import Card, FinderKind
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
        rows = {each.id: row for each in undecided if (row := kept_features(findings, each))}
        if not (rows and self.card.classifies):
            return dict.fromkeys(rows, Verdict(staging.unstaged, None, f"{self.name} did not pass its check"))
        if findings.context[FEATURES]["names"] != self.card.features:
            raise RefusalError(f"{self.name} was taught on other features; teach a new method")
        unlike = f"unlike the {staging.thing}s that {self.name} learnt from"
        stages = self._stages(np.array(list(rows.values()), np.float32))
        return {
            key: Verdict(staging.label_of(stage), stage, None if stage else unlike)
            for key, stage in zip(rows, stages, strict=True)
        }

    def apply(self, findings: Findings, staging: Staging) -> Findings:
        verdicts = self.verdicts(findings, staging)

        def staged(found: FoundObject) -> FoundObject:
            return with_verdict(found, verdicts[found.id], self.key) if found.id in verdicts else found

        return replace(findings, objects=[staged(each) for each in findings.objects])

    def _stages(self, features: Array) -> Sequence[str | None]:
        outputs = iter(self._network(features))
        stages: list[str | None] = [None] * len(features)
        for check in (each for each in self.card.checks if not each.lacking):
            classes, distances = next(outputs).ravel(), next(outputs)
            for row in np.flatnonzero(distances <= (check.furthest or 0)):
                if stages[row] == check.within:
                    stages[row] = check.classes[classes[row]].stage
        return stages
