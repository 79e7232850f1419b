"""What the commands that write stored results into a file share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Annotated

import typer

from appliance.errors import ScopesideError, UsageError

if TYPE_CHECKING:
    from appliance.store.data_folder import DataFolder

_DAY = ["%Y-%m-%d"]
FirstDay = Annotated[datetime | None, typer.Option("--from", formats=_DAY, help="From this day on.")]
LastDay = Annotated[datetime | None, typer.Option("--to", formats=_DAY, help="Up to and with this day.")]
StoredData = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The data folder; by default ~/.local/share/scopeside.")
]


def period(first_day: datetime | None, last_day: datetime | None) -> tuple[datetime | None, datetime | None]:
    """Its start and its exclusive end, in this machine's time zone."""
    try:
        return first_day and first_day.astimezone(), last_day and (last_day + timedelta(days=1)).astimezone()
    except (ValueError, OverflowError):
        raise UsageError("that day is out of range") from None


@contextmanager
def whole_or_not_at_all(out: Path, folder: "DataFolder", *, unzip: bool = False) -> Iterator[IO[bytes]]:
    """With `unzip`, what is written is a zip, and `out` becomes the folder of its files."""
    from zipfile import ZipFile

    from appliance.store.database import STORAGE_ERRORS

    target = out.resolve()
    if unzip and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists already; give --out a new folder, or a name that ends in .zip")
    if not unzip and out.exists() and not out.is_file():
        raise UsageError(f"{out} is not a regular file")
    if folder.owns(target):
        raise UsageError(f"{out} is part of the stored results; choose another --out")
    try:
        with TemporaryDirectory(prefix=".scopeside-", dir=target.parent) as scratch:
            unfinished = Path(scratch, "unfinished")
            with unfinished.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if unzip:
                with ZipFile(unfinished) as archive:
                    archive.extractall(unfinished := Path(scratch, "unzipped"))
            unfinished.replace(target)
    except STORAGE_ERRORS as error:
        raise ScopesideError(f"{out} was not written: {getattr(error, 'strerror', None) or error}") from None
