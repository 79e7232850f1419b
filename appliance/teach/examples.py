"""Objects with a person's class or stage and the machine's features, wherever they come from."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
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


def kept_features(findings: Findings, found: FoundObject) -> list[float] | None:
    """None for an object that was not measured. One that no machine may stage can have them, for a lab's classes."""
    stored: dict[str, list[float]] = findings.context.get(FEATURES, {}).get("of", {})
    return stored.get(str(found.id))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def numbered(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(each, len(numbers)) for each in keys], np.int64)


@dataclass(frozen=True)
class Example:
    """`label` is its class or stage, and `picture` the hash of its field's pixels, where it has one."""

    features: Array
    label: str
    specimen: Hashable
    picture: str = ""


@dataclass
class Examples:
    """An object that comes twice counts once, or it would be held out and learnt from at the same time."""

    thing: str
    remarks: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    _by_features: dict[bytes, list[Example]] = field(default_factory=dict)

    def put(self, example: Example) -> None:
        self._by_features.setdefault(example.features.tobytes(), []).append(example)

    def forget(self, pictures: Collection[str]) -> None:
        self._by_features = {key: each for key, each in self._by_features.items() if each[0].picture not in pictures}

    def usable(self) -> list[Example]:
        return [copies[0] for copies in self._by_features.values() if _agree(copies)]

    def notes(self) -> list[str]:
        causes = self.left_out.copy()
        for copies in self._by_features.values():
            cause, count = ("a copy of another", 1) if _agree(copies) else ("copies with different labels", 0)
            causes[cause] += len(copies) - count
        told = (f"Left out {counted(count, self.thing)}: {cause}." for cause, count in (+causes).most_common())
        return [*self.remarks, *told]


@dataclass
class ClassExamples(Examples):
    """`seen_as` counts, for each of the assay's labels, the classes of the examples that it gave that label."""

    seen_as: dict[str, Counter[str]] = field(default_factory=dict)


class StageExamples(Examples):
    """Their features are those that the findings keep. `groups` are a labelled folder's.

    `classed` are the examples of the lab's own classes, and of `Staging.others`. `own` has each of those classes, with
    the label that it counts as where the examples say.
    """

    def __init__(self, staging: Staging) -> None:
        super().__init__(staging.thing)
        self.staging = staging
        self.names: list[str] = []
        self.groups: set[str] = set()
        self.classed = ClassExamples(staging.thing)
        self.own: dict[str, str | None] = {}

    def forget(self, pictures: Collection[str]) -> None:
        super().forget(pictures)
        self.classed.forget(pictures)

    def pictures(self) -> set[str]:
        return {each.picture for each in [*self.usable(), *(self.classed.usable() if self.own else ())]}

    def add(self, findings: Findings, found: FoundObject, stage: str, specimen: Hashable, picture: str = "") -> None:
        features = kept_features(findings, found) if found.measures.get(STAGEABLE) else None
        self._add(self, findings, found, features, stage, specimen, picture)

    def add_class(self, findings: Findings, found: FoundObject, name: str, specimen: Hashable, picture: str) -> None:
        self._add(self.classed, findings, found, kept_features(findings, found), name, specimen, picture)

    def _add(
        self,
        to: Examples,
        findings: Findings,
        found: FoundObject,
        features: list[float] | None,
        label: str,
        specimen: Hashable,
        picture: str,
    ) -> None:
        if features is None:
            to.left_out[str(found.measures.get(NOT_STAGED_FOR) or "not measured")] += 1
            return
        self.names = self.names or findings.context[FEATURES]["names"]
        if findings.context[FEATURES]["names"] != self.names:
            to.left_out["measured by another version"] += 1
            return
        to.put(Example(np.array(features, np.float32), label, specimen, picture))


def _agree(copies: list[Example]) -> bool:
    return len({each.label for each in copies}) == 1
