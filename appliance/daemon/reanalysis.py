"""Analyses stored pictures again. The new results stand apart, so no earlier figure changes and none counts twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from appliance.daemon import promoting
from appliance.daemon.bench import Bench
from appliance.daemon.errands import Errand, Errands
from appliance.daemon.intake import new_field, stored_page
from appliance.daemon.reporting import pool_again, report_field, save_field
from appliance.errors import ConflictError, UsageError
from appliance.pipeline import Analyser, Result
from appliance.pipeline.review import Edit, MoveArea, Review, Step, replay
from appliance.store import captures, fields, samples, slide_jobs
from appliance.store.database import Writer, reading
from appliance.store.fields import NewField, Place
from appliance.store.protocols import Recipe
from appliance.store.sample_well import sample_well
from appliance.store.slide_controls import NO_CONTROLS, controls_of


@dataclass(frozen=True)
class _Again:
    """`new` is None for a whole slide, which becomes a job."""

    result_id: int
    old: Result
    new: NewField | None


class Reanalysis:
    def __init__(self, bench: Bench, writer: Writer, errands: Errands) -> None:
        self._bench, self._writer, self._errands = bench, writer, errands

    def of_field(self, result_id: int, method: str | None, made_by: str) -> int | None:
        """Gives the new result, which is in no sample; None for a whole slide."""
        with reading(self._writer.folder) as db:
            place, old = fields.place_of(db, result_id), fields.load_result(db, result_id, objects=False)
            sample = None if place.sample_id is None else samples.get(db, place.sample_id)
            recipe = self._recipe(db, sample or old, sample, method)
            if recipe.objective is None:  # its watched folder may have one
                recipe = recipe.model_copy(update={"objective": captures.objective_of(db, place.capture_id)})
        if place.replaced:
            raise ConflictError("this file has a newer result")
        if place.image_file is None:
            raise UsageError("none of this file could be read, so there is nothing to analyse again")
        again = self._analysed(result_id, place, old, recipe)
        with self._writer.transaction() as db:
            return self._add(db, [again], recipe, None, made_by).get(result_id)

    def of_sample(self, sample_id: int, method: str | None, made_by: str, added: Callable[[], None]) -> Errand:
        """Starts to make a new sample. That is in no culture and on no slide, where it would count beside the first."""
        with reading(self._writer.folder) as db:
            sample = samples.get(db, sample_id)
            recipe = self._recipe(db, sample, sample, method)
            places = {each: fields.place_of(db, each) for each in samples.field_ids(db, sample_id)}
            olds = {key: fields.load_result(db, key, objects=False) for key, each in places.items() if each.image_file}
        if not olds:
            raise UsageError("this sample has no picture to analyse again")

        def work(errand: Errand) -> None:
            errand.step, errand.total, analysed = "Analysing again", len(olds), []
            for key, old in olds.items():
                analysed.append(self._analysed(key, places[key], old, recipe))
                errand.done += 1
                self._errands.check_wanted()
            errand.sample_id = self._add_sample(sample, analysed, recipe, made_by)
            added()

        return self._errands.start("reanalysis", sample.assay, recipe.method, work)[0]

    def _add_sample(self, sample: samples.Sample, analysed: Sequence[_Again], recipe: Recipe, made_by: str) -> int:
        with self._writer.transaction() as db:
            if samples.get(db, sample.id).revision != sample.revision:
                raise ConflictError("the sample changed while it was analysed again, so nothing was added; try again")
            details = sample.model_dump(include={"operator", "notes", "counted_at"})
            copy_id = samples.add_sample(db, details | {"name": f"{sample.name} ({recipe.method})"}, recipe, made_by)
            samples.log_event(db, copy_id, made_by, "analysed again", again_of=sample.id, method=recipe.method)
            self._add(db, analysed, recipe, copy_id, made_by)
            pool_again(db, self._bench, copy_id)
            return copy_id

    def _recipe(
        self, db: Database, old: Result | samples.Sample, sample: samples.Sample | None, method: str | None
    ) -> Recipe:
        """By default with the method that its protocol, or else its assay, has now."""
        assay, settings = self._bench.assay_named(old.assay), old.settings
        in_use = {each.protocol: each.method for each in promoting.uses(db, self._bench, assay)}
        protocol, objective = (sample.protocol, sample.objective) if sample else (None, None)
        method = method or in_use.get(protocol, in_use[None])
        promoting.check_usable(assay, method)
        if sample and sample_well(db, sample, assay):  # a grade holds only beside the slide's controls
            settings = settings | NO_CONTROLS.as_settings(controls_of(assay))
        return Recipe(assay=old.assay, method=method, settings=settings, objective=objective)

    def _analysed(self, result_id: int, place: Place, old: Result, recipe: Recipe) -> _Again:
        if old.whole_slide:
            return _Again(result_id, old, None)
        analyser = self._bench.analyser(recipe)
        if old.findings:
            analyser = Analyser(analyser.assay, analyser.method, analyser.settings, old.given_pixel_size)
        page = stored_page(self._writer.folder.images / str(place.image_file), old)
        return _Again(result_id, old, new_field(analyser.analyse_page(page), page.frame))

    def _add(
        self, db: Database, analysed: Sequence[_Again], recipe: Recipe, sample_id: int | None, made_by: str
    ) -> dict[int, int]:
        """Gives the new results' ids by the old ones'."""
        ids: dict[int, int] = {}
        for each in analysed:
            place = fields.place_of(db, each.result_id)
            edits = _of_the_picture(db, each) if each.old.findings else []
            if each.new is None:
                given = each.old.given_pixel_size
                um_per_px = given.um_per_px if given and given.source == "user" else None
                details = {"um_per_px": um_per_px, "sample_id": sample_id, "side": place.side}
                if sample_id is None or Step(kind="leave_out") not in edits:
                    slide_jobs.add_job(db, place.capture_id, each.old.image, recipe, **details)
                continue
            result = each.new.result
            ids[each.result_id] = new_id = fields.add_field(db, place.capture_id, each.new, sample_id, place.side)
            save_field(db, self._bench, new_id, result, Review())
            fields.log_event(db, new_id, made_by, "analysed", {"again_of": each.result_id})
            for count, edit in enumerate(edits if result.findings else [], 1):
                report_field(db, self._bench, new_id, result, edits[:count], result.settings)
                fields.log_event(db, new_id, fields.PROGRAM, "edited", edit.model_dump(mode="json"))
            for other in samples.member(db, each.result_id).overlaps & ids.keys():
                fields.note_overlap(db, new_id, ids[other])
        return ids


def _of_the_picture(db: Database, again: _Again) -> list[Edit]:
    """What a person decided about the picture carries over. Corrections of the old method's objects do not."""
    assert again.old.findings is not None
    review = replay(again.old.findings, fields.edits_of(db, again.result_id))[1]
    edits: list[Edit | None] = [
        MoveArea(kind="move_area", region=review.region) if review.region else None,
        Step(kind="leave_out") if review.left_out else None,
        Step(kind="pool_anyway") if review.pooled_anyway else None,
    ]
    return [each for each in edits if each]
