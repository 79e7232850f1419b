"""Removes old samples and fields that nobody has worked on."""

import json
from collections.abc import Iterator, Sequence

from sqlite_utils import Database

from appliance.store import ages, erasing, fields, samples
from appliance.store.ages import Mark
from appliance.store.database import Writer, reading
from appliance.store.erasing import Deletion
from appliance.store.sql import column, now, value

REMOVED_BY = "Retention"
_FIELDS_AT_ONCE = 100

_FIELD_IS_KEPT = f"""(results.id > ?1 or edited
    or exists (select 1 from field_events where result_id = results.id
        and (action in ('edited', 'moved') or made_by != '{fields.PROGRAM}'))
    or exists (select 1 from outputs where result_id = results.id)
    or exists (select 1 from slide_jobs where replaces = results.id))"""
# Any event but its creation is a person's work, a signature that was taken back too. A well serves its whole slide.
_OLD_SAMPLES = f"""select id from samples where id <= ?2 and signed_at is null and ifnull(collects_until, '') < ?3
    and not exists (select 1 from sample_events where sample_id = samples.id and action != 'created')
    and not exists (select 1 from wells where sample_id = samples.id)
    and not exists (select 1 from slide_jobs where sample_id = samples.id)
    and id not in (select each.value from lab_references, json_each(sample_ids) as each)
    and not exists (select 1 from results where sample_id = samples.id and {_FIELD_IS_KEPT})"""
_OLD_FIELDS = f"select id from results where sample_id is null and not {_FIELD_IS_KEPT}"


def remove_old(writer: Writer, keep_days: int) -> Iterator[Deletion]:
    """In short transactions, each of which looks again: a person may have begun on one since the search."""
    with reading(writer.folder) as db:
        mark = ages.older_than(db, keep_days)
        sample_ids = column(db, _OLD_SAMPLES, mark.result_id, mark.sample_id, now())
        field_ids = column(db, _OLD_FIELDS, mark.result_id)
    for sample_id in sample_ids:
        with writer.transaction() as db:
            deletion = _remove_sample(db, sample_id, mark)
        yield from _erased(writer, deletion)
    for start in range(0, len(field_ids), _FIELDS_AT_ONCE):
        with writer.transaction() as db:
            deletion = _remove_fields(db, field_ids[start : start + _FIELDS_AT_ONCE], mark)
        yield from _erased(writer, deletion)


def _remove_sample(db: Database, sample_id: int, mark: Mark) -> Deletion | None:
    if not column(db, f"{_OLD_SAMPLES} and id = ?4", mark.result_id, mark.sample_id, now(), sample_id):
        return None
    ids = samples.field_ids(db, sample_id)
    if any(_has_kept_state(db, each, sample_id, mark) for each in ids):
        return None
    return erasing.record(db, REMOVED_BY, sample_id, len(ids), erasing.delete_sample(db, sample_id))


def _remove_fields(db: Database, ids: Sequence[int], mark: Mark) -> Deletion | None:
    ids = column(db, f"{_OLD_FIELDS} and id in (select value from json_each(?2))", mark.result_id, json.dumps(ids))
    ids = [each for each in ids if not _has_kept_state(db, each, None, mark)]
    return erasing.record(db, REMOVED_BY, None, len(ids), erasing.delete_fields(db, ids)) if ids else None


def _has_kept_state(db: Database, result_id: int, sample_id: int | None, mark: Mark) -> bool:
    """A field's earlier states would go with it, and one of them may be corrected or lie in another sample."""
    sql = f"""select 1 from results where id in (select value from json_each(?2))
        and ({_FIELD_IS_KEPT} or (sample_id is not null and sample_id is not ?3))"""
    return bool(value(db, sql, mark.result_id, json.dumps(fields.earlier_states(db, result_id)), sample_id))


def _erased(writer: Writer, deletion: Deletion | None) -> Iterator[Deletion]:
    if deletion:
        erasing.erase_images(writer)
        yield deletion
