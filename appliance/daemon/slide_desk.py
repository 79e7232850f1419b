"""What people do to slides. Each method is one transaction, at whose end the wells are graded again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.reporting import change_sample
from appliance.errors import ConflictError, NotFoundError, UsageError
from appliance.pipeline.result import Json
from appliance.pipeline.wells import Contents
from appliance.store import samples, slides
from appliance.store.database import Writer
from appliance.store.protocols import Recipe
from appliance.store.slide_controls import NO_CONTROLS, controls_of
from appliance.store.slide_reading import NEGATIVE, read_slide
from appliance.store.slides import Slide, Well
from appliance.store.sql import update

MOST_WELLS = 96
LONGEST_NAME = 200  # of a sample


@dataclass(frozen=True)
class NewWell:
    """Without `sample_id` a sample is made for it, and without `position` it takes the first free one."""

    contents: Contents
    sample_id: int | None = None
    position: int | None = None


@dataclass(frozen=True)
class Verdict:
    """`revision` is that of the sample as the person saw it. Without `pattern`, the machine's is confirmed."""

    sample_id: int
    revision: int
    pattern: str | None = None


class SlideDesk:
    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer

    def create(self, name: str, recipe: Recipe, made_by: str) -> int:
        cleared = recipe.settings | self._no_controls(recipe.assay)
        with self._writer.transaction() as db:
            return slides.add_slide(db, name, recipe.model_copy(update={"settings": cleared}), made_by)

    def rename(self, slide_id: int, name: str) -> None:
        with self._writer.transaction() as db:
            update(db, "slides", slides.get(db, slide_id).id, name=name)

    def delete(self, slide_id: int, made_by: str) -> None:
        """Its samples stay."""
        with self._writer.transaction() as db:
            slide = slides.get(db, slide_id)
            for well in slides.wells_of(db, slide_id):
                self._release(db, slide, well, made_by)
            slides.delete_slide(db, slide_id)

    def add_wells(self, slide_id: int, new_wells: Sequence[NewWell], made_by: str) -> None:
        with self._writer.transaction() as db:
            slide = slides.get(db, slide_id)
            if slide.well_count + len(new_wells) > MOST_WELLS:
                raise UsageError(f"a slide holds at most {MOST_WELLS} wells")
            taken = {each.position for each in slides.wells_of(db, slide_id)} | {each.position for each in new_wells}
            free = (position for position in count(1) if position not in taken)
            for new in new_wells:
                if new.sample_id is None:
                    sample_id = samples.add_sample(db, {"name": _name_for(new.contents)}, slide.recipe, made_by)
                else:
                    sample_id = _loose_sample(db, slide, new.sample_id)
                _save(db, slide, None, Well(sample_id, slide_id, new.position or next(free), new.contents), made_by)

    def change_well(self, slide_id: int, sample_id: int, position: int | None, contents: Json, made_by: str) -> None:
        with self._writer.transaction() as db:
            slide, old = slides.get(db, slide_id), _well_on(db, slide_id, sample_id)
            sample = _unsigned(db, sample_id)
            new = replace(old, position=position or old.position, contents=replace(old.contents, **contents))
            if new != old:
                _save(db, slide, old, new, made_by)
            if sample.name == _name_for(old.contents):  # or it would go on naming the wrong specimen
                change_sample(db, self._bench, sample, {"name": _name_for(new.contents)}, made_by)

    def remove_well(self, slide_id: int, sample_id: int, made_by: str) -> None:
        """Its sample stays."""
        with self._writer.transaction() as db:
            self._release(db, slides.get(db, slide_id), _well_on(db, slide_id, sample_id), made_by)

    def confirm(self, slide_id: int, verdicts: Sequence[Verdict], made_by: str) -> None:
        with self._writer.transaction() as db:
            stored = slides.get(db, slide_id)
            slide = read_slide(db, stored, self._bench.assay_named(stored.recipe.assay))
            readings = {each.sample_id: each for each in slide.wells}
            for verdict in verdicts:
                well = _well_on(db, slide_id, verdict.sample_id)
                seen, named = readings[well.sample_id], f"well {well.position}"
                pattern = verdict.pattern or seen.pattern
                _unsigned(db, well.sample_id)  # a signed report keeps the confirmation that it was signed with
                if verdict.revision != seen.revision:
                    raise ConflictError(f"{named} has changed since you saw it; look at it again")
                if not any(field.pooled for field in seen.fields):
                    raise UsageError(f"{named} has no usable field, so there is nothing to confirm")
                if pattern is None or pattern not in slide.patterns:
                    raise UsageError(f"choose a pattern for {named} from {', '.join(slide.patterns)}")
                if pattern == NEGATIVE and seen.grade is None:
                    raise UsageError(f"{named} has no grade, so it cannot be called negative. {seen.no_grade_because}")
                slides.add_confirmation(db, well, pattern, seen.basis, made_by)

    def _release(self, db: Database, slide: Slide, well: Well, made_by: str) -> None:
        sample = _unsigned(db, well.sample_id)
        slides.remove_well(db, sample.id)
        _record(db, slide, sample.id, well, None, made_by)
        change_sample(db, self._bench, sample, {"settings": self._no_controls(sample.assay)}, made_by)

    def _no_controls(self, assay: str) -> Json:
        return NO_CONTROLS.as_settings(controls_of(self._bench.assay_named(assay)))


def _name_for(contents: Contents) -> str:
    return str(contents)[:LONGEST_NAME]


def _unsigned(db: Database, sample_id: int) -> samples.Sample:
    """The refusal names the sample, since a slide has many."""
    try:
        return samples.unsigned(db, sample_id)
    except ConflictError as refusal:
        raise ConflictError(f"{samples.get(db, sample_id).name}: {refusal}") from None


def _loose_sample(db: Database, slide: Slide, sample_id: int) -> int:
    sample = _unsigned(db, sample_id)
    if sample.assay != slide.recipe.assay:
        raise UsageError(f"{sample.name} is of the assay {sample.assay}, and the slide of {slide.recipe.assay}")
    if well := slides.well_of(db, sample_id):
        raise ConflictError(f"{sample.name} is already well {well.position} of {slides.get(db, well.slide_id).name}")
    return sample_id


def _well_on(db: Database, slide_id: int, sample_id: int) -> Well:
    well = slides.well_of(db, sample_id)
    if well is None or well.slide_id != slide_id:
        raise NotFoundError(f"sample {sample_id} is no well of slide {slide_id}")
    return well


def _save(db: Database, slide: Slide, old: Well | None, new: Well, made_by: str) -> None:
    role = new.contents.role
    if role == "patient" and not new.contents.specimen:
        raise UsageError("a patient's well needs the specimen's name")
    for other in slides.wells_of(db, slide.id):
        if other != old and other.position == new.position:
            raise ConflictError(f"position {new.position} already holds {other.contents}")
        if other != old and role != "patient" and other.contents.role == role:
            raise ConflictError(f"a slide has one {role}, and well {other.position} is it")
    slides.save_well(db, new)
    _record(db, slide, new.sample_id, old, new, made_by)


def _record(db: Database, slide: Slide, sample_id: int, old: Well | None, new: Well | None, made_by: str) -> None:
    before, after = (f"{slide.name}, well {each.position}: {each.contents}" if each else "" for each in (old, new))
    samples.log_event(db, sample_id, made_by, "changed", details={"slide": {"from": before, "to": after}}, settings={})
