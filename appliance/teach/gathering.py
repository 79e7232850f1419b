"""What a lesson learns from: a labelled folder, or what people have reviewed in a data folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.evaluation.dataset import splits_in
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.teach.examples import StageExamples, counted
from appliance.teach.from_folder import fields_of_folder, images_to_learn_from
from appliance.teach.from_store import confirmed_examples, reviewed_fields
from appliance.teach.lesson import Lesson, Progress
from appliance.teach.rehearsal import holdout
from appliance.teach.staged_folder import folder_examples, stages_in


@dataclass(frozen=True)
class Source:
    """A labelled folder, and how to read it."""

    dataset: Path
    split: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    um_per_px: float | None = None
    object_parts: tuple[int, ...] | None = None


def gather(
    assay: Assay[Any], source: Source | DataFolder, lesson: Lesson, progress: Progress, *, hold_back: bool = False
) -> Lesson:
    """The lesson with its examples. An assay with stages learns to find only if asked, or if no class is given."""
    progress("Reading fields", 0, 1)
    if isinstance(source, Source):
        lesson = _of_folder(assay, source, lesson, progress)
    else:
        lesson = _of_store(assay, source, lesson)
    if not (lesson.fields or lesson.stages):
        raise UsageError(
            f"nothing in {source.dataset} is labelled; add objects.csv, masks/, or a label in index.csv"
            if isinstance(source, Source)
            else f"no field of {assay.name} has been reviewed; correct a few, or mark them as checked"
        )
    fields, held = holdout.hold_back(lesson.fields) if hold_back else (lesson.fields, [])
    if lesson.stages:
        lesson.stages.forget({each.pixels_sha256 for each in held})
    note = [f"It left {counted(len(held), 'field')} for the rehearsal."] if held else []
    return replace(lesson, fields=() if lesson.stages else fields, notes=[*lesson.notes, *note])


def _of_folder(assay: Assay[Any], source: Source, lesson: Lesson, progress: Progress) -> Lesson:
    analyser = Analyser(assay, None, source.settings, source.um_per_px)
    images, every = images_to_learn_from(source.dataset, source.split), splits_in(source.dataset).total()
    if len(images) < every:
        note = f"It learnt from the split {images[0].split}: {len(images)} of {every} images."
        lesson = replace(lesson, notes=[note])
    if assay.staging and lesson.subject != "finding":
        stages, done = stages_in(source.dataset, assay.staging), count(1)
        if lesson.subject == "classes" or any(one.is_known for each in images for one in stages[each.path]):
            examples = folder_examples(
                analyser, images, lambda: progress("Measuring examples", next(done), len(images))
            )
            return replace(lesson, stages=examples)
    return replace(
        lesson,
        fields=fields_of_folder(
            assay, source.dataset, source.split, source.settings, source.um_per_px, source.object_parts
        ),
    )


def _of_store(assay: Assay[Any], folder: DataFolder, lesson: Lesson) -> Lesson:
    with reading(folder) as db:
        fields = reviewed_fields(db, folder, assay)
        stages: StageExamples | None = None
        if assay.staging and lesson.subject != "finding":
            stages = confirmed_examples(db, assay)
    pictures = [each for each in fields if not each.is_slide]
    if (
        stages
        and lesson.subject == "all"
        and not (stages.usable() or stages.own)
        and any(each.is_complete for each in pictures)
    ):
        stages = None
    return replace(lesson, fields=fields if stages else pictures, stages=stages)
