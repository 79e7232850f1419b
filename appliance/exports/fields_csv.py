"""A CSV table with one row a field. Its columns come from the assay's declaration."""

import csv
from typing import Any, TextIO

from appliance.assays.declaration import Assay
from appliance.pipeline import Result

ENCODING = "utf-8-sig"  # without the mark, Excel misreads every letter beyond ASCII

_FORMULA_STARTS = ("=", "+", "-", "@")


class FieldsCsv:
    """A withheld value is an empty cell. Open `file` with `ENCODING` and `newline=""`."""

    def __init__(self, file: TextIO, assay: Assay[Any]) -> None:
        summary = [
            quantity.key + suffix
            for quantity in assay.quantities
            for suffix in (("", "_low", "_high") if quantity.interval else ("",))
        ]
        outcome = ["um_per_px", "um_per_px_source", "warnings", "error"]
        provenance = ["assay", "method", *map(_setting_column, assay.settings.model_fields)]
        provenance += ["path", "overlay", "image_sha256", "model_sha256", "version"]
        columns = ["image", "page", "status", *summary, *outcome, *provenance]
        self._writer = csv.DictWriter(file, columns, extrasaction="ignore")
        self._writer.writeheader()

    def write(self, result: Result, *, path: str = "", overlay: str = "") -> None:
        row = {
            **result.to_json(objects=False),
            **result.summary,
            **{_setting_column(key): value for key, value in result.settings.items()},
            "warnings": " | ".join(result.warnings),
            "model_sha256": " ".join(result.model_sha256.values()),
            "path": path,
            "overlay": overlay,
        }
        self._writer.writerow({key: _inert(value) for key, value in row.items()})


def _setting_column(key: str) -> str:
    return f"setting_{key}"


def _inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
