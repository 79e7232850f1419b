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

    @property
    def database(self) -> Path:
        return self.root / "scopeside.db"

    @property
    def images(self) -> Path:
        return self.root / "images"

    @property
    def lock(self) -> Path:
        return self.root / "daemon.lock"
