"""Notes which fields of its sample a newcomer shares its cells with. Pooling then takes only one of them."""

from collections.abc import Mapping

from sqlite_utils import Database

from appliance.live.repeats import Sighting, repeats
from appliance.pipeline import Result
from appliance.store import fields, samples

MOST_COMPARED = 24  # the newest; edits wait meanwhile, and a field is mostly repeated soon
# In a sample of more, a repeat that goes unseen weighs 2% at most, and comparing would take longer than analysing.
MANY_FIELDS, COMPARED_AMONG_MANY = 50, 1
MOST_REMEMBERED = 64

# By a field's id, its revision and when it was taken. Only used under the writer's lock.
_sightings: dict[tuple[object, ...], Sighting | None] = {}


def note_overlaps(
    db: Database, result_ids: list[int], sample_id: int, at_hand: Mapping[int, Result] | None = None
) -> None:
    """`result_ids` are the pages of one file, which need no comparing with each other. `at_hand` saves loading them."""
    others = [each for each in samples.field_ids(db, sample_id) if each not in result_ids]
    most = MOST_COMPARED if len(others) <= MANY_FIELDS else COMPARED_AMONG_MANY
    earlier = {each: _sighting(db, each) for each in others[-most:]}
    for result_id in result_ids[:MOST_COMPARED]:
        new = _sighting(db, result_id, (at_hand or {}).get(result_id))
        for other_id, old in earlier.items():
            if repeats(new, old):
                fields.note_overlap(db, result_id, other_id)


def _sighting(db: Database, result_id: int, at_hand: Result | None = None) -> Sighting | None:
    sql = "select id, revision, taken_at, pixels_sha256 from results join findings on result_id = id where id = ?"
    key = tuple(db.execute(sql, [result_id]).fetchone())
    if key not in _sightings:
        if len(_sightings) >= MOST_REMEMBERED:
            del _sightings[next(iter(_sightings))]
        _sightings[key] = Sighting.of(at_hand or fields.load_result(db, result_id))
    return _sightings[key]
