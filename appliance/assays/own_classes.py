"""A lab's own classes, round any assay's declaration.

In findings, an object keeps the assay's label and names its class in a measure, so `report` and `pool` need know
nothing of it. In a report it has the class as its label. A result thus explains itself, whatever becomes of the model.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from appliance.assays.declaration import Assay, AssaySettings, Label, Quantity
from appliance.assays.findings import FieldReport, Findings, FoundObject, Summary
from appliance.assays.presentation import Gallery
from appliance.errors import UsageError
from appliance.imaging.frame import PixelSize

OWN_CLASS = "own_class"  # a measure in findings
COUNTS_AS = "counts_as"  # a measure in reports: the assay's label for an object of a lab's class
LOOKED_FOR = "own_classes"  # in the findings' context: 0 for each class that a method looked for, None if it could not
UNLIKE = "unlike_examples"  # in the findings' context: true where a taught classifier left the classes to the assay
COUNT_OF = "class_"  # before a class's name, it makes its key in a summary
MOST_CLASSES = 20

_LABEL = "label"
_NAME = re.compile(r"[^\W_][\w .+()-]{0,39}")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_COLOURS = (
    "#ff9100",
    "#e040fb",
    "#c6ff00",
    "#18ffff",
    "#ffffff",
    "#ff8a80",
    "#8c9eff",
    "#a1887f",
    "#69f0ae",
    "#ffe57f",
)


def counts_as(found: FoundObject) -> str:
    """The assay's label for a reported object."""
    return str(found.measures.get(COUNTS_AS) or found.label)


def shipped_labels(assay: Assay[Any]) -> list[str]:
    return [each.name for each in assay.labels if not each.counts_as]


def own_classes(assay: Assay[Any]) -> dict[str, Label]:
    return {each.name: each for each in assay.labels if each.counts_as}


def new_class(assay: Assay[Any], name: str, counted_as: str, colour: str | None = None) -> Label:
    """By default in a colour that is still free. Names are in lower case, as a data set's labels are read."""
    name, known = " ".join(name.lower().split()), shipped_labels(assay)
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"a class's name has up to 40 letters, digits, spaces and _.+()-, and starts with no sign: {name!r}"
        )
    if name in known:
        raise UsageError(f"{name} is a label of {assay.name} already")
    if counted_as not in known:
        raise UsageError(f"{name} cannot count as {counted_as!r}; choose from {', '.join(known)}")
    if colour and not _COLOUR.fullmatch(colour):
        raise UsageError(f"a colour is written like #ff9100, not {colour!r}")
    taken = Counter(each.colour for each in assay.labels)
    return Label(name, colour or min(_COLOURS, key=lambda each: taken[each]), counts_as=counted_as)


def with_classes(assay: Assay[Any], classes: Iterable[Label]) -> Assay[Any]:
    """Each has a label, a count and a place in the galleries. One that it has already stays as it is."""
    had = {each.name for each in assay.labels}
    if not (new := [each for each in classes if each.name not in had]):
        return assay
    galleries = [
        replace(gallery, labels=(*gallery.labels, *(each.name for each in new if each.counts_as in gallery.labels)))
        for gallery in assay.galleries
    ]
    patterns = [each.name for each in new if each.counts_as not in assay.classing.kept]
    return replace(
        assay,
        controls=assay.controls and replace(assay.controls, patterns=(*assay.controls.patterns, *patterns)),
        labels=(*assay.labels, *new),
        quantities=(*assay.quantities, *(Quantity(COUNT_OF + each.name, _title(each), "count") for each in new)),
        galleries=(*galleries, *(Gallery(_title(each), (each.name,)) for each in new if galleries)),
    )


def with_classes_of(assay: Assay[Any], objects: Iterable[FoundObject]) -> Assay[Any]:
    """With any class of these reported objects that it has not been told of, so that a result can always be drawn."""
    for name, label in {each.label: counts_as(each) for each in objects if COUNTS_AS in each.measures}.items():
        assay = with_classes(assay, [new_class(assay, name, label)])
    return assay


def with_own_class(found: FoundObject, name: str | None) -> FoundObject:
    if found.measures.get(OWN_CLASS) == name:
        return found
    others = {key: value for key, value in found.measures.items() if key != OWN_CLASS}
    return replace(found, measures=others | ({OWN_CLASS: name} if name else {}))


def report_of(assay: Assay[Any], findings: Findings, settings: AssaySettings, size: PixelSize | None) -> FieldReport:
    """The assay's report, with the lab's classes put back and counted."""
    context = {key: value for key, value in findings.context.items() if key not in (LOOKED_FOR, UNLIKE)}
    own = {each.id: each for each in findings.objects if OWN_CLASS in each.measures}
    objects = [with_own_class(each, None) for each in findings.objects] if own else findings.objects
    report = assay.report(replace(findings, objects=objects, context=context), settings, size)
    counts: dict[str, int | None] = dict(findings.context.get(LOOKED_FOR, {}))
    if own or counts:
        report = _with_classes(report, own, counts, assay, settings)
    if findings.context.get(UNLIKE):
        warning = (
            "The objects are unlike the taught examples, so they have the assay's own labels. Review, and teach again."
        )
        report = replace(report, warnings=[*report.warnings, warning])
    return report


def pool_of(assay: Assay[Any], fields: Sequence[Summary], settings: AssaySettings) -> Summary:
    """The assay's pool, with the classes' counts added up. One that a field withholds is withheld."""
    pool = assay.pool(fields, settings)
    for key in dict.fromkeys(key for field in fields for key in field if key.startswith(COUNT_OF)):
        counts = [field.get(key, 0) for field in fields]
        pool[key] = None if None in counts else sum(int(each or 0) for each in counts)
        name = key.removeprefix(COUNT_OF)
        named = [field for field in fields if field.get(_LABEL) == name]
        if 2 * len(named) > len(fields) and assay.classing.is_named(pool, settings):
            pool[_LABEL] = name
            pool |= {key: None for key in assay.classing.of_label if all(field[key] is None for field in named)}
    return pool


def _with_classes(
    report: FieldReport,
    own: dict[int, FoundObject],
    counts: dict[str, int | None],
    assay: Assay[Any],
    settings: AssaySettings,
) -> FieldReport:
    classing, objects, withheld = assay.classing, [], set()
    for each in report.objects:
        if found := own.get(each.id):
            name = str(found.measures[OWN_CLASS])
            counts[name] = (counts.get(name) or 0) + (each.counted or each.label == classing.foreign)
            if each.label != found.label and each.label in classing.withheld:
                withheld.add(name)
            else:
                each = replace(each, label=name, measures=each.measures | {COUNTS_AS: each.label})
        objects.append(each)
    labels = {each.label for each in objects}
    if labels & set(classing.withheld) and labels <= {*classing.withheld, classing.foreign}:
        withheld |= set(counts)
    counts |= dict.fromkeys(withheld)
    summary, warnings = report.summary | {COUNT_OF + name: count for name, count in counts.items()}, report.warnings
    counted = [each for each in objects if each.counted]
    for name in counts if classing.is_named(summary, settings) else ():
        members = [counts_as(each) for each in counted if each.label == name]
        if 2 * len(members) > len(counted):
            if classing.of_label and summary.get(_LABEL) not in members:
                summary |= dict.fromkeys(classing.of_label)
                warnings = [*warnings, f"Most are of the lab's class {name}, which counts as {members[0]}."]
            summary[_LABEL] = name
    return replace(report, objects=objects, summary=summary, warnings=warnings)


def _title(label: Label) -> str:
    return f"{label.name[:1].upper()}{label.name[1:]} (as {label.counts_as})"
