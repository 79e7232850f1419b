"""What people have reviewed in a data folder: whole fields, and the stages of single objects."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.own_classes import COUNTS_AS, counts_as
from appliance.assays.teaching import PERSON, STAGE
from appliance.evaluation.conventions import CROP
from appliance.imaging.frame import Array, Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.pipeline import Result
from appliance.pipeline.review import replay
from appliance.store import fields, staged
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.sql import Row
from appliance.teach.examples import StageExamples, feature_networks, made_by, staging_of
from appliance.teach.labelled import LabelledField


def reviewed_fields(db: Database, folder: DataFolder, assay: Assay[Any]) -> list[LabelledField]:
    """Those that a person has corrected or marked as checked, oldest first. They outlive `db`.

    A signature alone is not enough, as a sample can be signed with no field opened. A sample is one group, and so are
    all the fields in none.
    """
    kept = (row for row in staged.checked_or_corrected(db, assay.name) if (folder.images / row["image_file"]).is_file())
    return [_field(db, folder, assay, row) for row in kept]


def _field(db: Database, folder: DataFolder, assay: Assay[Any], row: Row) -> LabelledField:
    result = fields.load_result(db, row["id"])
    objects, is_complete = result.objects, not result.settings.get(CROP)
    if assay.staging and not row["checked"]:  # stages are confirmed one by one, in a gallery
        objects = [each if assay.staging.staged_by(each) == PERSON else replace(each, label="") for each in objects]
        found = result.findings.objects if result.findings else []
        is_complete = {each.id for each in objects} != {each.id for each in found}
    return LabelledField(
        name=result.image,
        group=f"sample {row['sample_id']}" if row["sample_id"] else "",
        pixels_sha256=row["pixels_sha256"],
        objects=objects,
        is_complete=is_complete,
        settings=result.settings,
        frame=partial(_frame, folder.images / row["image_file"], result),
        id_mask=partial(_id_mask, folder, row["id"]),
        result_id=row["id"],
        is_slide=result.whole_slide,
    )


def _frame(image: Path, result: Result) -> Frame:
    return replace(stored_frame(image, result.page, result.pages), pixel_size=result.given_pixel_size)


def _id_mask(folder: DataFolder, result_id: int) -> Array | None:
    with reading(folder) as db:
        return fields.reviewed_findings(db, result_id).id_mask


def confirmed_examples(db: Database, assay: Assay[Any]) -> StageExamples:
    """A sample is one specimen. Fields in no sample may all be of one, and so count as one."""
    staging, networks = staging_of(assay), feature_networks(assay)
    examples = StageExamples(staging)
    for result_id, sample_id in staged.edited_fields(db, assay.name).items():
        result, picture = fields.load_result(db, result_id), staged.picture_of(db, result_id)
        if result.findings is None:
            continue
        is_checked = replay(result.findings, fields.edits_of(db, result_id))[1].checked
        for found in result.objects:
            is_confirmed = staging.staged_by(found) == PERSON
            stage = found.measures.get(STAGE) if is_confirmed else None
            own = found.label if COUNTS_AS in found.measures and (is_confirmed or is_checked) else None
            if not made_by(networks, result.model_sha256):
                examples.left_out["measured by other networks than those installed now"] += bool(stage or own)
                continue
            if stage:
                examples.add(result.findings, found, str(stage), sample_id, picture)
            if own or stage or (is_checked and found.counted):
                examples.add_class(result.findings, found, own or staging.others, sample_id, picture)
            examples.own |= {own: counts_as(found)} if own else {}
    if any(each.specimen is None for each in examples.usable()):
        examples.remarks.append(f"Fields in no sample count as one {staging.specimen}.")
    return examples
