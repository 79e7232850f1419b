"""Deleting so that nothing is left in the data folder but a record that it was done."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.store.database import Writer
from appliance.store.fields import earlier_states
from appliance.store.slide_copies import erase_companions
from appliance.store.sql import column, now, put, rows, value

LARGEST_REBUILT_BYTES = 500_000_000  # rebuilding holds up every write, and needs the room twice over


class Deletion(BaseModel):
    id: int
    made_at: str
    made_by: str
    sample_id: int | None = Field(description="Null where a single field was deleted.")
    fields: int
    images_kept: int = Field(description="Image files that stay, because a result elsewhere is of the same file.")


def delete_fields(db: Database, ids: Sequence[int]) -> int:
    """Gives the number of their image files that other results still need. `erase_images` must follow."""
    ids = [*ids, *(earlier for each in ids for earlier in earlier_states(db, each))]
    chosen = "in (select value from json_each(?))"
    captures = json.dumps(column(db, f"delete from results where id {chosen} returning capture_id", json.dumps(ids)))
    unused = "not exists (select 1 from results where capture_id = captures.id)"
    db.execute(f"update captures set deleted = 1 where id {chosen} and {unused}", [captures])
    kept = f"""select count(distinct image_file) from captures where not deleted
        and image_file in (select image_file from captures where id {chosen})"""
    return int(value(db, kept, captures))


def delete_sample(db: Database, sample_id: int) -> int:
    """As `delete_fields`, with the sample itself."""
    kept = delete_fields(db, column(db, "select id from results where sample_id = ?", sample_id))
    db.execute("delete from samples where id = ?", [sample_id])
    return kept


def record(db: Database, made_by: str, sample_id: int | None, fields: int, images_kept: int) -> Deletion:
    put(db, "deletions", made_at=now(), made_by=made_by, sample_id=sample_id, fields=fields, images_kept=images_kept)
    return deletions(db, 1)[0]


def deletions(db: Database, limit: int) -> list[Deletion]:
    return [Deletion(**row) for row in rows(db, "select * from deletions order by id desc limit ?", limit)]


def erase_images(writer: Writer) -> None:
    """Removes the files of deleted captures. Also run at each start, to finish what a power cut broke off."""
    with writer.transaction() as db:
        for image_file in column(db, "select image_file from captures where deleted and image_file is not null"):
            if not value(db, "select 1 from captures where image_file = ? and not deleted", image_file):
                (writer.folder.images / image_file).unlink(missing_ok=True)
                erase_companions(writer.folder.images / image_file)
        db.execute("update captures set image_file = null where deleted and image_file is not null")


def scrub(writer: Writer) -> None:
    """SQLite zeroes deleted rows, but older copies stay in its log, and can in the gaps of pages that it once split."""
    with writer.alone() as db:
        if writer.folder.database.stat().st_size <= LARGEST_REBUILT_BYTES:
            db.vacuum()
        db.execute("pragma wal_checkpoint(truncate)")
