"""`scopeside export`: stored results as a file, whether or not the daemon runs."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import data_folder
from appliance.cli.stored_results import FirstDay, LastDay, StoredData, period, whole_or_not_at_all
from appliance.errors import UsageError
from appliance.exports.choices import Format, TableName

_NAMED_BY_SUFFIX: dict[str, Format] = {".xlsx": "xlsx", ".html": "report", ".geojson": "geojson"}


def export(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The file to write; for a data set, a zip or a new folder.")
    ],
    file_format: Annotated[
        Format | None, typer.Option("--format", help="What to write; by default what FILE's suffix names, or csv.")
    ] = None,
    data: StoredData = None,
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
    first_day: FirstDay = None,
    last_day: LastDay = None,
    signed: Annotated[bool, typer.Option("--signed", help="Only signed samples.")] = False,
) -> None:
    """Write stored results as a table, a report, pictures, outlines or a data set."""
    from pydantic import ValidationError

    from appliance.exports.request import ExportRequest
    from appliance.exports.stored import ZIP, open_export

    file_format = file_format or _NAMED_BY_SUFFIX.get(out.suffix.lower(), "csv")
    folder, (since, until) = data_folder(data), period(first_day, last_day)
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
            since=since,
            until=until,
            status="signed" if signed else None,
        )
    except ValidationError as error:
        raise UsageError("; ".join(f"{each['input']!a}: {each['msg']}" for each in error.errors())) from None
    is_zip = out.suffix.lower() == ".zip"
    as_folder = file_format == "dataset" and not is_zip
    with whole_or_not_at_all(out, folder, unzip=as_folder) as file, open_export(folder, request) as made:
        if made.media_type == ZIP and not (is_zip or as_folder):
            other_way = "" if request.format == "rois" else "; --field gives one field's file"
            raise UsageError(f"this export is a zip, so --out must end in .zip{other_way}")
        made.write(file)
