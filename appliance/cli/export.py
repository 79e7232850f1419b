"""`scopeside export`: stored results as a file, whether or not the daemon runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Annotated

import typer

from appliance.errors import ScopesideError, UsageError
from appliance.exports.choices import Format, TableName

_DAY = ["%Y-%m-%d"]


def export(
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="The file to write.")],
    file_format: Annotated[Format, typer.Option("--format", help="What to write.")] = "csv",
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The data folder; by default ~/.local/share/scopeside.")
    ] = None,
    table: Annotated[
        TableName | None, typer.Option(help="What a row is. By default fields for csv, and all three for xlsx.")
    ] = None,
    decimal_comma: Annotated[
        bool, typer.Option("--decimal-comma", help="CSV for an Excel that writes 0,5: with semicolons.")
    ] = False,
    sample: Annotated[int | None, typer.Option(metavar="ID", help="Only this sample.")] = None,
    field: Annotated[int | None, typer.Option(metavar="ID", help="Only this field.")] = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only those with this in a name or the notes.")] = "",
    assay: Annotated[str | None, typer.Option("--assay", metavar="ASSAY", help="Only this assay's.")] = None,
    operator: Annotated[str | None, typer.Option(metavar="NAME", help="Only this operator's.")] = None,
    first_day: Annotated[datetime | None, typer.Option("--from", formats=_DAY, help="From this day on.")] = None,
    last_day: Annotated[datetime | None, typer.Option("--to", formats=_DAY, help="Up to and with this day.")] = None,
    signed: Annotated[bool, typer.Option("--signed", help="Only signed samples.")] = False,
) -> None:
    """Write stored results as a table, a report, pictures or outlines."""
    from pydantic import ValidationError

    from appliance.exports.request import ExportRequest
    from appliance.exports.stored import ZIP, open_export
    from appliance.store.data_folder import DataFolder
    from appliance.store.database import STORAGE_ERRORS

    folder = DataFolder(data) if data else DataFolder.default()
    target = out.resolve()
    if out.exists() and not out.is_file():
        raise UsageError(f"{out} is not a regular file")
    if folder.owns(target):
        raise UsageError(f"{out} is part of the stored results; choose another --out")
    try:
        request = ExportRequest(
            format=file_format,
            table=table,
            decimal_comma=decimal_comma,
            sample=sample,
            field=field,
            of=None,
            q=search,
            assay=assay,
            operator=operator,
            since=first_day and first_day.astimezone(),
            until=last_day and (last_day + timedelta(days=1)).astimezone(),
            status="signed" if signed else None,
        )
    except ValidationError as error:
        raise UsageError("; ".join(f"{each['input']!a}: {each['msg']}" for each in error.errors())) from None
    except (ValueError, OverflowError):
        raise UsageError("that day is out of range") from None
    try:
        with open_export(folder, request) as made:
            if made.media_type == ZIP and out.suffix.lower() != ".zip":
                other_way = "" if request.format == "rois" else "; --field gives one field's file"
                raise UsageError(f"this export is a zip, so --out must end in .zip{other_way}")
            with _whole_or_not_at_all(target) as file:
                made.write(file)
    except STORAGE_ERRORS as error:
        raise ScopesideError(f"{out} was not written: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[IO[bytes]]:
    with TemporaryDirectory(prefix=".scopeside-", dir=path.parent) as scratch:
        unfinished = Path(scratch, "unfinished")
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
