"""A slide as a person reads it: each well's result and confirmation, the titres, and one gain for all pictures."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.findings import NEEDS_REVIEW, Summary, Value
from appliance.assays.presentation import Controls
from appliance.pipeline.titre import Step, titre_of
from appliance.pipeline.wells import CONTROL_ROLES, Role
from appliance.store import fields, raw_values, slides
from appliance.store.slide_controls import (
    ControlCheck,
    FilledWell,
    check_controls,
    control_well,
    controls_of,
    filled_wells,
)

NEGATIVE = "negative"  # both a grade and a pattern


class Confirmation(BaseModel):
    made_at: str
    made_by: str
    pattern: str
    outdated: bool = Field(description="The well's pattern, grade, review flag or pooled fields have changed since.")


class WellField(BaseModel):
    id: int
    image: str
    error: str | None
    pooled: bool


class WellReading(BaseModel):
    sample_id: int
    sample_name: str
    revision: int = Field(description="Its sample's.")
    signed: bool
    collecting: bool
    position: int
    role: Role
    specimen: str
    dilution: int | None = Field(description="80 for 1:80.")
    signal: float | None
    grade: str | None
    no_grade_because: str | None
    pattern: str | None = Field(description="The machine's.")
    needs_review: bool
    headlines: Summary = Field(description="The summary's other headline quantities.")
    warnings: list[str]
    fields: list[WellField]
    confirmed_pattern: str | None = Field(description="That of the last confirmation, unless it is outdated.")
    confirmations: list[Confirmation] = Field(description="Oldest first.")
    basis: str = Field(exclude=True)

    @property
    def reacts(self) -> bool | None:
        """A person's word outranks the grade, but never stands in for it."""
        return None if self.grade is None else (self.confirmed_pattern or self.grade) != NEGATIVE


class SpecimenTitre(BaseModel):
    specimen: str
    sample_ids: list[int]
    titre: str | None = Field(description='As "1:160", "at least 1:640" or "below 1:80".')
    bound: Literal["exactly", "at least", "below"] | None
    dilution: int | None
    cause: str | None = Field(description="Why there is none.")
    confirmed: bool = Field(description="Each of its wells is.")


class Display(BaseModel):
    """The raw values that every picture of the slide shows as black and as white."""

    black: float
    white: float
    from_controls: bool = Field(description="Otherwise it is the files' whole range.")


class SlideReading(slides.Slide):
    patterns: list[str] = Field(description="Those that a person can confirm.")
    problems: list[str] = Field(description="Why no well has a grade.")
    display: Display
    wells: list[WellReading] = Field(description="By position.")
    titres: list[SpecimenTitre]


def read_slide(db: Database, slide: slides.Slide, assay: Assay[Any]) -> SlideReading:
    filled = filled_wells(db, slide.id)
    check = _with_assays_word(check_controls(db, assay, filled), filled, controls_of(assay))
    wells = [_reading(db, each, assay, check) for each in filled]
    return SlideReading(
        **dict(slide),
        patterns=list(dict.fromkeys([*controls_of(assay).patterns, NEGATIVE])),
        problems=check.problems,
        display=_display(db, filled, check),
        wells=wells,
        titres=_titres(wells),
    )


def _with_assays_word(check: ControlCheck, wells: Sequence[FilledWell], controls: Controls) -> ControlCheck:
    """An assay may also reject a positive control for what two signals do not show, such as being dark itself."""
    positive = control_well(wells, "positive control")
    if check.problems or positive is None or not positive.is_reported_under(check, controls):
        return check
    has_grade = positive.sample.pool.summary.get(controls.grade) is not None
    return check if has_grade else replace(check, problems=["The positive control gets no grade itself."])


def _reading(db: Database, filled: FilledWell, assay: Assay[Any], check: ControlCheck) -> WellReading:
    controls, sample = controls_of(assay), filled.sample
    summary = sample.pool.summary
    cause = _no_grade_because(filled, controls, check)
    grade, pattern = None if cause else _text(summary[controls.grade]), _text(summary.get(controls.pattern))
    if grade == NEGATIVE:
        pattern = NEGATIVE
    elif grade is None and pattern == NEGATIVE:
        pattern = None
    others = [each.key for each in assay.quantities if each.headline]
    # They may follow from the pattern, as its code does.
    still_hold = pattern == summary.get(controls.pattern)
    needs_review = bool(summary.get(NEEDS_REVIEW))
    basis = json.dumps([pattern, grade, needs_review, filled.pooled])
    confirmations = [
        Confirmation(**row, outdated=row["basis"] != basis) for row in slides.confirmations_of(db, filled.well)
    ]
    listed = fields.listed(db, sorted([*filled.pooled, *sample.pool.not_pooled]))
    return WellReading(
        sample_id=sample.id,
        sample_name=sample.name,
        revision=sample.revision,
        signed=bool(sample.signed_at),
        collecting=sample.collecting,
        position=filled.well.position,
        **vars(filled.well.contents),
        signal=filled.signal(controls),
        grade=grade,
        no_grade_because=cause,
        pattern=pattern,
        needs_review=needs_review,
        headlines={
            key: summary.get(key) if still_hold else None
            for key in others
            if key not in (controls.pattern, controls.grade, controls.signal)
        },
        warnings=sample.pool.warnings,
        fields=[WellField(**each, pooled=each["id"] in filled.pooled) for each in listed],
        confirmed_pattern=next((last.pattern for last in confirmations[-1:] if not last.outdated), None),
        confirmations=confirmations,
        basis=basis,
    )


def _text(value: Value) -> str | None:
    return None if value is None else str(value)


def _no_grade_because(filled: FilledWell, controls: Controls, check: ControlCheck) -> str | None:
    sample = filled.sample
    if not filled.pooled:
        return "The well has no usable field."
    if check.problems:
        return " ".join(check.problems)
    if not filled.is_reported_under(check, controls):
        return "It was signed under other control values. Reopen its sample to grade it again."
    if sample.pool.summary.get(controls.grade) is None:
        return "Its fields give no grade. Each says why."
    return None


def _titres(wells: Sequence[WellReading]) -> list[SpecimenTitre]:
    by_specimen: dict[str, list[WellReading]] = {}
    for well in wells:
        if well.role == "patient":
            by_specimen.setdefault(well.specimen.casefold(), []).append(well)
    return [_titre(series) for series in by_specimen.values()]


def _titre(series: Sequence[WellReading]) -> SpecimenTitre:
    titre = titre_of([Step(each.dilution, each.reacts) for each in series])
    return SpecimenTitre(
        specimen=series[0].specimen,
        sample_ids=[each.sample_id for each in series],
        titre=titre.in_words,
        **vars(titre),
        confirmed=all(each.confirmed_pattern for each in series),
    )


def _display(db: Database, wells: Sequence[FilledWell], check: ControlCheck) -> Display:
    """Only controls that pass may brighten the pictures, and then no further than to fill the range themselves."""
    pooled = [each.pooled for role in CONTROL_ROLES if (each := control_well(wells, role))]
    negative, positive = [raw_values.ranges_of(db, ids) for ids in pooled] if not check.problems else ([], [])
    if negative and positive and check.negative is not None and check.positive is not None:
        black = min(each.dark for each in (*negative, *positive))
        # A few cells in a wide field leave `bright` in the background.
        white = max(black + check.positive - check.negative, *(each.bright for each in positive))
        if white > black:
            return Display(black=black, white=white, from_controls=True)
    ranges = raw_values.ranges_of(db, [result_id for each in wells for result_id in each.pooled])
    return Display(black=0, white=max((each.full_scale for each in ranges), default=2**16 - 1), from_controls=False)
