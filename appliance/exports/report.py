"""A sample, or a field in none, to be printed: a single HTML file that needs nothing else."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from appliance import __version__
from appliance.assays.declaration import Assay
from appliance.assays.findings import FoundObject, Summary
from appliance.assays.presentation import Gallery, PooledField
from appliance.errors import NotFoundError, UsageError
from appliance.exports import wording
from appliance.exports.close_up import close_up
from appliance.exports.field_files import stored_overlay
from appliance.exports.gallery import Exhibit, exhibits
from appliance.exports.overlay import GUIDE_COLOURS, unit_outline
from appliance.exports.printing import TEMPLATES
from appliance.exports.selection import Selection
from appliance.exports.shown import as_shown
from appliance.exports.stored_picture import stored_picture
from appliance.exports.study import study_of
from appliance.imaging.frame import Frame
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline import report_again
from appliance.pipeline.causes import carried_up
from appliance.pipeline.pooling import Pool, pool_fields
from appliance.pipeline.result import Json
from appliance.pipeline.review import Correction, replay
from appliance.store import fields, samples
from appliance.store.own_classes import with_kept_classes
from appliance.store.pooled import fields_with_objects
from appliance.store.reviewed import field_sizes, reviewed_field
from appliance.store.sample_well import sample_well
from appliance.store.sql import now

# As much as fits on the page beside the longest names, notes and warnings.
MOST_PICTURES, MOST_ROWS = 6, 8
PICTURE_SIDE_PX, MAP_SIDE_PX = 1000, 1600
BARS = 30
CLOSE_UPS_IN_A_ROW, CLOSE_UP_ROWS = 8, 4  # shared among the galleries, though each gets one
CLOSE_UP_SIDE_PX = 200


@dataclass(frozen=True)
class _Field:
    """`machine` is its summary with no edit, under the present settings, so that the two can be compared."""

    listing: Json
    machine: Summary
    edits: Counter[str]


@dataclass(frozen=True)
class _CloseUp:
    found: FoundObject
    source: str
    caption: list[str]


def report_html(selection: Selection) -> str:
    db = selection.db
    if selection.sample_ids:
        sample = samples.get(db, *selection.sample_ids)
        members, events = samples.members(db, sample.id), samples.history(db, sample.id)
    else:
        members, events = [samples.member(db, *selection.field_ids)], []
        sample = _as_sample(fields.listing(db, *selection.field_ids))
    assay = with_kept_classes(sample.assay, selection.folder)
    every = [_field(selection, listing, assay) for listing in selection.listings()]
    pooled = [each.listing for each in every if not each.listing["not_pooled"]]
    machines = {each.listing["id"]: each.machine for each in every}
    unedited = [replace(each, left_out=False, pooled_anyway=False, summary=machines[each.id]) for each in members]
    gate = assay.size_gate
    sizes = [size for each in pooled for size in field_sizes(db, each["id"], gate)] if gate else []
    declares_more = assay.galleries or assay.distributions or assay.study
    studied = fields_with_objects(db, [each["id"] for each in pooled] if declares_more else [])
    noteworthy_first = sorted(every, key=lambda each: not (each.edits or each.listing["not_pooled"]))
    return TEMPLATES.get_template("report.html").render(
        sample=sample,
        is_one_field=not selection.sample_ids,
        assay=assay,
        simulated=selection.simulated,
        field_count=len(every),
        rows=sorted(noteworthy_first[:MOST_ROWS], key=lambda each: each.listing["id"]),
        pictures=[(each, _picture(selection, each["id"])) for each in pooled[:MOST_PICTURES]],
        sectioned=[each for each in pooled if len(each.get("sections", ())) > 1],
        edits=sum((each.edits for each in every), Counter()),
        machine=pool_fields(unedited, assay, assay.parse_settings(sample.settings)).summary,
        field_warnings=carried_up([each.listing["warnings"] for each in every])
        if selection.sample_ids and assay.sampling  # without a chamber, the pool has its fields' warnings
        else [],
        histogram=_histogram(sizes),
        well=sample_well(db, sample, assay) if selection.sample_ids else None,
        study=study_of(db, sample, assay, list(studied.values())),
        galleries=[_gallery(selection, studied, each, len(assay.galleries)) for each in assay.galleries],
        pixel_sizes=sorted({(each["um_per_px"], each["um_per_px_source"]) for each in pooled if each["um_per_px"]}),
        methods=sorted({each["method"] for each in pooled}),
        models=sorted({model for each in pooled for model in each["model_sha256"].items()}),
        versions=sorted({each["version"] for each in pooled}),
        events=events,
        version=__version__,
        made_at=now(),
        unit_outline=unit_outline,
        guide_colours=GUIDE_COLOURS,
    )


def _as_sample(field: Json) -> samples.Sample:
    """What the report needs of a sample, for a field that is in none."""
    if field["status"] != "ok" or field["left_out"]:
        raise UsageError(f"field {field['id']} has no result to report: {field['error'] or 'it is left out'}")
    return samples.Sample.model_validate(
        {key: field[key] for key in ("id", "assay", "method", "settings", "side", "revision")}
        | dict.fromkeys(("culture", "operator", "notes"), "")
        | dict.fromkeys(("protocol", "objective", "signed_at", "signed_by"))
        | dict.fromkeys(("created_at", "counted_at"), field["taken_at"])
        | {"name": field["image"], "collecting": False, "details_revision": 0}
        | {"pool": Pool(field["summary"], field["warnings"], pooled=1)}
    )


def _field(selection: Selection, listing: Json, assay: Assay[Any]) -> _Field:
    result = fields.load_result(selection.db, listing["id"], objects=False)
    if result.findings is None:
        return _Field(listing, {}, Counter())
    review = replay(result.findings, fields.edits_of(selection.db, listing["id"]))[1]
    edits = Counter(map(_kind_of, review.corrections))
    edits += Counter({"area moved": int(review.region is not None), "left out": int(review.left_out)})
    edits += Counter({"pooled anyway": int(review.pooled_anyway)})
    machine = report_again(result, assay, assay.parse_settings(result.settings)) if listing["edited"] else result
    return _Field(listing, machine.summary, edits)


def _kind_of(correction: Correction) -> str:
    if correction.was == correction.now:
        return "confirmed"
    return "added" if correction.was is None else "removed" if correction.now is None else "relabelled"


def _picture(selection: Selection, field_id: int) -> str:
    field = reviewed_field(selection.db, selection.folder, field_id)
    return _inline(stored_overlay(field, MAP_SIDE_PX if field.result.whole_slide else PICTURE_SIDE_PX))


def _gallery(selection: Selection, studied: Mapping[int, PooledField], gallery: Gallery, galleries: int) -> Json:
    """Only the counted, so that its total is the result's."""
    ranked = [each for each in exhibits(studied, gallery) if each.object.counted]
    most = CLOSE_UPS_IN_A_ROW * max(1, CLOSE_UP_ROWS // galleries)
    shown, close_ups = list(enumerate(ranked[:most])), {}
    for field_id in {each.result_id for _, each in shown}:  # one picture in memory at a time
        frame = _frame(selection, field_id)
        for place, each in shown:
            if each.result_id == field_id:
                close_ups[place] = _close_up(frame, each, gallery)
    return {"title": gallery.title, "total": len(ranked), "close_ups": [close_ups[place] for place, _ in shown]}


def _frame(selection: Selection, field_id: int) -> Frame | WholeSlide:
    image_file = fields.place_of(selection.db, field_id).image_file
    if image_file is None:
        raise NotFoundError(f"field {field_id} has no picture")
    picture = stored_picture(selection.folder.images / image_file, fields.listing(selection.db, field_id))
    if isinstance(picture, WholeSlide):
        return picture
    return as_shown(picture, fields.load_result(selection.db, field_id, objects=False).findings)


def _close_up(frame: Frame | WholeSlide, exhibit: Exhibit, gallery: Gallery) -> _CloseUp:
    found = exhibit.object
    pixels = close_up(frame, found, turn_by=gallery.turn_by, side_px=CLOSE_UP_SIDE_PX, span_px=exhibit.span)
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()
    known = [key for key in gallery.caption if found.measures.get(key) not in (None, "")]
    return _CloseUp(found, _inline(jpeg), [wording.measure(key, found.measures[key]) for key in known])


def _inline(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def _histogram(sizes: list[float]) -> Json | None:
    """From 0 to a size beyond the largest that divides into round bars."""
    if not sizes or max(sizes) <= 0:
        return None
    power = 10 ** np.floor(np.log10(max(sizes)))
    end = next(step * power for step in (1.5, 3, 6, 15) if step * power > max(sizes))
    return {"counts": np.histogram(sizes, BARS, (0, end))[0].tolist(), "end": float(end)}
