"""Notes which fields of its sample a newcomer shares its cells with. Pooling then takes only one of them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
from sqlite_utils import Database

from appliance.live.repeats import Sighting, repeated, repeats
from appliance.pipeline import Result
from appliance.store import fields, samples
from appliance.store.sql import as_json

MOST_COMPARED = 32  # the newest; edits wait meanwhile, and a field is mostly repeated soon
MANY_FIELDS = 50  # in a sample of more, a thin overlap that goes unseen weighs far under 2%
COMPARED_OF_MANY = 28  # which leaves time to look for a copy among the rest
MOST_REMEMBERED, MOST_LAYOUTS = 256, 4000
GRID, MOST_TRIED = 40, 2
ALIKE = 0.6  # of the way from what two layouts share by chance to all

# By a field's id, its revision and when it was taken. Only used under the writer's lock.
_sightings: dict[tuple[object, ...], Sighting | None] = {}
_layouts: dict[int, int] = {}  # by id; they only choose which fields to compare

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def note_overlaps(db: Database, result_ids: list[int], sample_id: int, at_hand: Mapping[int, Result] = {}) -> None:
    """`result_ids` are the pages of one file, which need no comparing with each other. `at_hand` saves loading them."""
    others = [each for each in samples.field_ids(db, sample_id) if each not in result_ids]
    is_large = len(others) > MANY_FIELDS
    newest = COMPARED_OF_MANY if is_large else MOST_COMPARED
    earlier, older = _sightings_of(db, others[-newest:], at_hand), others[:-newest]
    for result_id, new in _sightings_of(db, result_ids[:MOST_COMPARED], at_hand).items():
        for other_id in repeated(new, earlier, plainly=is_large):
            fields.note_overlap(db, result_id, other_id)
        if original_id := _original_among(db, older, new):
            fields.note_overlap(db, result_id, original_id)


def _original_among(db: Database, result_ids: list[int], new: Sighting) -> int | None:
    """The field that it is a copy of, however far back. Each is loaded once, and then costs a comparison of bits."""
    if unknown := [each for each in result_ids if each not in _layouts]:
        loaded = _sightings_of(db, unknown, {})
        for each in unknown:
            _remember(_layouts, each, _layout(loaded[each]) if each in loaded else 0, MOST_LAYOUTS)
    layout = _layout(new)
    filled = layout.bit_count()
    needed = filled * (ALIKE + (1 - ALIKE) * filled / GRID**2)
    alike = [each for each in result_ids if (layout & _layouts.get(each, 0)).bit_count() > needed]
    apart = {each: (layout ^ _layouts[each]).bit_count() for each in alike}
    # The oldest first: of several copies, that one is pooled.
    limit = min(apart.values(), default=0) + filled / 4
    likeliest = [each for each in alike if apart[each] <= limit][:MOST_TRIED]
    return next((key for key, old in _sightings_of(db, likeliest, {}).items() if repeats(new, old)), None)


def _layout(sighting: Sighting) -> int:
    """A bit for each square of a grid over the picture that holds an object."""
    squares = (sighting.landmarks.centres / sighting.landmarks.size * GRID).astype(int).clip(0, GRID - 1)
    return int.from_bytes(np.packbits(np.bincount(squares @ (1, GRID), minlength=GRID**2) > 0).tobytes())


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
            _remember(_layouts, key[0], _layout(sighting) if sighting else 0, MOST_LAYOUTS)
        if sighting := _sightings[key]:
            found[key[0]] = sighting
    return found
