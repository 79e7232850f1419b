"""A person's corrections to a field: a log that only grows, replayed over what the machine found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from appliance.assays.declaration import Assay
from appliance.assays.findings import FOUND_AS, Findings, FoundObject, Region
from appliance.assays.own_classes import OWN_CLASS, own_classes, with_own_class
from appliance.assays.teaching import PERSON, STAGEABLE, STAGED_BY, TAUGHT, Verdict, with_verdict
from appliance.errors import UsageError

SIZE_IN_EMPTY_FIELD = 0.02  # of the picture's longer side
APPLIED = "applied/"  # before its name, it makes the key of a taught model that staged a field after its analysis


class _Edit(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Labelling(_Edit):
    label: str
    counts_as: str | None = Field(default=None, description="Scopeside fills it in for a class of the lab's own.")

    def give(self, found: FoundObject) -> FoundObject:
        return with_own_class(_relabelled(found, self.counts_as or self.label), self.counts_as and self.label)


class Add(_Labelling):
    """An object with its centre at `x`, `y`, and the field's median size."""

    kind: Literal["add"]
    x: float
    y: float


class Remove(_Edit):
    kind: Literal["remove"]
    object_id: int


class Relabel(_Labelling):
    kind: Literal["relabel"]
    object_id: int


class Stage(_Edit):
    """A person's stage for an object, with that stage's label. Null says that it cannot be staged."""

    kind: Literal["stage"]
    object_id: int
    label: str
    stage: str | None


class StageRemaining(_Edit):
    """What a taught method gave the objects that nobody had decided on, by id. Only Scopeside writes it."""

    kind: Literal["stage_remaining"]
    method: str
    sha256: str
    verdicts: dict[int, Verdict]


class MoveArea(_Edit):
    """Counts within `region` only. With null, the assay chooses again."""

    kind: Literal["move_area"]
    region: Region | None


class Step(_Edit):
    """`pool_anyway` says that a field is a new one, though it overlaps another or is a page of the same file.

    `check` says that a person has looked at the whole field, and that its objects are right.
    """

    kind: Literal["leave_out", "include", "pool_anyway", "check", "uncheck", "undo", "redo"]


Edit = Annotated[Add | Remove | Relabel | Stage | StageRemaining | MoveArea | Step, Field(discriminator="kind")]
EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


@dataclass(frozen=True)
class Correction:
    """Where the field now differs from the machine's answer. `was` is None if added, `now` if removed."""

    object_id: int
    x: float
    y: float
    was: str | None
    now: str | None


@dataclass(frozen=True)
class Review:
    """`applied` has the hashes of the taught models that staged the field after its analysis."""

    corrections: tuple[Correction, ...] = ()
    region: Region | None = None
    left_out: bool = False
    can_undo: bool = False
    can_redo: bool = False
    pooled_anyway: bool = False
    applied: dict[str, str] = field(default_factory=dict)
    checked: bool = False


def replay(machine: Findings, log: Sequence[Edit]) -> tuple[Findings, Review]:
    """An added object's id comes from its place in the log, so it is the same after any undo and redo."""
    in_force, undone = _stacks(log)
    first = {each.id: each for each in machine.objects}
    objects, last_id = dict(first), max(first, default=0)
    region, standing, touched, applied, checked = None, "include", set(), {}, False
    width, height = _usual_size(machine)
    for place in in_force:
        match log[place]:
            case Add(x=x, y=y) as added:
                new_id = last_id + place + 1
                objects[new_id] = added.give(FoundObject(new_id, x - width / 2, y - height / 2, width, height, "", 1.0))
                touched.add(new_id)
            case Remove(object_id=object_id):
                del objects[object_id]
                touched.add(object_id)
            case Relabel(object_id=object_id) as relabel:
                objects[object_id] = relabel.give(objects[object_id])
                touched.add(object_id)
            case Stage(object_id=object_id, label=label, stage=stage):
                objects[object_id] = with_own_class(
                    with_verdict(objects[object_id], Verdict(label, stage), PERSON), None
                )
                touched.add(object_id)
            case StageRemaining(method=method, sha256=sha256, verdicts=verdicts):
                applied[APPLIED + method] = sha256
                for key, verdict in verdicts.items():  # the machine's answer, and so no correction
                    first[key] = objects[key] = with_verdict(objects[key], verdict, TAUGHT + method)
            case MoveArea() as moved:
                region = moved.region
            case Step(kind="check" | "uncheck" as kind):
                checked = kind == "check"
            case Step(kind=kind):
                standing = kind
    corrections = tuple(filter(None, (_correction(first.get(each), objects.get(each)) for each in sorted(touched))))
    findings = replace(machine, objects=list(objects.values()), region=region)
    left_out, pooled_anyway = standing == "leave_out", standing == "pool_anyway"
    review = Review(corrections, region, left_out, bool(in_force), bool(undone), pooled_anyway, applied, checked)
    return findings, review


