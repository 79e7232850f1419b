"""Exports stored results, for the command line and the API alike. It needs no daemon."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from appliance.errors import UsageError
from appliance.exports.csv_file import ENCODING, CsvTable
from appliance.exports.dataset.choosing import choose
from appliance.exports.dataset.files import write_zip
from appliance.exports.field_files import FIELD_FORMATS, FieldFormat
from appliance.exports.names import safe_name
from appliance.exports.report import report_html
from appliance.exports.request import ExportRequest
from appliance.exports.selection import Selection, select
from appliance.exports.tables import TABLES, Table
from appliance.exports.workbook import write_workbook
from appliance.store import samples
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.reviewed import reviewed_field

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"


@dataclass(frozen=True)
class Export:
    name: str
    media_type: str
    write: Callable[[IO[bytes]], object]


@contextmanager
def open_export(folder: DataFolder, request: ExportRequest) -> Iterator[Export]:
    """All of it is from one moment, whatever is edited while it is written."""
    if request.table and request.format not in ("csv", "xlsx"):
        raise UsageError("a table can be chosen only for csv and xlsx")
    with reading(folder) as db:
        yield _export(select(db, folder, request), request)


def _export(selection: Selection, request: ExportRequest) -> Export:
    subject = "scopeside" if request.sample is None else safe_name(samples.get(selection.db, request.sample).name)
    stem = subject + (" (simulated)" if selection.simulated else "")
    if request.format == "csv":
        name = request.table or "fields"
        table = TABLES[name](selection)
        return Export(f"{stem}-{name}.csv", "text/csv", lambda file: _write_csv(file, table, request.decimal_comma))
    if request.format == "xlsx":
        tables = {name.title(): make(selection) for name, make in TABLES.items() if request.table in (None, name)}
        return Export(f"{stem}.xlsx", XLSX, lambda file: write_workbook(file, tables))
    if request.format == "report":
        if request.field is not None and selection.sample_ids:
            raise UsageError(f"field {request.field} is part of the report of sample {selection.sample_ids[0]}")
        if request.sample is None and request.field is None:
            raise UsageError("a report is of one sample, or of one field that is in none; give its id")
        return Export(f"{stem}.html", "text/html", lambda file: file.write(report_html(selection).encode()))
    if request.format == "dataset":
        chosen = choose(selection)
        return Export(f"{stem}-{chosen.assay.name}-dataset.zip", ZIP, lambda file: write_zip(file, selection, chosen))
    per_field = FIELD_FORMATS[request.format]
    if request.field is not None:
        return _of_one_field(selection, per_field)
    return Export(f"{stem}-{request.format}.zip", ZIP, lambda file: per_field.write_zip(file, selection))


def _of_one_field(selection: Selection, per_field: FieldFormat) -> Export:
    (listing,) = selection.listings()
    if listing["status"] != "ok":
        raise UsageError(f"field {listing['id']} was not analysed: {listing['error']}")
    field = reviewed_field(selection.db, selection.folder, listing["id"])
    return Export(per_field.name(listing), per_field.media_type, lambda file: file.write(per_field.content(field)))


def _write_csv(file: IO[bytes], table: Table, decimal_comma: bool) -> None:
    text = io.TextIOWrapper(file, ENCODING, newline="")
    written = CsvTable(text, table.columns, decimal_comma=decimal_comma)
    for row in table.rows:
        written.write(row)
    text.detach()
