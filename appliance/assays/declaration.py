"""How an assay describes itself. The command line, API, forms and exports derive from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from appliance.assays.detected import Detected
from appliance.assays.findings import FieldReport, Findings, Summary
from appliance.assays.presentation import Controls, Distribution, Gallery, Goal, Levels, Reference, Study, TwoSlides
from appliance.assays.teaching import Classing, Staging, Taught
from appliance.assays.trunk import Trunk
from appliance.assays.whole_slides import SlideSteps
from appliance.errors import UsageError
from appliance.imaging.frame import Frame, PixelSize
from appliance.vision.network import Network


class AssaySettings(BaseModel):
    """Base of every assay's settings. Each field has a title, a description and its limits."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def implied(self) -> dict[str, Any]:
        """The values in force of those that were left empty, for the printed report."""
        return {}


SettingsT = TypeVar("SettingsT", bound=AssaySettings)


@dataclass(frozen=True)
class Label:
    """A lab's own class `counts_as` one of the assay's labels. See own_classes.py."""

    name: str
    colour: str  # "#rrggbb"
    plural: str | None = None  # for a name that is a noun
    counts_as: str | None = None


@dataclass(frozen=True)
class Quantity:
    """A key of the summary. With `interval`, KEY_low and KEY_high hold its 95% interval."""

    key: str
    title: str
    kind: Literal["count", "share", "scientific", "decimal", "text"]
    unit: str = ""
    interval: bool = False
    headline: bool = False


@dataclass(frozen=True)
class Sampling:
    """For an assay that counts in a measured part of a suspension. All are keys of the summary.

    With it, two sides of a chamber are compared, and the first of `concentrations` that has a value
    feeds the seeding calculator and the growth curve.
    """

    count: str
    extent: str
    concentrations: tuple[str, ...]


@dataclass(frozen=True)
class SizeGate:
    """The settings `low` and `high` bound the objects' `measure`. See `OUTSIDE_GATE`."""

    measure: str
    title: str
    low: str
    high: str


@dataclass(frozen=True)
class Method(Generic[SettingsT]):
    """`find` is handed the loaded networks that `models` names, in that order."""

    description: str
    models: tuple[str, ...]
    find: Callable[[Frame, SettingsT, Sequence[Network]], Findings]
    taught: Taught | None = None


@dataclass(frozen=True)
class Assay(Generic[SettingsT]):
    """The first of `methods` is the default.

    `report` needs no pixels and is cheap, so stored findings can be reported again under new
    settings. `pool` adds the summaries of a sample's fields up to the sample's.
    `required_settings` are the facts that no image holds, with the usual answer to offer for each.
    `method_settings` are those that shape the findings, and so cannot change once a picture is analysed.
    `fluorescence` is never called too dark, and takes no flat field.
    With `movable_area`, `report` honours the findings' `region`.
    `adopt` measures what a taught or imported network found; it is handed the default method's networks.
    With that and a `trunk`, the assay can be taught to find objects.
    `ruler` reads the micrometres a pixel from the picture itself, for an imported network that needs them first.
    The fields from `parts` on are described in presentation.py.
    """

    name: str
    title: str
    settings: type[SettingsT]
    labels: tuple[Label, ...]
    quantities: tuple[Quantity, ...]
    methods: Mapping[str, Method[SettingsT]]
    report: Callable[[Findings, SettingsT, PixelSize | None], FieldReport]
    pool: Callable[[Sequence[Summary], SettingsT], Summary]
    required_settings: Mapping[str, object]
    sampling: Sampling | None = None
    size_gate: SizeGate | None = None
    movable_area: bool = False
    method_settings: tuple[str, ...] = ()
    fluorescence: bool = False
    parts: tuple[Label, ...] = ()
    levels: Levels | None = None
    goal: Goal | None = None
    two_slides: TwoSlides | None = None
    galleries: tuple[Gallery, ...] = ()
    distributions: tuple[Distribution, ...] = ()
    study: Study[SettingsT] | None = None
    reference: Reference | None = None
    controls: Controls | None = None
    staging: Staging | None = None  # see teaching.py
    classing: Classing = field(default_factory=Classing)  # see teaching.py
    whole_slides: SlideSteps[SettingsT] | None = None
    adopt: Callable[[Frame, SettingsT, Sequence[Network], Detected], Findings] | None = None
    trunk: Trunk[SettingsT] | None = None
    ruler: Callable[[Frame, SettingsT], float | None] | None = None

    @property
    def default_method(self) -> str:
        return next(iter(self.methods))

    def method(self, name: str) -> Method[SettingsT]:
        if name not in self.methods:
            raise UsageError(f"{self.name} has no method {name!r}; choose from {', '.join(self.methods)}")
        return self.methods[name]

    def parse_settings(self, values: Mapping[str, object]) -> SettingsT:
        try:
            return self.settings.model_validate(values)
        except ValidationError as error:
            known = ", ".join(self.settings.model_fields)
            problems = [
                f"{self.name} has no setting {problem['loc'][0]!r}; it has {known}"
                if problem["type"] == "extra_forbidden"
                else f"{problem['loc'][0]}={problem['input']}: {problem['msg'].removeprefix('Value error, ')}"
                for problem in error.errors()
            ]
            raise UsageError("; ".join(problems)) from None
