"""Notes which fields of its sample a newcomer shares its cells with. Pooling then takes only one of them."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypeVar

from sqlite_utils import Database

from appliance.daemon.copies import is_copy, layout_of, likeliest
from appliance.live.repeats import Sighting, repeated
from appliance.pipeline import Result
from appliance.store import fields, samples
from appliance.store.sql import as_json

MOST_COMPARED = 32  # the newest; edits wait meanwhile, and a field is mostly repeated soon
MANY_FIELDS = 50  # in a sample of more, a thin overlap that goes unseen weighs far under 2%
COMPARED_OF_MANY = 28  # which leaves time to look for a copy among the rest
MOST_REMEMBERED, MOST_LAYOUTS = 256, 4000

# By a field's id, its revision and when it was taken. Only used under the writer's lock.
_sightings: dict[tuple[object, ...], Sighting | None] = {}
_layouts: dict[int, int] = {}  # by id; they only choose which fields to compare

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def note_overlaps(db: Database, result_ids: list[int], sample_id: int, at_hand: Mapping[int, Result] = {}) -> None:
    """`result_ids` are the pages of one file, which need no comparing with each other. `at_hand` saves loading them."""
    others = [each for each in samples.field_ids(db, sample_id) if each not in result_ids]
    is_large = len(others) > MANY_FIELDS
    earlier = _sightings_of(db, others[-(COMPARED_OF_MANY if is_large else MOST_COMPARED) :], at_hand)
    layouts = _layouts_of(db, others)
    for result_id, new in _sightings_of(db, result_ids[:MOST_COMPARED], at_hand).items():
        found = list(repeated(new, earlier, plainly=is_large))
        alike = _sightings_of(db, likeliest(layout_of(new), layouts), at_hand)
        originals = (key for key, old in alike.items() if key in found or is_copy(new, old))
        for other_id in {*found, *islice(originals, 1)}:
            fields.note_overlap(db, result_id, other_id)


def _layouts_of(db: Database, result_ids: list[int]) -> dict[int, int]:
    """Each field is loaded once, and then costs only a comparison of bits."""
    if unknown := [each for each in result_ids if each not in _layouts]:
        loaded = _sightings_of(db, unknown, {})
        for each in unknown:
            _remember(_layouts, each, layout_of(loaded.get(each)), MOST_LAYOUTS)
    return {each: _layouts.get(each, 0) for each in result_ids}


def _remember(memory: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> None:
    if key not in memory and len(memory) >= most:
        del memory[next(iter(memory))]
    memory[key] = value


def _sightings_of(db: Database, result_ids: Sequence[int], at_hand: Mapping[int, Result]) -> dict[int, Sighting]:
    """Of those that were analysed."""
    sql = """select id, revision, taken_at, pixels_sha256 from results join findings on result_id = id
        where id in (select value from json_each(?))"""
    found = {}
    for key in db.execute(sql, [as_json(result_ids)]).fetchall():
        if key not in _sightings:
            sighting = Sighting.of(at_hand.get(key[0]) or fields.load_result(db, key[0]))
            _remember(_sightings, key, sighting, MOST_REMEMBERED)
            _remember(_layouts, key[0], layout_of(sighting), MOST_LAYOUTS)
        if sighting := _sightings[key]:
            found[key[0]] = sighting
    return found
