"""Where each watched or output folder was last mounted, so that a bare mount point is known after a restart."""

import os
from pathlib import Path

from sqlite_utils import Database

from appliance.sources.mounts import Mount
from appliance.store.sql import put, rows


def last_mount(db: Database, folder: Path) -> Mount | None:
    found = rows(db, "select point, kind from folder_mounts where folder = ?", os.fsencode(folder.absolute()))
    return Mount(os.fsdecode(found[0]["point"]), found[0]["kind"]) if found else None


def note_mount(db: Database, folder: Path, mount: Mount) -> None:
    put(db, "folder_mounts", folder=os.fsencode(folder.absolute()), point=os.fsencode(mount.point), kind=mount.kind)
