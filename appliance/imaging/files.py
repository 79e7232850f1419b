"""Image files on disk: which to take, their bytes, and their names as text."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from appliance.errors import RefusalError, UsageError
from appliance.imaging.limits import check_file_size

OVERLAY_SUFFIX = ".overlay.jpg"

_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


def printable(name: str | Path) -> str:
    r"""A file name as valid text: a byte that is not UTF-8 becomes `\xfc`."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def is_ignored(name: str) -> bool:
    """Whether a folder's entry is hidden, was left there by an operating system, or is an overlay of ours."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES or name.endswith(OVERLAY_SUFFIX)


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The paths in the order given, each folder replaced by the files directly in it."""
    files = []
    for path in paths:
        if path.is_dir():
            entries = [each for each in path.iterdir() if not is_ignored(each.name) and not each.is_dir()]
            if not entries:
                raise UsageError(f"the folder {printable(path)} holds no files; its subfolders are not searched")
            files += sorted(entries, key=_natural_order)
        else:
            files.append(path)
    return files


def opened(path: Path) -> BinaryIO:
    with _refusing_unreadable():
        size = path.stat().st_size
        if not path.is_file():  # reading a pipe would wait for ever
            raise RefusalError("this is not a regular file")
        check_file_size(size)
        return path.open("rb")


def read_content(path: Path) -> bytes:
    with opened(path) as file, _refusing_unreadable():
        return file.read()


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RefusalError(f"the file cannot be read: {error.strerror}") from None


def _natural_order(path: Path) -> tuple[str, str]:
    """Sorts field2 before field10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
