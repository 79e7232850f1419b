"""A folder of backups: one `images` for all of them, and for each a numbered folder with everything else."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from appliance.errors import ScopesideError
from appliance.store.data_folder import BACKUP_MARK, DataFolder
from appliance.store.images import UNFINISHED

_NAME = re.compile(r"(\d+)_\d{4}-\d\d-\d\d")


class Manifest(BaseModel):
    made_at: str
    version: str
    results: int
    files: dict[str, str]  # each one's SHA-256, by its path in the data folder, quoted as in a URL


@dataclass(frozen=True)
class Backup:
    """Only a whole one has such a name. The number orders them, as the clock may have been wrong."""

    path: Path

    @classmethod
    def at(cls, path: Path) -> Self:
        """The one that `path` is, or the newest in it."""
        path = path.resolve()
        if _NAME.fullmatch(path.name) and (path.parent / BACKUP_MARK).is_file():
            return cls(path)
        if (path / BACKUP_MARK).is_file() and (found := backups_in(path)):
            return cls(found[-1].path)
        raise ScopesideError(f"{path} holds no finished backup; name the folder that `scopeside backup` wrote to")

    @property
    def number(self) -> int:
        return int(self.path.name.partition("_")[0])

    @property
    def images(self) -> Path:
        return self.path.parent / "images"

    @property
    def database(self) -> Path:
        return DataFolder(self.path).database

    def manifest(self) -> Manifest:
        try:
            return Manifest.model_validate_json((self.path / BACKUP_MARK).read_bytes())
        except (FileNotFoundError, ValidationError):
            raise self.damaged(BACKUP_MARK) from None

    def damaged(self, name: str) -> ScopesideError:
        return ScopesideError(f"{name} is missing or damaged in the backup {self.path}; name an earlier one beside it")


def backups_in(destination: Path) -> list[Backup]:
    """Oldest first."""
    found = (Backup(each) for each in destination.iterdir() if _NAME.fullmatch(each.name))
    return sorted(found, key=lambda each: each.number)


def scratch_in(destination: Path) -> Path:
    return destination / UNFINISHED


def sha256_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
