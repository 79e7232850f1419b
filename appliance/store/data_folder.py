"""Where things lie in a data folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @classmethod
    def default(cls) -> Self:
        return cls(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "scopeside")

    @classmethod
    def default_simulated(cls) -> Self:
        return cls(cls.default().root.with_name("scopeside-simulated"))

    @property
    def database(self) -> Path:
        return self.root / "scopeside.db"

    @property
    def images(self) -> Path:
        return self.root / "images"

    @property
    def taught(self) -> Path:
        return self.root / "taught"

    @property
    def lock(self) -> Path:
        return self.root / "daemon.lock"

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is the database, one of its side files, the lock, an image or a taught model."""
        is_database = str(path).startswith(str(self.database.resolve()))
        is_kept = any(path.is_relative_to(each.resolve()) for each in (self.images, self.taught))
        return is_database or is_kept or path == self.lock.resolve()
