"""The files that come with a model: a zip, a folder, or those beside an ONNX file. Nothing is unpacked or fetched."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import IO, Self, TypeVar

from appliance.errors import UsageError

MOST_NETWORK_BYTES = 200_000_000
MOST_FILE_BYTES = 1_000_000_000  # a package may carry other weights too
MOST_FILES = 2000
_T = TypeVar("_T")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError, ValueError)


class Package:
    """Only what is in `names` can be read, so no path leads elsewhere."""

    def __init__(self, openers: Mapping[str, Callable[[], IO[bytes]]]) -> None:
        self._openers = openers
        self.names = sorted(openers)

    @classmethod
    def of_files(cls, paths: Mapping[str, Path]) -> Self:
        return cls({name: partial(_file, path) for name, path in paths.items() if path.is_file()})

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        paths, root = list(islice(folder.rglob("*"), MOST_FILES + 1)), folder.resolve()
        _check_count(len(paths))
        inside = {each.relative_to(folder).as_posix(): each for each in paths if each.resolve().is_relative_to(root)}
        return cls.of_files(_without_wrapper(inside))

    @classmethod
    def of_zip(cls, path: Path) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
        except _ZIP_ERRORS as error:
            raise UsageError(f"the zip file is damaged or incomplete ({error})") from None
        _check_count(len(members))
        named = {normpath(each.filename.replace("\\", "/")): each for each in members if not each.is_dir()}
        return cls({name: partial(_member, path, each) for name, each in _without_wrapper(named).items()})

    def ending(self, *suffixes: str) -> list[str]:
        return [each for each in self.names if each.lower().endswith(suffixes)]

    def read(self, name: str, most: int = MOST_NETWORK_BYTES) -> bytes:
        if (opener := self._openers.get(normpath(name))) is None:
            raise UsageError(f"{name} is not in the package, and Scopeside reads and fetches nothing outside it")
        try:
            with opener() as file:
                content = file.read(most + 1)
        except _ZIP_ERRORS as error:
            raise UsageError(f"{name} cannot be read from the zip file ({error})") from None
        if len(content) > most:
            raise UsageError(f"{name} is larger than {most / 1e6:g} MB")
        return content


def _file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _member(path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:  # an open member keeps the file open
        return archive.open(member)


def _check_count(files: int) -> None:
    if files > MOST_FILES:
        raise UsageError(f"a model's package holds up to {MOST_FILES} files, and this holds more")


def _without_wrapper(files: Mapping[str, _T]) -> dict[str, _T]:
    """Zipping a folder puts its name before every file's, and a Mac adds files of its own."""
    own = {name: each for name, each in files.items() if not PurePosixPath(name).name.startswith(("._", ".DS_Store"))}
    tops = {name.partition("/")[0] for name in own}
    is_wrapped = len(tops) == 1 and any("/" in name for name in own)
    return {name.partition("/")[2]: each for name, each in own.items()} if is_wrapped else own
