"""Finds the image files under a folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from appliance.imaging.files import is_ignored, printable
from appliance.imaging.whole_slide.formats import SCANNER_SUFFIXES, TIFF_SUFFIXES

VENDOR_SUFFIXES = (".nd2", ".lif", ".czi")
# Only these names are taken, so a file under a temporary name such as a.jpg.filepart waits for its own.
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", *VENDOR_SUFFIXES, *SCANNER_SUFFIXES, *TIFF_SUFFIXES)
# Where file servers and Windows keep thumbnails, old versions and what was deleted.
_SYSTEM_FOLDERS = {
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot"),
    *("$recycle.bin", "system volume information", "lost+found"),
}


class Tree:
    """Nothing under `left_out` is looked at. Paths are text: a Path for every file doubles the cost of a scan."""

    def __init__(self, root: Path, left_out: Sequence[Path]) -> None:
        self.root = root
        self._left_out = tuple(f"{each}/" for each in left_out if root in each.parents)
        self._changed_ns: dict[str, int] = {}
        self._unlisted: dict[str, str] = {}

    @property
    def problem(self) -> str | None:
        return next((f"Cannot list {printable(path)}: {cause}." for path, cause in self._unlisted.items()), None)

    def wants(self, path: str) -> bool:
        return _is_image(path.rpartition("/")[2]) and self.enters(path.rpartition("/")[0])

    def enters(self, folder: str) -> bool:
        names = folder.removeprefix(str(self.root)).split("/")
        is_hidden = any(is_ignored(name) or name.lower() in _SYSTEM_FOLDERS for name in names)
        return not is_hidden and not f"{folder}/".startswith(self._left_out)

    def files(self, top: str | None = None) -> Iterator[str | None]:
        """All of them, or those under `top`. None comes for every other entry, so that a caller can always pause."""
        if top is None:
            self._changed_ns = {}
        return self._listed([top or str(self.root)], again=True)

    def files_of_changed_folders(self) -> Iterator[str | None]:
        """As `files`, in the folders where a name came or went since they were listed. Far cheaper on a share."""
        for folder, listed_at in list(self._changed_ns.items()):
            yield None
            if _changed_ns(folder) != listed_at:
                yield from self._listed([folder], again=False)

    def _listed(self, folders: list[str], *, again: bool) -> Iterator[str | None]:
        while folders:
            folder = folders.pop()
            try:
                self._changed_ns[folder] = _changed_ns(folder)
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if not entry.is_dir(follow_symlinks=False):
                            yield entry.path if _is_image(entry.name) else None
                        elif (again or entry.path not in self._changed_ns) and self.enters(entry.path):
                            folders.append(entry.path)
                self._unlisted.pop(folder, None)
            except (FileNotFoundError, NotADirectoryError):
                self._changed_ns.pop(folder, None)
            except OSError as error:
                self._unlisted[folder] = str(error.strerror)
            yield None
        self._unlisted = {path: cause for path, cause in self._unlisted.items() if _changed_ns(path)}


def _is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES) and not is_ignored(name)


def _changed_ns(folder: str) -> int:
    try:
        return os.stat(folder).st_ctime_ns  # noqa: PTH116
    except OSError:
        return 0
