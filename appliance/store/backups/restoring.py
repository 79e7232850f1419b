"""Checks a backup, and makes a data folder of it. Nothing that the folder held is deleted."""

import os
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import unquote_to_bytes

from appliance.errors import UsageError
from appliance.store import slide_copies, soundness
from appliance.store.backups.copying import copy_file, copy_image, copy_overview
from appliance.store.backups.layout import Backup, sha256_of_file
from appliance.store.data_folder import BACKUP_MARK, DataFolder
from appliance.store.database import holding, read_only
from appliance.store.images import sync
from appliance.store.verifying import Fault, Progress, Verdict, fault_of, image_faults, in_words, needed_images


@dataclass(frozen=True)
class Restored:
    images: int
    lacking: list[str]
    set_aside: Path | None


def verify_backup(backup: Backup, progress: Progress = iter) -> Verdict:
    _checked_files(backup)
    with read_only(backup.database) as db:
        needed = needed_images(db)
        return Verdict(len(needed), list(in_words(db, backup.images, image_faults(backup.images, progress(needed)))))


def restore(backup: Backup, folder: DataFolder, *, replace: bool = False, progress: Progress = iter) -> Restored:
    """Until it has finished, the folder is marked, and no daemon starts on it."""
    if any((each / BACKUP_MARK).exists() for each in (folder.root.resolve(), *folder.root.resolve().parents)):
        raise UsageError(f"{folder.root} is part of a backup; choose another --data")
    names = _checked_files(backup)
    with read_only(backup.database) as db:
        soundness.is_current(db, DataFolder(backup.path))
        folder.create()
        with holding(folder):
            if folder.database.exists() and not (replace or folder.restore_unfinished.exists()):
                raise UsageError(f"{folder.root} has a database; choose another --data, or set it aside with --replace")
            folder.restore_unfinished.touch()
            folder.images.mkdir(0o700, exist_ok=True)
            sync(folder.root)
            needed = needed_images(db)
            slide_copies.clear_incoming(folder.images)
            scratch = slide_copies.incoming_folder(folder.images)
            faults = {each: fault for each in progress(needed) if (fault := _bring_back(backup, folder, each, scratch))}
            set_aside = _put_in_place(backup, folder, names)
            folder.make_private()
            _give_to_owner(folder)
            folder.restore_unfinished.unlink()
            sync(folder.root)
        return Restored(len(needed), list(in_words(db, backup.images, faults)), set_aside)


def _checked_files(backup: Backup) -> list[Path]:
    """All but the images, by their paths in the data folder."""
    hashes = {Path(os.fsdecode(unquote_to_bytes(key))): each for key, each in backup.manifest().files.items()}
    for name in {Path(backup.database.name), *hashes}:
        path = backup.path / name
        if name.is_absolute() or ".." in name.parts or not path.is_file() or sha256_of_file(path) != hashes.get(name):
            raise backup.damaged(str(name))
    return list(hashes)


def _bring_back(backup: Backup, folder: DataFolder, image_file: str, scratch: Path) -> Fault | None:
    if fault_of(folder.images, image_file) and (fault := copy_image(backup.images, folder.images, image_file, scratch)):
        return fault
    copy_overview(backup.images, folder.images, image_file, scratch)
    return None


def _put_in_place(backup: Backup, folder: DataFolder, names: list[Path]) -> Path | None:
    """Gives the folder to which what was in the way has gone. An old log would spoil the restored database."""
    in_the_way = {*folder.database_files, *(folder.root / each for each in names)}
    aside = next(each for number in count(1) if not (each := folder.set_aside / str(number)).exists())
    for path in filter(os.path.lexists, in_the_way):
        target = aside / path.relative_to(folder.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    for name in names:
        copy_file(backup.path / name, folder.root / name)
    for parent in {folder.root / each for name in names for each in name.parents}:
        sync(parent)
    return aside if aside.exists() else None


def _give_to_owner(folder: DataFolder) -> None:
    """So that the service can use what root has restored into its folder."""
    owner = folder.root.stat()
    if os.geteuid() == 0 and owner.st_uid != 0:
        for path in folder.root.rglob("*"):
            os.lchown(path, owner.st_uid, owner.st_gid)
