"""The reviewed fields on which two methods can fairly be compared."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.store import fields
from appliance.teach.labelled import LabelledField
from appliance.teach.rehearsal.editions import base_of, editions_of
from appliance.teach.rehearsal.judging import FEWEST_OBJECTS

MOST_FIELDS, MOST_SLIDES = 60, 3  # the newest; a slide takes minutes


def choose(
    db: Database, assay: Assay[Any], reviewed: Sequence[LabelledField], old: str | None, new: str
) -> tuple[list[LabelledField], list[str]]:
    """Never one that the new method learnt from. Also gives notes on what favours either."""
    of_new, of_old = _learnt_by(db, assay, reviewed, new), _learnt_by(db, assay, reviewed, old)
    unseen = [each for each in reviewed if each.pixels_sha256 not in of_new]
    by_neither = [each for each in unseen if each.pixels_sha256 not in of_old]
    chosen = (by_neither if known_objects(by_neither) >= FEWEST_OBJECTS else unseen)[-MOST_FIELDS:]
    too_many = [each.result_id for each in chosen if each.is_slide][:-MOST_SLIDES]
    chosen = [each for each in chosen if each.result_id not in too_many]
    notes = []
    if seen := sum(each.pixels_sha256 in of_old for each in chosen):
        notes.append(f"{old} learnt from {some_of(seen, len(chosen))}, which favours it.")
    groups = {each.group for each in reviewed if each.pixels_sha256 in of_new}
    if alike := sum(each.group in groups for each in chosen):
        notes.append(
            f"{new} learnt from other fields that may be of the same specimen as {some_of(alike, len(chosen))}, "
            "which favours it. Fields of a new sample are a harder test."
        )
    if chosen and _has_unknown_past(assay, new):
        notes.append(f"{new} does not say what it learnt from. If it was trained on these fields, that favours it.")
    return chosen, notes


def some_of(count: int, total: int) -> str:
    return f"{count} of these {total} fields" if count < total else "these fields" if total > 1 else "this field"


def known_objects(labelled: Sequence[LabelledField]) -> int:
    return sum(each.counted and bool(field.is_complete or each.label) for field in labelled for each in field.objects)


def _has_unknown_past(assay: Assay[Any], method: str) -> bool:
    editions = editions_of(assay)
    card = None if base_of(method) in editions.shipped else editions.model(method).card
    return bool(card and card.finder in ("imported", "retrained") and not card.learnt_from)


def _learnt_by(db: Database, assay: Assay[Any], reviewed: Sequence[LabelledField], method: str | None) -> set[str]:
    editions = editions_of(assay)
    if method is None or base_of(method) in editions.shipped or editions.hindrance(method):
        return set()
    card = editions.model(method).card
    if card.learnt_from or not card.checks:
        return set(card.learnt_from)
    # Its card names no fields, so it may have learnt from any that had been corrected by then.
    taught_at = datetime.fromisoformat(card.taught_at)
    return {
        field.pixels_sha256
        for field in reviewed
        for event in fields.history(db, field.result_id or 0)
        if event["action"] == "edited" and datetime.fromisoformat(event["made_at"]) <= taught_at
    }
