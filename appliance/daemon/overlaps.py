"""Notes which fields of its sample a newcomer shares its cells with. Pooling then takes only one of them."""

from sqlite_utils import Database

from appliance.live.repeats import repeats
from appliance.store import fields, samples

MOST_COMPARED = 24  # the newest; edits wait meanwhile, and a field is mostly repeated soon


def note_overlaps(db: Database, result_ids: list[int], sample_id: int) -> None:
    """`result_ids` are the pages of one file, which need no comparing with each other."""
    others = [each for each in samples.field_ids(db, sample_id) if each not in result_ids][-MOST_COMPARED:]
    earlier = {each: fields.load_result(db, each) for each in others}
    for result_id in result_ids[:MOST_COMPARED] if earlier else ():
        new = fields.load_result(db, result_id)
        for other_id, old in earlier.items():
            if repeats(new, old):
                fields.note_overlap(db, result_id, other_id)
