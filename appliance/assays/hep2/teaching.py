"""How taught classes meet this assay. They stand in for the network's class, so a dark field still has no pattern."""

from dataclasses import replace
from typing import Any

from appliance.assays.findings import FOUND_AS, Findings, FoundObject, Summary
from appliance.assays.hep2.labels import DEBRIS, MITOTIC, NEGATIVE, UNCLASSIFIED
from appliance.assays.hep2.light import SEEN_AS
from appliance.assays.teaching import Analysis, Classing, Given


def _give(analysis: Analysis, given: Given) -> Findings:
    def classed(cell: FoundObject, seen_as: str, chance: float) -> FoundObject:
        label = UNCLASSIFIED if cell.label == UNCLASSIFIED else seen_as
        return replace(cell, label=label, score=chance, measures=cell.measures | {SEEN_AS: seen_as, FOUND_AS: label})

    objects = [classed(each, *given[each.id]) if each.id in given else each for each in analysis.findings.objects]
    return replace(analysis.findings, objects=objects)


def _is_named(summary: Summary, settings: Any) -> bool:
    return summary["label"] != NEGATIVE and (summary["signal"] is not None or bool(summary["saturated"]))


CLASSING = Classing(
    is_classed=lambda cell: cell.measures.get(SEEN_AS, UNCLASSIFIED) != UNCLASSIFIED,
    seen_as=lambda cell: str(cell.measures[SEEN_AS]),
    give=_give,
    kept=(MITOTIC, DEBRIS),
    withheld=(NEGATIVE, UNCLASSIFIED),
    usually=UNCLASSIFIED,
    foreign=DEBRIS,
    is_named=_is_named,
    of_label=("icap", "compartment", "agreement", "second_pattern"),
)
