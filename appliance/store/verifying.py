"""Checks the stored images against their hashes, and the database against itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

from sqlite_utils import Database

from appliance.errors import RefusalError
from appliance.imaging.whole_slide.hashing import slide_sha256
from appliance.store import soundness
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading_as_stored
from appliance.store.images import stored_images
from appliance.store.sql import column

Fault = Literal["missing", "unreadable", "damaged"]
Progress = Callable[[list[str]], Iterable[str]]  # goes through the image files, and may show how far it is

_MOST_NAMED_RESULTS = 5


@dataclass
class Verdict:
    """`unclaimed` image files are named by no result. A kill can leave one, and they do no harm."""

    images: int = 0
    faults: list[str] = field(default_factory=list)
    unclaimed: int = 0


def needed_images(db: Database) -> list[str]:
    return column(db, "select distinct image_file from captures where image_file is not null and not deleted")


def fault_of(images: Path, image_file: str) -> Fault | None:
    """An image's name is its hash."""
    try:
        return None if slide_sha256(images / image_file) == PurePath(image_file).stem else "damaged"
    except RefusalError:
        return "unreadable" if (images / image_file).exists() else "missing"


def in_words(db: Database, images: Path, faults: dict[str, Fault]) -> Iterator[str]:
    """Of those images that `db` needs."""
    sql = """select results.id from captures left join results on capture_id = captures.id
        where image_file = ? and not deleted order by results.id limit ?"""
    for image_file, fault in faults.items():
        if ids := column(db, sql, image_file, _MOST_NAMED_RESULTS):
            named = ", ".join(f"result {each}" if each else "a waiting slide" for each in ids)
            yield f"{images / image_file} is {fault} ({named})"


def image_faults(images: Path, image_files: Iterable[str]) -> dict[str, Fault]:
    return {each: fault for each in image_files if (fault := fault_of(images, each))}


def verify_folder(folder: DataFolder, progress: Progress = iter) -> Verdict:
    """No view of the database is held while images are read, or a running daemon's log would grow all that time."""
    present = set(stored_images(folder.images))
    with reading_as_stored(folder) as db:
        soundness.is_current(db, folder)
        soundness.check_thoroughly(db, folder)
        needed = needed_images(db)
    suspects = image_faults(folder.images, progress(needed))
    with reading_as_stored(folder) as db:  # some may have been deleted meanwhile
        return Verdict(len(needed), list(in_words(db, folder.images, suspects)), len(present - set(needed)))
