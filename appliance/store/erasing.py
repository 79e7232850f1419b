"""Deleting so that nothing is left in the data folder but a record that it was done."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.store.database import Writer
from appliance.store.fields import earlier_states
from appliance.store.images import sync
from appliance.store.slide_copies import erase_image
from appliance.store.sql import column, now, put, rows, value

LARGEST_REBUILT_BYTES = 500_000_000  # rebuilding holds up every write, and needs the room twice over


class Deletion(BaseModel):
    id: int
    made_at: str
    made_by: str
    sample_id: int | None = Field(description="Null where fields were deleted without a sample.")
    fields: int
    images_kept: int = Field(description="Image files that stay, because a result elsewhere is of the same file.")


def delete_fields(db: Database, ids: Sequence[int]) -> int:
    """Gives the number of their image files that other results still need. `erase_images` must follow."""
    ids = [*ids, *(earlier for each in ids for earlier in earlier_states(db, each))]
    chosen = "in (select value from json_each(?))"
    captures = json.dumps(column(db, f"delete from results where id {chosen} returning capture_id", json.dumps(ids)))
    unused = """not exists (select 1 from results where capture_id = captures.id)
        and not exists (select 1 from slide_jobs where capture_id = captures.id)"""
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
    with _unless_full(), writer.transaction() as db:
        erased = [
            writer.folder.images / image_file
            for image_file in column(db, "select image_file from captures where deleted and image_file is not null")
            if not value(db, "select 1 from captures where image_file = ? and not deleted", image_file)
        ]
        for path in erased:
            erase_image(path)
        for parent in {path.parent for path in erased if path.parent.is_dir()}:
            sync(parent)  # or a power cut could bring back a file that no row remembers
        db.execute("update captures set image_file = null where deleted and image_file is not null")


def scrub(writer: Writer) -> None:
    """SQLite zeroes deleted rows, but older copies can stay in the gaps of pages that it once split."""
    size = writer.folder.database.stat().st_size
    if size <= LARGEST_REBUILT_BYTES and shutil.disk_usage(writer.folder.root).free > 3 * size:
        with _unless_full(), writer.alone() as db:
            db.vacuum()
    drop_old_copies(writer)


def drop_old_copies(writer: Writer) -> None:
    """Deleted rows are still in SQLite's log, and in the copy from before an upgrade."""
    writer.folder.before_upgrade.unlink(missing_ok=True)
    with _unless_full(), writer.alone() as db:
        db.execute("pragma wal_checkpoint(truncate)")


@contextmanager
def _unless_full() -> Iterator[None]:
    """Deleting is how room is made, so it does not fail for want of room to tidy up. The next one makes up for it."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
            raise
