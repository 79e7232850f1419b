"""From what people have labelled to a taught model's file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from appliance import __version__
from appliance.assays.declaration import Assay
from appliance.assays.own_classes import own_classes, shipped_labels
from appliance.errors import UsageError
from appliance.teach.card import Card, Classifier
from appliance.teach.class_examples import class_examples, classes_in, classes_met, with_classes_met
from appliance.teach.class_lesson import check_enough, learn_classes
from appliance.teach.contradictions import ContradictionError, without_copies
from appliance.teach.examples import StageExamples, feature_networks
from appliance.teach.finder.contest import finds_better
from appliance.teach.finder.model import Finder
from appliance.teach.fitting import Learnt
from appliance.teach.graph import as_onnx
from appliance.teach.labelled import LabelledField
from appliance.teach.stage_lesson import learn_staging

Subject = Literal["all", "finding", "classes"]
Progress = Callable[[str, int, int], None]  # a step, and how much of how much is done


@dataclass(frozen=True)
class Lesson:
    """The subject `all` is whatever the examples can teach. `counts_as` is for classes that are new to the assay."""

    fields: Sequence[LabelledField] = ()
    stages: StageExamples | None = None
    subject: Subject = "all"
    classifier: Classifier = "softmax"
    counts_as: Mapping[str, str] = field(default_factory=dict)
    taught_by: str = ""
    notes: Sequence[str] = ()


def learn(assay: Assay[Any], lesson: Lesson, progress: Progress = lambda step, done, total: None) -> bytes:
    """Raises `UsageError`, which says what to add, where the subject cannot be learnt, or with `all` nothing can."""
    fields, notes = without_copies(lesson.fields)
    met = lesson.stages.own if lesson.stages else classes_met(fields, assay.classing)
    assay = with_classes_met(assay, met, lesson.counts_as)
    finder, learnt, lacks = None, Learnt(), []
    used: list[LabelledField] = []
    if lesson.subject != "classes" and not lesson.stages:
        try:
            finder, used = _learn_finding(assay, fields, progress)
        except UsageError as error:
            lacks.append(f"Finding was not learnt. {_sentence(error)}")
    if lesson.stages:
        learnt = learn_staging(assay, lesson.stages, lesson.classifier)
    elif lesson.subject != "finding" and not assay.staging:
        try:
            if len(named := classes_in(fields, assay.classing)) < 2:
                check_enough(named)
            kept = finder if finder and finds_better(assay, Finder(finder), used) else None
            learnt, used = _learn_classes(assay, fields, kept, progress), fields
            if finder and not kept:
                finder = None
                notes.append("The shipped network still finds the objects: a taught one did no better.")
        except UsageError as error:
            if finder and isinstance(error, ContradictionError) and _has_mixed_labels(assay, fields):
                raise ContradictionError(f"{error} To teach finding alone, give --learn finding.") from None
            lacks.append(f"Classes were not learnt. {error}")
    if not (finder or learnt.checks):
        raise UsageError(" ".join([*lacks, *notes]))
    if finder and (f1 := Finder(finder).facts.held_out_f1) is not None:
        notes.append(f"Finding reached an F1 of {f1:.2f} on fields held out, which also chose its least score.")
    progress("Saving", 0, 1)
    staged = lesson.stages.pictures() if lesson.stages else set()
    groups = {each.group for each in used if each.result_id is None} | (
        lesson.stages.groups if lesson.stages else set()
    )
    card = Card(
        assay=assay.name,
        taught_at=datetime.now(UTC).isoformat(timespec="seconds"),
        taught_by=lesson.taught_by,
        version=__version__,
        networks=feature_networks(assay) if learnt.checks else {},
        features=learnt.features,
        checks=learnt.checks,
        notes=[*lesson.notes, *notes, *learnt.notes, *lacks],
        finder="taught" if finder else None,
        own_classes=learnt.own_classes,
        overrules=learnt.overrules,
        learnt_from=sorted(({each.pixels_sha256 for each in used} | staged) - {""}),
        groups=sorted(groups - {""}),
    )
    return as_onnx(card, learnt.fits, finder, with_chances=not lesson.stages)


def _learn_finding(
    assay: Assay[Any], fields: Sequence[LabelledField], progress: Progress
) -> tuple[bytes, list[LabelledField]]:
    if not (assay.trunk and assay.adopt):
        raise UsageError(f"{assay.name} has no network to teach")
    if not (complete := [each for each in fields if each.is_complete]):
        raise UsageError("add whole fields in which every object is marked")
    from appliance.teach.finder.learning import learn_finder

    own = {name: label.counts_as or name for name, label in own_classes(assay).items()}
    plain = [
        replace(each, objects=[replace(one, label=own.get(one.label, one.label)) for one in each.objects])
        for each in complete
    ]
    progress("Learning to find", 0, 1)
    return learn_finder(assay, plain, after_step=partial(progress, "Learning to find")), plain


def _learn_classes(
    assay: Assay[Any], fields: Sequence[LabelledField], finder: bytes | None, progress: Progress
) -> Learnt:
    named = classes_in(fields, assay.classing)
    detect = Finder(finder).detect if finder else None
    examples = class_examples(assay, fields, detect, lambda done: progress("Measuring examples", done, len(fields)))
    progress("Learning classes", 0, 1)
    return learn_classes(assay, examples, named, is_census=all(each.is_complete for each in fields))


def _has_mixed_labels(assay: Assay[Any], fields: Sequence[LabelledField]) -> bool:
    """The assay's own classes, side by side in a field, do look different. A lab's classes or specimens may not."""
    named, shipped = classes_in(fields, assay.classing), set(shipped_labels(assay))
    return shipped >= set(named) and any(len(classes_in([each], assay.classing)) > 1 for each in fields)


def _sentence(error: Exception) -> str:
    text = str(error).removesuffix(".")
    return f"{text[:1].upper()}{text[1:]}."
