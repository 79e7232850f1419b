"""The files that arrived, and which watched files have been taken."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from appliance.sources.arrival import Arrival, Stamp, WatchedFile, path_key
from appliance.store.images import image_file_for, write_durably
from appliance.store.objectives import Objective
from appliance.store.sql import column, put, rows, update, value

MOST_OF_ONE_INODE = 3  # where files are deleted once they are taken, one inode serves them all
_WATCHED = "select captures.id, sha256, image_file from watched_files join captures on captures.id = capture_id"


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
    output = os.fsencode(arrival.folder.output) if arrival.folder and arrival.folder.output else None
    kept = {"sha256": sha256, "image_file": image_file}
    return put(db, "captures", source=arrival.source, origin=arrival.origin, output=output, path_key=key, **kept)


def note_objective(db: Database, capture_id: int, objective: Objective) -> None:
    update(db, "captures", capture_id, objective=objective.model_dump_json())


def objective_of(db: Database, capture_id: int) -> Objective | None:
    """The one that its folder gave it."""
    stored = value(db, "select objective from captures where id = ?", capture_id)
    return Objective(**json.loads(stored)) if stored else None


def renumber(db: Database, files: Iterable[WatchedFile]) -> None:
    for file in files:
        db.execute("update watched_files set inode = ? where path_key = ?", [file.stamp.inode, path_key(file.path)])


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


def last_capture(db: Database, file: WatchedFile) -> Capture | None:
    """What was last taken under this name."""
    found = rows(db, f"{_WATCHED} where watched_files.path_key = ?", path_key(file.path))
    return Capture(**found[0]) if found else None


def captures_of(db: Database, arrival: Arrival, *, unmodified: bool = False) -> list[Capture]:
    """What was last taken under its name, and what was taken of its inode under another.

    A deleted file's inode goes to the next new one; `unmodified` keeps to files that were only renamed.
    """
    if (file := arrival.file) is None:
        return []
    sql = f"""{_WATCHED} where inode = ?1 and sha256 is not null and (modified_ns = ?2 or not ?3)
        and (ifnull(origin, ?4) = ?4 or not ?5) order by captures.id desc limit {MOST_OF_ONE_INODE}"""
    given = file.stamp.inode, file.stamp.modified_ns, unmodified, arrival.origin, file.has_neighbours
    renamed = [] if file.is_link else [Capture(**row) for row in rows(db, sql, *given)]
    return list(dict.fromkeys(filter(None, [last_capture(db, file), *renamed])))


def pictures_of(db: Database, capture: Capture) -> list[str | None]:
    """The hash of each page's pixels, and None for one that was not analysed."""
    sql = """select pixels_sha256 from results join findings on result_id = results.id
        where capture_id = ? and not replaced order by results.id"""
    return column(db, sql, capture.id)


def capture_before(db: Database, capture: Capture) -> Capture | None:
    """What its file held until then."""
    found = rows(
        db,
        """select id, sha256, image_file from captures where path_key = (select path_key from captures where id = ?1)
        and id < ?1 and replaced_by is null order by id desc limit 1""",
        capture.id,
    )
    return Capture(**found[0]) if found else None
