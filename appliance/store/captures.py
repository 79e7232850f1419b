"""The files that arrived, and which watched files have been taken."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from appliance.sources.arrival import Arrival, Stamp, WatchedFile, path_key
from appliance.store.images import image_file_for, write_durably
from appliance.store.sql import column, put, rows


@dataclass(frozen=True)
class Capture:
    """`sha256` is None where the file's bytes could not be had; `image_file` then too, and after deletion."""

    id: int
    sha256: str | None
    image_file: str | None


def sha256_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def add_capture(db: Database, images: Path, arrival: Arrival, content: bytes | None) -> int:
    """The image reaches the disk before the row that names it."""
    sha256 = sha256_of(content)
    image_file = image_file_for(sha256, arrival.name) if sha256 and content else None
    if image_file and content:
        write_durably(images, image_file, content)
    return note_capture(db, arrival, sha256, image_file)


def note_capture(db: Database, arrival: Arrival, sha256: str | None, image_file: str | None) -> int:
    key = arrival.file and path_key(arrival.file.path)
    return put(db, "captures", source=arrival.source, path_key=key, sha256=sha256, image_file=image_file)


def mark_taken(db: Database, file: WatchedFile, capture_id: int) -> None:
    put(db, "watched_files", path_key=path_key(file.path), capture_id=capture_id, **file.stamp._asdict())


def sources(db: Database) -> set[str]:
    return set(column(db, "select distinct source from captures"))


def taken_files(db: Database) -> dict[bytes, Stamp]:
    """All but those that could not be read, which deserve another try."""
    found = db.execute(
        """select watched_files.path_key, inode, size, modified_ns, changed_ns
        from watched_files join captures on captures.id = capture_id where sha256 is not null"""
    )
    return {key: Stamp(*stamp) for key, *stamp in found}


def captures_of(db: Database, file: WatchedFile, *, unmodified: bool = False) -> list[Capture]:
    """What was last taken under this name, and what was taken of this inode under another.

    A deleted file's inode goes to the next new one; `unmodified` keeps to files that were only renamed.
    """
    found = rows(
        db,
        """select captures.id, sha256, image_file from watched_files join captures on captures.id = capture_id
        where watched_files.path_key = ? or (inode = ? and sha256 is not null and (modified_ns = ? or not ?))""",
        path_key(file.path),
        file.stamp.inode,
        file.stamp.modified_ns,
        unmodified,
    )
    return [Capture(**row) for row in found]


def capture_before(db: Database, capture: Capture) -> Capture | None:
    """What its file held until then."""
    found = rows(
        db,
        """select id, sha256, image_file from captures where path_key = (select path_key from captures where id = ?1)
        and id < ?1 and replaced_by is null order by id desc limit 1""",
        capture.id,
    )
    return Capture(**found[0]) if found else None
