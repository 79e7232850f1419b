"""The fields that teaching may learn from."""

from sqlite_utils import Database

from appliance.store import samples
from appliance.store.sql import Row, rows, value

# A condition on `results`. Only fields with edits have their bulky report read.
IS_REVIEWED = """(results.id in (select result_id from field_events where action = 'edited')
    and not results.left_out and not results.replaced and exists (select 1 from reports where result_id = results.id
    and (review ->> 'checked' or json_array_length(review, '$.corrections'))))"""
_REVIEWED = f"""select results.id, sample_id, pixels_sha256, image_file, coalesce(review ->> 'checked', 0) as checked
    from results join captures on captures.id = capture_id join findings on findings.result_id = results.id
    join reports on reports.result_id = results.id
    where assay = ? and {IS_REVIEWED} and pixels_sha256 is not null and image_file is not null order by results.id"""


def checked_or_corrected(db: Database, assay: str) -> list[Row]:
    """Oldest first, and of copies of one picture only the newest. Left-out fields are not here."""
    return sorted({row["pixels_sha256"]: row for row in rows(db, _REVIEWED, assay)}.values(), key=lambda row: row["id"])


def picture_of(db: Database, result_id: int) -> str:
    """The hash of its pixels, or of a whole slide's file."""
    return value(db, "select pixels_sha256 from findings where result_id = ?", result_id) or ""


def edited_fields(db: Database, assay: str) -> dict[int, int | None]:
    """Each one's sample, by its id, oldest first. Those that are left out or not pooled are not among them."""
    sql = "select id, sample_id from results where assay = ? and edited and not left_out and not replaced order by id"
    found: dict[int, int | None] = dict(db.execute(sql, [assay]).fetchall())
    held = samples.listed(db, [each for each in set(found.values()) if each is not None])
    apart = {result_id for sample in held for result_id in sample.pool.not_pooled}
    return {result_id: sample_id for result_id, sample_id in found.items() if result_id not in apart}
