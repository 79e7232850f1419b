"""A taught model, loaded. It stages objects from their features alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.teaching import FEATURES, TAUGHT, Staging, Verdict, with_verdict
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Array
from appliance.teach.card import Card
from appliance.teach.examples import features_of
from appliance.vision.network import Network

CARD = "scopeside.card"  # its key in the file's metadata


class TaughtModel:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.key = path, path.stem, TAUGHT + path.stem
        try:
            self._network = Network(path, threads=1)
            self.card = Card.model_validate_json(self._network.metadata[CARD])
        except Exception:  # onnxruntime's errors share no narrower base
            raise UsageError(f"{path} is damaged, or is no taught model of this Scopeside's") from None
        self.sha256 = self._network.sha256

    def verdicts(self, findings: Findings, staging: Staging) -> dict[int, Verdict]:
        """By id, for the objects that a machine may stage and that nobody has decided on."""
        undecided = (each for each in findings.objects if staging.staged_by(each) is None)
        rows = {each.id: row for each in undecided if (row := features_of(findings, each))}
        if not (rows and self.card.stages_by_itself):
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
