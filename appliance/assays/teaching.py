"""What an assay declares so that people can teach a method that gives its objects' classes or stages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from appliance.assays.findings import Findings, FoundObject, Summary, Value
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network

if TYPE_CHECKING:
    from appliance.assays.declaration import Label

# Measures. A machine stages an object only where `STAGEABLE` is true, and `NOT_STAGED_FOR` says why it did not.
STAGE, SUGGESTED_STAGE, STAGEABLE, NOT_STAGED_FOR = "stage", "suggested_stage", "stageable", "not_staged_for"
STAGED_BY = "staged_by"  # `PERSON`, or a taught model's key
PERSON = "person"
TAUGHT = "taught/"  # before a taught method's name, it makes its model's key among a result's hashes
FEATURES = "features"  # in the findings' context: {"names": [...], "of": {"<id>": [floats]}}


@dataclass(frozen=True)
class Analysis:
    """A picture and what was found in it. `networks` are the default method's."""

    frame: Frame
    settings: Any
    networks: Sequence[Network]
    findings: Findings


Given = Mapping[int, tuple[str, float]]  # by id: one of the assay's labels, and its chance


def give_labels(analysis: Analysis, given: Given) -> Findings:
    objects = [
        replace(each, label=given[each.id][0]) if each.id in given else each for each in analysis.findings.objects
    ]
    return replace(analysis.findings, objects=objects)


def _is_one_cell(summary: Summary, settings: Any) -> bool:
    return bool(getattr(settings, "crop", False)) and summary.get("count") == 1


@dataclass(frozen=True)
class Classing:
    """How a taught classifier meets the assay. The defaults do for one whose report goes by the labels alone.

    `is_classed` is false of an object that can have no class, and `seen_as` is the shipped network's class for the
    others. `features` adds to the colour, texture and shape that every assay has. `give` puts the taught labels into
    the findings. It takes many examples to overrule a `kept` label, and a `withheld` one is no class to learn.

    A lab's class counts as `usually` (by default the first label) unless someone says otherwise, or as `foreign`,
    which is never counted, where its name says that it is no cell. Where a summary `is_named` under the settings, the
    class of most objects becomes its `label`. `of_label` are the summary's keys that follow from the label.
    """

    is_classed: Callable[[FoundObject], bool] = lambda found: True
    seen_as: Callable[[FoundObject], str] = lambda found: found.label
    give: Callable[[Analysis, Given], Findings] = give_labels
    features: Callable[[Analysis, Sequence[FoundObject]], Array] | None = None
    kept: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    usually: str | None = None
    foreign: str | None = None
    is_named: Callable[[Summary, Any], bool] = _is_one_cell
    of_label: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    """A classifier that chooses among `stages`: for every object, or for those given the coarser stage `within`.

    With `selected`, it uses only that many features, and a lab may choose its kind.
    """

    title: str
    stages: tuple[str, ...]
    within: str | None = None
    selected: int | None = None


@dataclass(frozen=True)
class Staging:
    """`stages` gives each stage's label, in the order of the gallery's keys. `unstaged` is the label for none.

    The default method leaves each object's `FEATURES`. `modules` run in order. `evidence` names the measures that
    are shown beside an object. `read` gives the stage that a data set's text means, or None where that is none or
    too vague, and raises `ValueError` for nonsense. `thing` and `specimen` are nouns whose plurals end in s.
    """

    stages: Mapping[str, str]
    unstaged: str
    modules: tuple[Module, ...]
    evidence: tuple[str, ...]
    read: Callable[[str], str | None]
    thing: str
    specimen: str

    @property
    def others(self) -> str:
        """To a classifier of the lab's own classes, the class of the objects that have none."""
        return f"other {self.thing}s"

    def label_of(self, stage: str | None) -> str:
        return self.unstaged if stage is None else self.stages[stage]

    def class_in(self, module: Module, stage: str | None) -> str | None:
        """The stage itself or the coarser one that holds it, if the module has either."""
        while stage is not None and stage not in module.stages:
            stage = next((each.within for each in self.modules if stage in each.stages), None)
        return stage

    def staged_by(self, found: FoundObject) -> str | None:
        """None while nobody has decided. An object that a person added with a label has no measure to say so."""
        return str(found.measures.get(STAGED_BY) or "") or (None if found.label == self.unstaged else PERSON)


@dataclass(frozen=True)
class Taught:
    """`apply` is the last step of a taught method, and needs no pixels. With `finds`, it has a finder of its own.

    `classes` are the lab's own among those that it gives.
    """

    key: str
    sha256: str
    apply: Callable[[Findings], Findings]
    finds: bool = False
    classes: Sequence["Label"] = ()


@dataclass(frozen=True)
class Verdict:
    """One with no `stage` may have a `cause`."""

    label: str
    stage: str | None
    cause: str | None = None


def with_verdict(found: FoundObject, verdict: Verdict, by: str) -> FoundObject:
    """A machine that gives no stage leaves the object open to the next."""
    measures: dict[str, Value] = {STAGE: verdict.stage, STAGED_BY: by if verdict.stage or by == PERSON else None}
    if found.measures.get(STAGEABLE):
        measures[NOT_STAGED_FOR] = verdict.cause
    return replace(found, label=verdict.label, measures=found.measures | measures)
