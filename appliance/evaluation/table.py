"""Reading a data set's CSV files. A cell that makes no sense stops the reading, with its line."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from appliance.errors import UsageError


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place}: {problem}")

    def text(self, column: str) -> str:
        """Empty where the file has no such column."""
        return self.cells.get(column, "")

    def number(self, column: str, *, positive: bool = False) -> float:
        try:
            value = float(self.cells[column])
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or (positive and value <= 0):
            kind = "a positive number" if positive else "a number"
            raise self.error(f"{column} is {self.cells[column]!r}; it must be {kind}, written like 1234.5")
        return value

    def flag(self, column: str) -> bool:
        answer = self.cells[column].lower()
        if answer not in ("1", "true", "yes", "0", "false", "no"):
            raise self.error(f"{column} is {self.cells[column]!r}; it must be 1 or 0")
        return answer in ("1", "true", "yes")


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """Cells may be separated by commas, semicolons or tabs. The header's case and empty rows do not matter."""
    if not path.is_file():
        raise UsageError(f"{path} is missing")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = filter(any, ([cell.strip() for cell in cells] for cells in reader))
    try:
        header = [name.lower().replace(" ", "_") for name in next(lines, [])]
        if missing := [name for name in required if name not in header]:
            raise UsageError(f"{path}: the first line must name the columns, and lacks {', '.join(missing)}")
        for cells in lines:
            row = Row(f"{path}, line {reader.line_num}", dict(zip(header, cells + [""] * len(header), strict=False)))
            if any(cells[len(header) :]):
                raise row.error(f"there are {len(cells)} cells under {len(header)} column names")
            yield row
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}") from None