def as_logged(edit: Edit, assay: Assay[Any]) -> Edit:
    """With what a lab's class counts as, so that the log can be replayed without the list of classes."""
    if not isinstance(edit, Add | Relabel):
        return edit
    own = own_classes(assay).get(edit.label)
    return edit.model_copy(update={"counts_as": own and own.counts_as})


def check_edit(edit: Edit, findings: Findings, review: Review, assay: Assay[Any]) -> None:
    """Raises `UsageError` unless the edit can follow those that gave `findings` and `review`."""
    labels = [label.name for label in assay.labels]
    if isinstance(edit, Add | Relabel) and edit.label not in labels:
        raise UsageError(f"{assay.name} has no label {edit.label!r}; choose from {', '.join(labels)}")
    if isinstance(edit, Remove | Relabel | Stage) and all(each.id != edit.object_id for each in findings.objects):
        raise UsageError(f"this field has no object {edit.object_id}")
    if isinstance(edit, Stage):
        _check_stage(edit, assay)
    if isinstance(edit, StageRemaining):
        raise UsageError("only a taught method gives such an edit; post its name to the field's staging")
    if isinstance(edit, Add) and not (0 <= edit.x <= findings.width and 0 <= edit.y <= findings.height):
        raise UsageError("that point lies outside the picture")
    if isinstance(edit, MoveArea) and not assay.movable_area:
        raise UsageError(f"{assay.name} has no counted area to move")
    if isinstance(edit, MoveArea) and edit.region and not _lies_within(edit.region, findings):
        raise UsageError("the counted area must lie within the picture")
    if (edit.kind == "undo" and not review.can_undo) or (edit.kind == "redo" and not review.can_redo):
        raise UsageError(f"there is nothing to {edit.kind}")


def _check_stage(edit: Stage, assay: Assay[Any]) -> None:
    if assay.staging is None:
        raise UsageError(f"{assay.name} has no stages")
    if edit.stage is not None and edit.stage not in assay.staging.stages:
        raise UsageError(f"{assay.name} has no stage {edit.stage!r}; choose from {', '.join(assay.staging.stages)}")
    if edit.label != (label := assay.staging.label_of(edit.stage)):
        raise UsageError(f"that stage goes with the label {label!r}")


def _relabelled(found: FoundObject, label: str) -> FoundObject:
    """Where objects have stages, a person's label confirms no finer stage that a machine gave."""
    is_confirmed = found.label == label and found.measures.get(STAGED_BY) == PERSON
    if STAGEABLE in found.measures and not is_confirmed:
        return with_verdict(found, Verdict(label, None), PERSON)
    if found.measures.get(FOUND_AS):
        found = replace(found, measures=found.measures | {FOUND_AS: None})
    return replace(found, label=label)


def _lies_within(region: Region, findings: Findings) -> bool:
    across = 0 <= region.x < region.x + region.width <= findings.width
    return across and 0 <= region.y < region.y + region.height <= findings.height


def _stacks(log: Sequence[Edit]) -> tuple[list[int], list[int]]:
    """The places in the log of the edits in force, and of those that can be redone."""
    in_force: list[int] = []
    undone: list[int] = []
    for place, edit in enumerate(log):
        if edit.kind == "undo":
            undone.append(in_force.pop())
        elif edit.kind == "redo":
            in_force.append(undone.pop())
        else:
            in_force.append(place)
            undone.clear()
    return in_force, undone


def _usual_size(findings: Findings) -> tuple[float, float]:
    if not findings.objects:
        side = SIZE_IN_EMPTY_FIELD * max(findings.width, findings.height)
        return side, side
    return median(each.width for each in findings.objects), median(each.height for each in findings.objects)


def _correction(was: FoundObject | None, now: FoundObject | None) -> Correction | None:
    either = now or was
    if either is None or was == now:
        return None
    return Correction(either.id, *either.centre, _shown(was) if was else None, _shown(now) if now else None)


def _shown(found: FoundObject) -> str:
    return str(found.measures.get(OWN_CLASS) or found.label)
