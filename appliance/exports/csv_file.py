"""A table as CSV."""

import csv
from collections.abc import Mapping
from typing import TextIO

from appliance.exports.columns import Columns

ENCODING = "utf-8-sig"  # without the mark, Excel misreads every letter beyond ASCII

_FORMULA_STARTS = ("=", "+", "-", "@")


class CsvTable:
    """A withheld value is an empty cell. Open `file` with `ENCODING` and `newline=""`.

    A share's key names no unit, so KEY_percent follows it: 0.9 is never read as 0.9%.
    """

    def __init__(self, file: TextIO, columns: Columns, *, decimal_comma: bool = False) -> None:
        self._percents = {key: f"{key}_percent" for key, column in columns.items() if column.kind == "share"}
        self._keys = [header for key in columns for header in (key, self._percents.get(key)) if header]
        self._decimal_mark = "," if decimal_comma else "."
        self._writer = csv.writer(file, delimiter=";" if decimal_comma else ",")
        self._writer.writerow(self._keys)

    def write(self, row: Mapping[str, object]) -> None:
        shares = ((header, row.get(key)) for key, header in self._percents.items())
        row = {**row, **{header: round(100.0 * each, 10) for header, each in shares if isinstance(each, int | float)}}
        self._writer.writerow([self._cell(row.get(key)) for key in self._keys])

    def _cell(self, value: object) -> object:
        if isinstance(value, float):
            return str(value).replace(".", self._decimal_mark)
        # A leading apostrophe keeps a spreadsheet from running text as a formula.
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
