"""Tables as an Excel workbook, written a row at a time."""

from collections.abc import Mapping
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from appliance.errors import ScopesideError
from appliance.exports.tables import Table

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_NUMBER_FORMATS = {"share": "0.0%", "scientific": "0.00E+00"}


def write_workbook(file: IO[bytes], tables: Mapping[str, Table]) -> None:
    """A table that outgrows its sheet goes on in `Objects 2`, and so on."""
    with TemporaryDirectory(prefix="scopeside-") as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        for name, table in tables.items():
            rows = table.rows
            for number in count(1):
                _add_sheet(
                    book, name if number == 1 else f"{name} {number}", Table(table.columns, islice(rows, ROWS_A_SHEET))
                )
                if (following := next(table.rows, None)) is None:
                    break
                rows = chain([following], table.rows)
        try:
            book.close()
        except FileCreateError as error:
            raise ScopesideError(f"the workbook cannot be written: {error}") from None


def _add_sheet(book: Any, name: str, table: Table) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    styles = {kind: book.add_format({"num_format": code}) for kind, code in _NUMBER_FORMATS.items()}
    for place, column in enumerate(table.columns.values()):
        sheet.set_column(place, place, max(14, len(column.title) + 2))
        sheet.write_string(0, place, column.title, bold)
    cells = [(place, key, styles.get(column.kind)) for place, (key, column) in enumerate(table.columns.items())]
    for line, row in enumerate(table.rows, start=1):
        for place, key, style in cells:
            if isinstance(value := row.get(key), int | float):
                sheet.write(line, place, value, style)
            elif value:
                sheet.write_string(line, place, str(value))
