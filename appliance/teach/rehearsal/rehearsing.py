"""Runs an old and a new method on reviewed fields. It only reads the data folder."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from appliance.assays.declaration import Assay
from appliance.errors import NotFoundError, RefusalError
from appliance.pipeline import Analyser, report_again
from appliance.pipeline.pages import Page, page_of_slide
from appliance.pipeline.review import replay
from appliance.pipeline.slide_run import SlideRun
from appliance.store import fields
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.promotions import analysing_hashes
from appliance.store.rehearsals import Answer, Difference, Outcome, Rehearsed
from appliance.teach.finder.sizing import with_sizes
from appliance.teach.from_store import reviewed_fields
from appliance.teach.labelled import LabelledField
from appliance.teach.rehearsal.choosing import choose, known_objects, some_of
from appliance.teach.rehearsal.comparing import Comparison, compare, disagreements
from appliance.teach.rehearsal.editions import editions_of
from appliance.teach.rehearsal.judging import class_table, judge, scores_of
from appliance.vision.network import compute_in_use
from appliance.vision.rewritten import as_rewritten

MOST_SHOWN = 6


@dataclass(frozen=True)
class _Try:
    compared: Comparison
    answer: Answer
    withholds: bool


@dataclass(frozen=True)
class _Field:
    """`began_as` has the hashes of the models whose answer was reviewed."""

    labelled: LabelledField
    size: tuple[int, int]
    began_as: dict[str, str]
    old: _Try
    new: _Try


def rehearse(
    folder: DataFolder, assay: Assay[Any], old: str | None, new: str, progress: Callable[[int, int], None]
) -> Rehearsed:
    """Without an `old` that can run, the machine's answers that were stored with the fields stand for it."""
    old_sha256, new_sha256 = Analyser(assay, old).model_sha256 if old else {}, Analyser(assay, new).model_sha256
    runs = None if old is None or editions_of(assay).hindrance(old) else old
    with reading(folder) as db:
        every = reviewed_fields(db, folder, assay)
        finding = [name for name in (runs, new) if name and (taught := assay.method(name).taught) and taught.finds]
        reviewed = [each for each in every if not (finding and each.is_slide)]
        if runs is None:
            listed = fields.listed(db, [each.result_id or 0 for each in reviewed])
            own = {each["id"] for each in listed if analysing_hashes(each["model_sha256"]) == new_sha256}
            reviewed = [each for each in reviewed if each.result_id not in own]
        chosen, notes = choose(db, assay, reviewed, runs, new)
    if finding and any(each.is_slide for each in every):
        notes.append(f"{finding[0]} takes no whole slides, so those were left out.")
    done: list[_Field] = []
    for number, labelled in enumerate(with_sizes(chosen)):
        progress(number, len(chosen))
        try:
            done.append(_rehearsed(folder, assay, labelled, runs, new))
        except (NotFoundError, RefusalError):  # it was deleted meanwhile, or its image is damaged
            continue
    if len(done) < len(chosen):
        notes.append(f"{len(chosen) - len(done)} of the reviewed fields could not be read, and were left out.")
    notes = _head_starts(done, runs, old_sha256, new, new_sha256) + notes

    classed = [each for field in done for each in field.labelled.objects if len(assay.labels) > 1]
    labels = Counter(each.label for each in classed if each.counted and each.label)
    before, after = [each.old.compared for each in done], [each.new.compared for each in done]
    old_scores = scores_of(before, labels, sum(each.old.withholds for each in done))
    new_scores = scores_of(after, labels, sum(each.new.withholds for each in done))
    objects = known_objects([each.labelled for each in done])
    verdict, reasons = judge(old_scores, new_scores, len(done), objects)
    outcome = Outcome(
        verdict=verdict,
        reasons=reasons,
        notes=notes,
        fields=len(done),
        objects=objects,
        old=old_scores,
        new=new_scores,
        classes=class_table(before, after, labels),
        old_sha256=old_sha256,
        new_sha256=new_sha256,
    )
    return Rehearsed(outcome=outcome, differences=_differences(done))


def _rehearsed(folder: DataFolder, assay: Assay[Any], labelled: LabelledField, old: str | None, new: str) -> _Field:
    assert labelled.result_id is not None
    with reading(folder) as db:
        stored, log = fields.load_result(db, labelled.result_id), fields.edits_of(db, labelled.result_id)
        image = folder.images / str(fields.place_of(db, labelled.result_id).image_file)
    assert stored.findings is not None
    if stored.whole_slide:
        page = page_of_slide(image, labelled.name, stored.image_sha256)
    else:
        page = Page(labelled.name, labelled.frame())
    if isinstance(page.frame, Exception):
        raise RefusalError(str(page.frame))
    region, run = replay(stored.findings, log)[1].region, SlideRun(threads=compute_in_use().threads)
    settings = assay.parse_settings(labelled.settings)
    figures = [each.key for each in assay.quantities if each.headline and stored.summary.get(each.key) is not None]

    def tried(method: str | None) -> _Try:
        result = (
            Analyser(assay, method, settings, stored.given_pixel_size).analyse_page(page, run) if method else stored
        )
        if result.findings:  # counted where the person counted
            result = report_again(replace(result, findings=replace(result.findings, region=region)), assay, settings)
        compared = compare(labelled.objects, result.objects, is_complete=labelled.is_complete)
        answer = Answer(count=sum(each.counted for each in result.objects), error=result.error, marks=compared.marks)
        return _Try(compared, answer, any(result.summary.get(key) is None for key in figures))

    size = stored.findings.width, stored.findings.height
    return _Field(labelled, size, analysing_hashes(stored.model_sha256), tried(old), tried(new))


def _head_starts(
    done: Sequence[_Field], old: str | None, old_sha256: dict[str, str], new: str, new_sha256: dict[str, str]
) -> list[str]:
    began = {
        old or "the old model": sum(old is None or as_rewritten(each.began_as) == old_sha256 for each in done),
        new: sum(each.began_as == new_sha256 != old_sha256 for each in done),
    }
    return [
        f"The review of {some_of(count, len(done))} began from the answer of {name}. "
        "That favours it: a mistake that nobody noticed counts as right."
        for name, count in began.items()
        if count
    ]


def _differences(done: Sequence[_Field]) -> list[Difference]:
    amounts = [(disagreements(each.old.compared, each.new.compared), each) for each in done]
    return [
        Difference(
            result_id=each.labelled.result_id or 0,
            width=each.size[0],
            height=each.size[1],
            reviewed=len(each.old.compared.kinds),
            old=each.old.answer,
            new=each.new.answer,
        )
        for amount, each in sorted(amounts, key=lambda pair: -pair[0])[:MOST_SHOWN]
        if amount
    ]
