"""Examples of classes: each labelled object, as the method finds it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay, Label
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.own_classes import COUNTS_AS, new_class, own_classes, shipped_labels, with_classes
from appliance.assays.teaching import Classing
from appliance.errors import RefusalError, UsageError
from appliance.teach.examples import ClassExamples, Example
from appliance.teach.features import features_of
from appliance.teach.labelled import LabelledField
from appliance.teach.method import analyse
from appliance.teach.model import Detect
from appliance.vision.network import shipped_network

_NO_CELL = r"debris|dirt|dust|impurity|impurities|art[ei]facts?|bubbles?|background|(non|not|no)[ _-]?(cell|{assay})s?"
_NEAR = 0.5  # of a labelled object's longer side: a find further from its centre is another object


def classes_in(fields: Sequence[LabelledField], classing: Classing) -> Counter[str]:
    """How many objects have each. A class of a whole picture counts as one."""
    named = Counter(name for each in fields for name in [one.label for one in each.objects] or [each.label])
    return Counter({name: count for name, count in named.items() if name and name not in classing.withheld})


def classes_met(fields: Sequence[LabelledField], classing: Classing) -> dict[str, str | None]:
    """Each class of the fields, with the label that it counts as where they say."""
    said = {one.label: str(one.measures.get(COUNTS_AS) or "") for each in fields for one in each.objects}
    return {name: said.get(name) or None for name in classes_in(fields, classing)}


def with_classes_met(assay: Assay[Any], met: Mapping[str, str | None], counts_as: Mapping[str, str]) -> Assay[Any]:
    """With each of these classes that is new to it. `counts_as` is what a person has said of those."""
    classing = assay.classing
    if strays := set(counts_as) - set(met):
        raise UsageError(f"no example has the class {min(strays)!r}; they have {', '.join(sorted(met)) or 'none'}")
    for name in sorted(met):
        known: Label | None = own_classes(assay).get(name)
        if known and counts_as.get(name, known.counts_as) != known.counts_as:
            raise UsageError(f"the class {name} counts as {known.counts_as} here; give the new one another name")
        if not known and (name in counts_as or name not in shipped_labels(assay)):
            foreign = re.fullmatch(_NO_CELL.format(assay=re.escape(assay.name)), name) and classing.foreign
            label = counts_as.get(name) or met[name] or foreign or classing.usually or assay.labels[0].name
            assay = with_classes(assay, [new_class(assay, name, str(label))])
    return assay


def class_examples(
    assay: Assay[Any], fields: Sequence[LabelledField], detect: Detect | None, after_each: Callable[[int], None]
) -> ClassExamples:
    examples, classing = ClassExamples("object"), assay.classing
    networks = [shipped_network(name) for name in assay.method(assay.default_method).models]
    for done, labelled in enumerate(fields, start=1):
        try:
            analysis = analyse(assay, detect, labelled.frame(), assay.parse_settings(labelled.settings), networks)
        except RefusalError as refusal:
            examples.left_out[str(refusal)] += max(1, len(labelled.objects))
        else:
            pairs = list(_matched(labelled, analysis.findings, classing))
            usable = [(name, found) for name, found in pairs if found and classing.is_classed(found)]
            examples.left_out["not found, or not fit to be classed"] += len(pairs) - len(usable)
            rows = list(features_of(assay, analysis, [found for _, found in usable])) if usable else []
            for (name, found), row in zip(usable, rows, strict=True):
                examples.put(Example(row, name, labelled.group, labelled.pixels_sha256))
                examples.seen_as.setdefault(classing.seen_as(found), Counter())[name] += 1
        after_each(done)
    return examples


def _matched(
    labelled: LabelledField, findings: Findings, classing: Classing
) -> Iterator[tuple[str, FoundObject | None]]:
    found = findings.objects
    if labelled.objects:
        centres = np.array([each.centre for each in found]).reshape(-1, 2)
        for each in (each for each in labelled.objects if each.label and each.label not in classing.withheld):
            distances = np.hypot(*(centres - each.centre).T)
            is_found = len(found) and distances.min() < _NEAR * max(each.width, each.height)
            yield each.label, found[distances.argmin()] if is_found else None
    elif not labelled.label or labelled.label in classing.withheld:
        return
    elif labelled.is_cut_out:
        middle = findings.width / 2, findings.height / 2
        counted = (each for each in found if each.counted)
        yield labelled.label, min(counted, key=lambda each: math.dist(each.centre, middle), default=None)
    else:  # a field's class says nothing of its debris or its dividing cells
        apart = set(classing.kept) - {classing.usually}
        classed = (each for each in found if classing.is_classed(each) and classing.seen_as(each) not in apart)
        yield from ((labelled.label, each) for each in classed)
