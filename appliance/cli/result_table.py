"""The table that `analyze` prints, with the causes of what is missing from it underneath."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay, Quantity
from appliance.assays.findings import Summary, Value
from appliance.cli.terminal import print_table
from appliance.exports.wording import FORMATS, rounded
from appliance.imaging.files import printable
from appliance.pipeline import Result
from appliance.pipeline.sections import section_counts

_FORMATS: dict[str, Callable[[Value], str]] = {
    **FORMATS,
    "scientific": lambda value: f"{float(rounded(value, '.2e')):.2e}".replace("e+0", "e") if value else "0",
}
_WITHHELD = "-"


class ResultTable:
    """Keeps text alone, so that a long batch does not fill the memory with objects."""

    def __init__(self, assay: Assay[Any], files: Sequence[Path]) -> None:
        self._quantities = [each for each in assay.quantities if each.headline]
        self._uses_of_name = Counter(file.name for file in set(files))
        self._rows: list[list[str]] = []
        self._images_by_note: dict[str, list[str]] = defaultdict(list)

    def add(self, path: Path, result: Result) -> None:
        name = printable(path) if self._uses_of_name[path.name] > 1 else result.image
        if result.pages > 1:
            name += f" page {result.page}"
        size = result.pixel_size
        scale = f"{size.um_per_px:.4g}\n{size.source}" if size else _WITHHELD
        self._rows.append([name, result.status, *(_cell(each, result.summary) for each in self._quantities), scale])
        if result.whole_slide and len(sections := section_counts(result.objects)) > 1:
            for each in sections:
                labels = ", ".join(f"{count} {label}" for label, count in each["labels"].items())
                self._images_by_note[f"Section {each['section']}: {labels or 'none counted'}."].append(name)
        for note in [f"Not analysed: {result.error}"] if result.error else result.warnings:
            self._images_by_note[note].append(name)

    def print(self) -> None:
        headers = ["Image", "Status", *map(_header, self._quantities), "\N{MICRO SIGN}m/px"]
        print_table(headers, self._rows, numeric=range(2, len(headers)))
        for note, images in self._images_by_note.items():
            where = "every image" if len(images) == len(self._rows) > 1 else ", ".join(images)
            print(f"\n{note}\n  in {where}")


def _header(quantity: Quantity) -> str:
    lines = [*quantity.title.split(), quantity.unit, "95% interval" if quantity.interval else ""]
    return "\n".join(filter(None, lines))


def _cell(quantity: Quantity, summary: Summary) -> str:
    """The value, over its interval."""

    def shown(value: Value) -> str:
        return _WITHHELD if value is None else _FORMATS[quantity.kind](value)

    value, low, high = (summary.get(quantity.key + suffix) for suffix in ("", "_low", "_high"))
    return shown(value) if value is None or not quantity.interval else f"{shown(value)}\n{shown(low)} to {shown(high)}"
