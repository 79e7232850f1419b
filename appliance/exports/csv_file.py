"""A table as CSV."""

import csv
from collections.abc import Iterable, Mapping
from typing import TextIO

ENCODING = "utf-8-sig"  # without the mark, Excel misreads every letter beyond ASCII

_FORMULA_STARTS = ("=", "+", "-", "@")


class CsvTable:
    """A withheld value is an empty cell. Open `file` with `ENCODING` and `newline=""`."""

    def __init__(self, file: TextIO, keys: Iterable[str], *, decimal_comma: bool = False) -> None:
        self._keys = list(keys)
        self._decimal_mark = "," if decimal_comma else "."
        self._writer = csv.writer(file, delimiter=";" if decimal_comma else ",")
        self._writer.writerow(self._keys)

    def write(self, row: Mapping[str, object]) -> None:
        self._writer.writerow([self._cell(row.get(key)) for key in self._keys])

    def _cell(self, value: object) -> object:
        if isinstance(value, float):
            return str(value).replace(".", self._decimal_mark)
        # A leading apostrophe keeps a spreadsheet from running text as a formula.
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
