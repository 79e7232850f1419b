"""Whether a slide's controls pass, and whether its wells can be compared with them at all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.presentation import Controls
from appliance.errors import UsageError
from appliance.pipeline.wells import CONTROL_ROLES, Role
from appliance.store import raw_values, samples, slides
from appliance.store.pooled import pooled_ids
from appliance.store.samples import Sample
from appliance.store.slides import Well


@dataclass(frozen=True)
class ControlCheck:
    """`negative` and `positive` are what every well is reported under. With any of `problems`, none has a grade.

    Controls that fail are still handed on, so that each field's own warning names the failure.
    """

    negative: float | None
    positive: float | None
    problems: list[str]

    def as_settings(self, controls: Controls) -> dict[str, float | None]:
        return {controls.negative: self.negative, controls.positive: self.positive}


NO_CONTROLS = ControlCheck(None, None, [])


@dataclass(frozen=True)
class FilledWell:
    """`pooled` are the ids of the fields that make its result."""

    well: Well
    sample: Sample
    pooled: list[int]

    def signal(self, controls: Controls) -> float | None:
        signal = self.sample.pool.summary.get(controls.signal)
        return float(signal) if isinstance(signal, int | float) else None

    def is_reported_under(self, check: ControlCheck, controls: Controls) -> bool:
        """Only a signed well can lag behind."""
        return check.as_settings(controls).items() <= self.sample.settings.items()


def controls_of(assay: Assay[Any]) -> Controls:
    if assay.controls is None:
        raise UsageError(f"{assay.name} is not graded against controls, so it has no slides")
    return assay.controls


def filled_wells(db: Database, slide_id: int) -> list[FilledWell]:
    wells = slides.wells_of(db, slide_id)
    return [
        FilledWell(well, sample, pooled_ids(db, sample))
        for well, sample in zip(wells, samples.listed(db, [each.sample_id for each in wells]), strict=True)
    ]


def control_well(wells: Sequence[FilledWell], role: Role) -> FilledWell | None:
    return next((each for each in wells if each.well.contents.role == role), None)


def check_controls(db: Database, assay: Assay[Any], wells: Sequence[FilledWell]) -> ControlCheck:
    controls = controls_of(assay)
    signals, problems = [], []
    for role in CONTROL_ROLES:
        control = control_well(wells, role)
        if control is None:
            problems.append(f"The slide has no {role}.")
        elif not control.pooled:
            problems.append(f"The {role} has no usable field.")
        elif (signal := control.signal(controls)) is not None:
            signals.append(signal)
        else:
            problems.append(f"No signal could be measured in the {role}.")
    if problems := problems + _differences(db, assay, wells):
        return ControlCheck(None, None, problems)
    negative, positive = signals
    failure = controls.failure(negative, positive)
    check = ControlCheck(negative, positive, [failure] if failure else [])
    try:
        for each in wells:
            assay.parse_settings(each.sample.settings | check.as_settings(controls))
    except UsageError as refusal:
        return ControlCheck(None, None, [failure or f"The controls' signals cannot be used: {refusal}."])
    return check


def _differences(db: Database, assay: Assay[Any], wells: Sequence[FilledWell]) -> list[str]:
    used = [each for each in wells if each.pooled]
    known = {
        "bit depth": [[found.depth for found in raw_values.ranges_of(db, each.pooled)] for each in used],
        "exposure": [raw_values.exposures_of(db, each.pooled) for each in used],
        "objective": [[each.sample.objective.name] if each.sample.objective else [] for each in used],
        "method": [[each.sample.method] for each in used],
    }
    free = {*NO_CONTROLS.as_settings(controls_of(assay)), assay.goal and assay.goal.setting}
    for key in (key for key in assay.settings.model_fields if key not in free):  # such as the channel measured
        values = (each.sample.settings.get(key) for each in used)
        known[f"the setting {key}"] = [["not given" if each is None else str(each)] for each in values]
    problems = []
    for fact, by_well in known.items():
        positions: dict[str, set[int]] = {}
        for each, held in zip(used, by_well, strict=True):
            for value in held:
                positions.setdefault(value, set()).add(each.well.position)
        if len(positions) > 1:
            told = "; ".join(f"{value} in {_wells_in_words(where)}" for value, where in positions.items())
            problems.append(f"The wells differ in {fact}, so their raw values cannot be compared: {told}.")
    return problems


def _wells_in_words(positions: Iterable[int]) -> str:
    numbers = [str(each) for each in sorted(positions)]
    return f"{'well' if len(numbers) == 1 else 'wells'} {', '.join(numbers)}"
