"""A data set's files, one field in memory at a time."""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from appliance import __version__
from appliance.assays.declaration import Assay
from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import counts_as
from appliance.assays.teaching import PERSON, STAGE
from appliance.errors import NotFoundError, RefusalError
from appliance.exports.columns import plain_columns
from appliance.exports.csv_file import CsvTable
from appliance.exports.dataset.choosing import Chosen
from appliance.exports.dataset.pictures import numbered_in_order, picture_file, png
from appliance.exports.dataset.split import splits_of
from appliance.exports.field_files import trusted_pixel_size
from appliance.exports.masks import id_mask
from appliance.exports.names import safe_name
from appliance.exports.printing import TEMPLATES
from appliance.exports.reviews import Model, Reviewed
from appliance.exports.selection import Selection
from appliance.imaging.frame import Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.pipeline.result import Json
from appliance.store.fields import reviewed_findings
from appliance.store.reviewed import ReviewedField, reviewed_field
from appliance.store.sql import now

_INDEX = ("image", "split", "group", "count", "um_per_px", "review", "reviewed_by", "reviewed_at", "model", "simulated")
_OBJECTS = ("image", "x", "y", "width", "height", "label", "counts_as", "counted", "origin")


def write_zip(file: IO[bytes], selection: Selection, chosen: Chosen) -> None:
    with ZipFile(file, "w") as archive:  # the pictures are compressed already
        for name, content in _files(selection, chosen):
            archive.writestr(name, content)


def _files(selection: Selection, chosen: Chosen) -> Iterator[tuple[str, bytes]]:
    assay, splits = chosen.assay, splits_of(Counter(group for _, group in chosen.fields))
    # A set has masks for all its images or for none.
    outlined = any(reviewed_findings(selection.db, each.listing["id"]).id_mask is not None for each, _ in chosen.fields)
    index, objects = [], []
    for reviewed, group in chosen.fields:
        field = reviewed_field(selection.db, selection.folder, reviewed.listing["id"])
        stem, findings = f"{field.listing['id']}-{safe_name(PurePath(field.result.image).stem)}", field.outlined()
        suffix, content = picture_file(_frame(field))
        yield f"images/{stem}{suffix}", content
        if outlined:
            yield f"masks/{stem}.png", png(numbered_in_order(findings, id_mask(findings)))
        if outlined and assay.parts:
            parts = findings.parts_mask
            yield f"parts/{stem}.png", png(np.zeros(findings.mask_shape, np.uint8) if parts is None else parts)
        name = {"image": stem + suffix}
        index.append(name | {"split": splits[group], "group": group} | _about(field, reviewed, selection.simulated))
        origins = {each.object_id: "labelled" if each.was else "added" for each in reviewed.review.corrections}
        objects += [name | _row(each, assay) | {"origin": origins.get(each.id, "found")} for each in findings.objects]
    yield "index.csv", _csv(_INDEX, index)
    yield "objects.csv", _csv((*_OBJECTS, STAGE) if assay.staging else _OBJECTS, objects)
    yield "README.md", _readme(chosen, index, objects, outlined=outlined, simulated=selection.simulated).encode()


def _frame(field: ReviewedField) -> Frame:
    assert field.image is not None
    try:
        return stored_frame(field.image, field.result.page, field.result.pages)
    except RefusalError as refusal:
        raise NotFoundError(f"field {field.listing['id']} has no picture: {refusal}") from None


def _about(field: ReviewedField, reviewed: Reviewed, simulated: bool) -> Json:
    size = trusted_pixel_size(field.result)
    return {
        "count": len(field.result.objects),
        "um_per_px": size and size.um_per_px,
        "review": reviewed.extent,
        "reviewed_by": "; ".join(reviewed.by),
        "reviewed_at": reviewed.at,
        "model": str(Model.of(field.listing)),
        "simulated": simulated,
    }


def _row(found: FoundObject, assay: Assay[Any]) -> Json:
    row: Json = {key: getattr(found, key) for key in ("x", "y", "width", "height", "label", "counted")}
    row["counts_as"] = counts_as(found)
    if (staging := assay.staging) is None:
        return row
    if staging.staged_by(found) != PERSON:  # or a classifier would be taught, and scored on, its own answers
        return row | dict.fromkeys(("label", "counts_as"), staging.unstaged)
    return row | {STAGE: found.measures.get(STAGE)}


def _csv(columns: tuple[str, ...], rows: list[Json]) -> bytes:
    text = io.StringIO(newline="")
    table = CsvTable(text, plain_columns(*columns))
    for row in rows:
        table.write(row)
    return text.getvalue().encode()


def _readme(chosen: Chosen, index: list[Json], objects: list[Json], *, outlined: bool, simulated: bool) -> str:
    assay, reviews = chosen.assay, [each for each, _ in chosen.fields]
    usual = assay.parse_settings({}).model_dump(mode="json", include=set(assay.method_settings))
    unusual = (
        " ".join(f"--set {key}={used}" for key in usual if (used := settings.get(key, usual[key])) != usual[key])
        for settings in (each.listing["settings"] for each in reviews)
    )
    return TEMPLATES.get_template("dataset.md").render(
        assay=assay,
        simulated=simulated,
        outlined=outlined,
        index=index,
        labels=Counter(row["label"] for row in objects),
        origins=Counter(row["origin"] for row in objects),
        removed=sum(each.now is None for one in reviews for each in one.review.corrections),
        reviewers=Counter(" ".join(name.split()) for each in reviews for name in each.by),
        versions=sorted({each.listing["version"] for each in reviews}),
        settings=Counter(unusual),
        left_out=chosen.left_out,
        version=__version__,
        made_at=now(),
    )
