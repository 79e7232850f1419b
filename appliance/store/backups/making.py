"""Adds a backup to a folder of them. It only reads the data folder, so the daemon may go on."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from urllib.parse import quote

from appliance import __version__
from appliance.errors import ScopesideError, UsageError
from appliance.store import soundness
from appliance.store.backups.copying import copy_file, copy_image, copy_overview, size_of
from appliance.store.backups.layout import Backup, Manifest, backups_in, scratch_in, sha256_of_file
from appliance.store.data_folder import BACKUP_MARK, DataFolder
from appliance.store.database import STORAGE_ERRORS, copy_database, read_only, reading_as_stored
from appliance.store.images import UNFINISHED, stored_images, sync, write_durably
from appliance.store.slide_copies import erase_image
from appliance.store.sql import now, value
from appliance.store.verifying import Fault, Progress, fault_of, in_words, needed_images

_MOST_PASSES = 10


@dataclass
class Made:
    """`lacking` tells of the images that neither the data folder nor an earlier backup had whole."""

    backup: Backup
    images: int = 0
    copied: int = 0
    lacking: list[str] = field(default_factory=list)
    removed: int = 0


def make_backup(folder: DataFolder, destination: Path, keep: int | None = None, progress: Progress = iter) -> Made:
    """With `keep`, only that many stay, unless the new one lacks something."""
    with reading_as_stored(folder) as db:
        soundness.is_current(db, folder)
    try:
        with _claimed(folder, destination) as scratch:
            made = Made(Backup(scratch))
            _copy_results(folder, made, progress)
            _copy_the_rest(folder, made.backup)
            number = max((each.number for each in backups_in(destination)), default=0) + 1
            made.backup = Backup(scratch.rename(destination / f"{number:04}_{date.today()}"))
            sync(destination)
            if keep and not made.lacking:
                made.removed = _prune(destination, keep)
            return made
    except STORAGE_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise ScopesideError(f"the backup in {destination} was not finished: {cause}") from None


@contextmanager
def _claimed(folder: DataFolder, destination: Path) -> Iterator[Path]:
    """Yields the empty folder in which the backup grows."""
    if destination.resolve().is_relative_to(folder.root.resolve()):
        raise UsageError(f"{destination} is in the data folder; choose a folder on another disk")
    if not destination.absolute().parent.is_dir():  # making it could fill the disk under an empty mount point
        raise UsageError(f"{destination.absolute().parent} is not there; is its disk mounted?")
    destination.mkdir(0o700, exist_ok=True)
    mark, scratch = destination / BACKUP_MARK, scratch_in(destination)
    is_foreign = not mark.exists() and any(each.name != "lost+found" for each in destination.iterdir())
    if is_foreign or DataFolder(destination).database.exists():
        raise UsageError(f"{destination} holds other things; name a new folder, such as {destination / 'scopeside'}")
    with mark.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ScopesideError(f"another backup is being written to {destination}") from None
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            scratch.mkdir(0o700)
            Backup(scratch).images.mkdir(0o700, exist_ok=True)
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _copy_results(folder: DataFolder, made: Made, progress: Progress) -> None:
    """The database first: an image is stored before its rows. If one is deleted before its turn, it starts again."""
    backup = made.backup
    for _ in range(_MOST_PASSES):
        with reading_as_stored(folder) as db:
            copy_database(db, backup.database)
        with soundness.explaining_damage(folder), read_only(backup.database) as copy:
            soundness.check_thoroughly(copy, folder)
            needed = needed_images(copy)
        faults = {each: fault for each in progress(needed) if (fault := _keep_image(folder, made, each))}
        with reading_as_stored(folder) as db:
            made.images, made.lacking = len(needed), list(in_words(db, folder.images, faults))
        if len(made.lacking) == len(faults):
            return
    raise ScopesideError("results were being deleted all the while, so no backup was made; try again later")


def _keep_image(folder: DataFolder, made: Made, image_file: str) -> Fault | None:
    images, scratch = made.backup.images, made.backup.path
    size = size_of(images / image_file)
    if size is None or (size != size_of(folder.images / image_file) and fault_of(images, image_file)):
        if fault := copy_image(folder.images, images, image_file, scratch):
            return fault
        made.copied += 1
    copy_overview(folder.images, images, image_file, scratch)
    return None


def _copy_the_rest(folder: DataFolder, backup: Backup) -> None:
    """After the database, so that every model that it names is there."""
    passed_over = {folder.images, folder.attempts, folder.lock, folder.set_aside, folder.root / "lost+found"}
    passed_over |= {folder.before_upgrade, *folder.database_files}
    files = {backup.database.name: sha256_of_file(backup.database)}
    for top in set(folder.root.iterdir()) - passed_over:
        for path in top.rglob("*") if top.is_dir() else [top]:
            name = path.relative_to(folder.root)
            if path.is_file() and not path.name.endswith(UNFINISHED):
                try:
                    copy_file(path, backup.path / name)
                    files[quote(bytes(name))] = sha256_of_file(backup.path / name)
                except FileNotFoundError:  # some program's scratch file
                    (backup.path / name).unlink(missing_ok=True)
    with read_only(backup.database) as db:
        results = value(db, "select count(*) from results where not replaced")
    manifest = Manifest(made_at=now(), version=__version__, results=results, files=files)
    write_durably(backup.path, BACKUP_MARK, manifest.model_dump_json(indent=1).encode())
    for each in filter(Path.is_dir, backup.path.rglob("*")):
        sync(each)


def _prune(destination: Path, keep: int) -> int:
    """Each loses its name before its files, and its images last."""
    backups = backups_in(destination)
    needed: set[str] = set()
    for kept in backups[-keep:]:
        with read_only(kept.database) as db:
            needed.update(needed_images(db))
    for old in backups[:-keep]:
        gone = old.path.rename(scratch_in(destination))
        sync(destination)
        shutil.rmtree(gone)
    for image_file in set(stored_images(backups[-1].images)) - needed:
        erase_image(backups[-1].images / image_file)
    return len(backups[:-keep])
