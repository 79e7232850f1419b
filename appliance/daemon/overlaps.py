"""Notes which fields of its sample a newcomer shares its cells with. Pooling then takes only one of them."""

from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from appliance.live.repeats import Sighting, repeated
from appliance.pipeline import Result
from appliance.store import fields, samples
from appliance.store.sql import as_json

MOST_COMPARED = 32  # the newest; edits wait meanwhile, and a field is mostly repeated soon
MANY_FIELDS = 50  # in a sample of more, a thin overlap that goes unseen weighs far under 2%
MOST_REMEMBERED = 256

# By a field's id, its revision and when it was taken. Only used under the writer's lock.
_sightings: dict[tuple[object, ...], Sighting | None] = {}


def note_overlaps(db: Database, result_ids: list[int], sample_id: int, at_hand: Mapping[int, Result] = {}) -> None:
    """`result_ids` are the pages of one file, which need no comparing with each other. `at_hand` saves loading them."""
    others = [each for each in samples.field_ids(db, sample_id) if each not in result_ids]
    earlier = _sightings_of(db, others[-MOST_COMPARED:], at_hand)
    for result_id, new in _sightings_of(db, result_ids[:MOST_COMPARED], at_hand).items():
        for other_id in repeated(new, earlier, plainly=len(others) > MANY_FIELDS):
            fields.note_overlap(db, result_id, other_id)


def _sightings_of(db: Database, result_ids: Sequence[int], at_hand: Mapping[int, Result]) -> dict[int, Sighting]:
    """Of those that were analysed."""
    sql = """select id, revision, taken_at, pixels_sha256 from results join findings on result_id = id
        where id in (select value from json_each(?))"""
    found = {}
    for key in db.execute(sql, [as_json(result_ids)]).fetchall():
        if key not in _sightings:
            if len(_sightings) >= MOST_REMEMBERED:
                del _sightings[next(iter(_sightings))]
            _sightings[key] = Sighting.of(at_hand.get(key[0]) or fields.load_result(db, key[0]))
        if sighting := _sightings[key]:
            found[key[0]] = sighting
    return found
