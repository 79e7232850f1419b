"""The files that `analyze --out` and `--masks` write."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any, Self

from appliance.assays.declaration import Assay
from appliance.batch.outcome import Outcome
from appliance.errors import UsageError
from appliance.exports.columns import field_columns, field_row, plain_columns
from appliance.exports.csv_file import ENCODING, CsvTable
from appliance.imaging.files import printable

_LONGEST_STEM = 225  # bytes; file systems allow 255 for the whole name


class Outputs(ExitStack):
    """No output replaces another of the same run, nor anything in a folder that holds an input.

    A name that is taken gets a number instead, `a~2.png`, and a line in `notes`.
    """

    def __init__(self, assay: Assay[Any], inputs: Sequence[Path], *, out: Path | None, masks: Path | None) -> None:
        super().__init__()
        self._assay, self.out, self.masks = assay, out, masks
        self._taken: set[str] = set()
        self._protected: set[str] = set()
        self.notes: list[str] = []
        for folder in filter(None, (out, masks)):
            self._prepare(folder, inputs)
        self._table: CsvTable | None = None

    def __enter__(self) -> Self:
        """Only now is an earlier table replaced."""
        if self.out:
            path = self._claim(self.out, "results", ".csv", "the table")
            file = self.enter_context(path.open("w", encoding=ENCODING, newline=""))
            self._table = CsvTable(file, field_columns([self._assay], {}) | plain_columns("path", "overlay"))
        return self

    def write(self, source: Path, outcome: Outcome) -> dict[str, Path]:
        """Returns the paths of the pictures, by their kind."""
        result = outcome.result
        stem = printable(source.stem).encode()[:_LONGEST_STEM].decode(errors="ignore")
        stem += f".page{result.page}" if result.pages > 1 else ""
        written = {}
        for picture in outcome.pictures:
            folder = self.out if picture.kind == "overlay" else self.masks
            assert folder
            if picture.kind == "mask" and picture.suffix != ".png":
                self.notes.append(f"{printable(source)} has too many objects for a PNG, so its mask is a 32-bit TIFF")
            what = f"the {picture.kind} of {printable(source)}"
            path = written[picture.kind] = self._claim(folder, stem, picture.suffix, what, picture.written_as)
            if path.name != picture.written_as:
                path.write_bytes(picture.content)
        if self._table:
            self._table.write(field_row(result.to_json(objects=False)) | paths_json(source, written))
        return written

    def _prepare(self, folder: Path, inputs: Sequence[Path]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"the folder {printable(folder)} cannot be made: {error.strerror}") from None
        parents = {parent for path in inputs if path.is_file() for parent in (path.parent, path.resolve().parent)}
        if any(folder.samefile(parent) for parent in parents):
            self._protected.update(_identity(folder, entry.name) for entry in folder.iterdir())

    def _claim(self, folder: Path, stem: str, suffix: str, what: str, own: str | None = None) -> Path:
        """`own` names a file that holds this very picture already."""

        def is_free(name: str) -> bool:
            identity = _identity(folder, name)
            return identity not in self._taken and (name == own or identity not in self._protected)

        name = next(filter(is_free, chain([stem + suffix], (f"{stem}~{number}{suffix}" for number in count(2)))))
        self._taken.add(_identity(folder, name))
        if name != stem + suffix:
            self.notes.append(f"{stem}{suffix} was taken, so {what} is {printable(folder / name)}")
        return folder / name


def paths_json(source: Path, written: Mapping[str, Path]) -> dict[str, str]:
    return {key: printable(path) for key, path in {"path": source, **written}.items()}


def _identity(folder: Path, name: str) -> str:
    """USB sticks and Windows shares do not tell A.png from a.png."""
    return str(folder.resolve() / name.casefold())
