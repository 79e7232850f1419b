"""Where things lie in a data folder."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

BACKUP_MARK = "scopeside-backup.json"  # in a folder of backups, and in each of them
_DATABASE = "scopeside.db"
_OWN_FOLDERS = ("images", "taught", "attempts", "set-aside")
# With their side files, so by prefix.
_OWN_FILES = (_DATABASE, "daemon.lock", "accounts.", "logins-required", "restore-unfinished", "unfinished")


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
        return self.root / _DATABASE

    @property
    def database_files(self) -> list[Path]:
        """The database and SQLite's side files, which only make sense together."""
        return [self.root / f"{_DATABASE}{side}" for side in ("", "-wal", "-shm", "-journal")]

    @property
    def before_upgrade(self) -> Path:
        return self.root / f"{_DATABASE}.before-upgrade"

    @property
    def images(self) -> Path:
        return self.root / "images"

    @property
    def taught(self) -> Path:
        return self.root / "taught"

    @property
    def attempts(self) -> Path:
        """Notes of the files that are being analysed just now."""
        return self.root / "attempts"

    @property
    def lock(self) -> Path:
        return self.root / "daemon.lock"

    @property
    def set_aside(self) -> Path:
        """What a restore took the place of."""
        return self.root / "set-aside"

    @property
    def restore_unfinished(self) -> Path:
        return self.root / "restore-unfinished"

    def create(self) -> None:
        """For its owner alone, where it is not there yet."""
        self.root.mkdir(0o700, parents=True, exist_ok=True)

    def make_private(self) -> None:
        """A folder that holds other things too, such as a home, stays open; only what is ours in it is closed."""
        entries = list(self.root.iterdir())
        own = [each for each in entries if _is_own(each.name)]
        for path in (*own, self.root) if own == entries else own:
            with suppress(OSError):  # a file system without modes, or another owner's
                path.chmod(path.stat().st_mode & 0o700)

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is, or lies in, something that Scopeside keeps here."""
        root = self.root.resolve()
        if path != root and path.is_relative_to(root) and _is_own(path.relative_to(root).parts[0]):
            return True
        is_database = str(path).startswith(str(self.database.resolve()))
        return is_database or any(path.is_relative_to((root / each).resolve()) for each in _OWN_FOLDERS)


def _is_own(name: str) -> bool:
    return name in _OWN_FOLDERS or name.startswith(_OWN_FILES)
