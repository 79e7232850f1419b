"""Objects with a person's stage and the machine's features, wherever they come from."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.teaching import FEATURES, NOT_STAGED_FOR, STAGEABLE, Staging
from appliance.errors import UsageError
from appliance.imaging.frame import Array
from appliance.vision.network import shipped_network


def staging_of(assay: Assay[Any]) -> Staging:
    if assay.staging is None:
        raise UsageError(f"{assay.name} has no stages to confirm or teach")
    return assay.staging


def feature_networks(assay: Assay[Any]) -> dict[str, str]:
    """The hashes of the networks that make its features here."""
    return {name: shipped_network(name).sha256 for name in assay.method(assay.default_method).models}


def made_by(networks: Mapping[str, str], model_sha256: Mapping[str, str]) -> bool:
    return networks.items() <= model_sha256.items()


def features_of(findings: Findings, found: FoundObject) -> list[float] | None:
    """None for an object that no machine may stage."""
    stored: dict[str, list[float]] = findings.context.get(FEATURES, {}).get("of", {})
    return stored.get(str(found.id)) if found.measures.get(STAGEABLE) else None


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class Example:
    features: Array
    stage: str
    specimen: Hashable


@dataclass
class Examples:
    """An object that comes twice counts once, or it would be held out and learnt from at the same time."""

    staging: Staging
    names: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    _by_features: dict[bytes, list[Example]] = field(default_factory=dict)

    def add(self, findings: Findings, found: FoundObject, stage: str, specimen: Hashable) -> None:
        features = features_of(findings, found)
        if features is None:
            self.left_out[str(found.measures.get(NOT_STAGED_FOR) or "not measured")] += 1
            return
        self.names = self.names or findings.context[FEATURES]["names"]
        if findings.context[FEATURES]["names"] != self.names:
            self.left_out["measured by another version"] += 1
            return
        row = np.array(features, np.float32)
        self._by_features.setdefault(row.tobytes(), []).append(Example(row, stage, specimen))

    def usable(self) -> list[Example]:
        return [copies[0] for copies in self._by_features.values() if _agree(copies)]

    def notes(self) -> list[str]:
        causes = self.left_out.copy()
        for copies in self._by_features.values():
            cause, count = ("a copy of another", 1) if _agree(copies) else ("copies with different stages", 0)
            causes[cause] += len(copies) - count
        told = (f"Left out {counted(count, self.staging.thing)}: {cause}." for cause, count in (+causes).most_common())
        return [*self.remarks, *told]


def _agree(copies: list[Example]) -> bool:
    return len({each.stage for each in copies}) == 1
