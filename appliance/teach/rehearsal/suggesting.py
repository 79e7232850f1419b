"""The unreviewed fields that teaching would gain most from: doubtful ones, and ones unlike those reviewed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import BaseModel
from pydantic_core import from_json
from sqlite_utils import Database

from appliance.imaging.frame import Array
from appliance.store.sql import Row, as_json, column, rows

LOOKED_AT = 200  # the newest, so that the size of the store does not matter
SUGGESTED = 8
DOUBTFUL_SCORE = 0.6
UNLIKE = 1.0  # a distance between two fields' looks
# What makes a distance of 1: in each colour's mean, and in the logarithms of contrast, count and the objects' size.
_STEPS = np.array([40, 40, 40, 0.7, 1.5, 0.5])

_OPEN = """select id from results indexed by results_by_assay where assay = ? and status = 'ok'
    and not (edited or left_out or replaced)
    and not exists (select 1 from samples where samples.id = sample_id and signed_at is not null)
    order by id desc limit ?"""
_DESCRIBED = f"""select results.id, needs_review, pixels_sha256, thumbnail, listing ->> 'image' as image,
    (select json_array(count(*), total(value ->> 'score' < {DOUBTFUL_SCORE}), ifnull(avg(value ->> 'width'), 0))
        from json_each(objects) where value ->> 'counted') as objects
    from results join findings on findings.result_id = results.id join reports on reports.result_id = results.id
    where results.id in (select value from json_each(?)) and thumbnail is not null"""


class Suggestion(BaseModel):
    result_id: int
    image: str
    reason: str


@dataclass(frozen=True)
class _Field:
    """`doubt` is from 0 to 1."""

    result_id: int
    image: str
    picture: str
    doubt: float
    why: str | None
    looks: Array


class Suggester:
    """Remembers the fields that it last looked at, as an open page asks again after every new result."""

    def __init__(self) -> None:
        self._known: dict[int, _Field] = {}

    def suggest(self, db: Database, assay: str, reviewed_ids: Sequence[int]) -> list[Suggestion]:
        open_ids, reviewed_ids = column(db, _OPEN, assay, LOOKED_AT), reviewed_ids[-LOOKED_AT:]
        known = self._known
        known = {each: known[each] for each in (*open_ids, *reviewed_ids) if each in known}
        lacking = [each for each in (*open_ids, *reviewed_ids) if each not in known]
        self._known = known = known | {row["id"]: _field(row) for row in rows(db, _DESCRIBED, as_json(lacking))}
        return _chosen(*([known[each] for each in ids if each in known] for ids in (open_ids, reviewed_ids)))


def _chosen(unreviewed: Sequence[_Field], reviewed: Sequence[_Field]) -> list[Suggestion]:
    """One after another, each the most doubtful and the furthest from those reviewed or chosen before it."""
    pictures = {each.picture for each in reviewed}
    left = list({each.picture: each for each in unreviewed if each.picture not in pictures}.values())
    if not left:
        return []
    looks, doubts = np.array([each.looks for each in left]), np.array([each.doubt for each in left])
    nearest = np.full(len(left), 2 * UNLIKE)
    for each in reviewed:
        nearest = np.minimum(nearest, np.linalg.norm(looks - each.looks, axis=1))
    is_unlike, suggestions = (nearest >= UNLIKE) & bool(reviewed), []
    for _ in range(min(SUGGESTED, len(left))):
        place = int(np.argmax(2 * doubts + nearest / UNLIKE))
        field = left[place]
        reasons = [field.why, "It looks unlike the reviewed fields." if is_unlike[place] else None]
        reason = " ".join(filter(None, reasons)) or "It adds variety."
        suggestions.append(Suggestion(result_id=field.result_id, image=field.image, reason=reason))
        nearest, doubts[place] = np.minimum(nearest, np.linalg.norm(looks - field.looks, axis=1)), -np.inf
    return suggestions


def _field(row: Row) -> _Field:
    count, doubtful, size = from_json(row["objects"])
    pixels = cv2.imdecode(np.frombuffer(row["thumbnail"], np.uint8), cv2.IMREAD_COLOR)
    assert pixels is not None
    looks = np.append(pixels.mean(axis=(0, 1)), np.log1p([pixels.std(axis=(0, 1)).mean(), count, size])) / _STEPS
    doubts = [
        (doubtful / (count + 2), f"The method is unsure of {doubtful:.0f} of its {count} objects."),
        (0.5 * row["needs_review"], "It is marked as needing review."),
        (0.3 * (not count), "Nothing was counted in it."),
    ]
    doubt, why = max(doubts)
    return _Field(row["id"], row["image"], row["pixels_sha256"], doubt, why if doubt else None, looks)
