"""How much of the data folder's disk is free, and whether that is enough."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from appliance.config.storage import Storage

_FEWEST_FREE_FILES = 20


@dataclass(frozen=True)
class Room:
    """In bytes. Below `least` no picture is taken, so that edits, signatures and deletions still fit."""

    free: int
    least: int
    low: int

    @classmethod
    def of(cls, folder: Path, storage: Storage) -> Self:
        disk = os.statvfs(folder)
        size, least = disk.f_blocks * disk.f_frsize, storage.least_free_mb * 10**6
        if "least_free_mb" not in storage.model_fields_set:
            least = min(least, size // 10)
        has_inodes = not disk.f_files or disk.f_favail >= _FEWEST_FREE_FILES  # some file systems count none
        return cls(disk.f_bavail * disk.f_frsize * has_inodes, least, max(2 * least, min(size // 5, 10**9)))

    @property
    def is_full(self) -> bool:
        return self.free < self.least

    @property
    def problem(self) -> str | None:
        """The words stay the same while the state does."""
        if self.is_full:
            return (
                f"The data folder's disk is full: less than {_megabytes(self.least)} is free. No new picture is taken "
                "until there is room; files wait in their folder, and stored results can still be read."
            )
        if self.free < self.low:
            return (
                f"The data folder's disk is filling: less than {_megabytes(self.low)} is free. "
                f"Make room, or new pictures are paused at {_megabytes(self.least)}."
            )
        return None


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.{0 if size >= 1e7 else 1}f} MB"
