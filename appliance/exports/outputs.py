"""The files that `analyze --out` and `--masks` write."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.exports.columns import field_columns, field_row, plain_columns
from appliance.exports.csv_file import ENCODING, CsvTable
from appliance.exports.masks import id_mask, mask_file
from appliance.exports.overlay import overlay_jpeg
from appliance.imaging.files import OVERLAY_SUFFIX, printable
from appliance.pipeline import Page, Result
from appliance.pipeline.masks import as_reviewed

_LONGEST_STEM = 225  # bytes; file systems allow 255 for the whole name


class Outputs(ExitStack):
    """No output replaces another of the same run, nor anything in a folder that holds an input.

    A name that is taken gets a number instead, `a~2.png`, and a line in `notes`.
    """

    def __init__(self, assay: Assay[Any], inputs: Sequence[Path], *, out: Path | None, masks: Path | None) -> None:
        super().__init__()
        self._assay, self._out, self._masks = assay, out, masks
        self._taken: set[str] = set()
        self.notes: list[str] = []
        for folder in filter(None, (out, masks)):
            self._prepare(folder, inputs)
        self._table = None
        if out:
            path = self._claim(out, "results", ".csv", "the table")
            file = self.enter_context(path.open("w", encoding=ENCODING, newline=""))
            self._table = CsvTable(file, field_columns([assay], {}) | plain_columns("path", "overlay"))

    def write(self, source: Path, page: Page, result: Result) -> dict[str, str]:
        """Returns the paths of the pictures written, under `overlay`, `mask` and `parts`."""
        pictures: list[tuple[str, Path, str, bytes]] = []
        findings = result.findings and as_reviewed(result.findings, result.objects)
        if self._out and findings and not isinstance(page.frame, Exception):
            overlay = overlay_jpeg(page.frame, findings, result.guides, self._assay)
            pictures.append(("overlay", self._out, OVERLAY_SUFFIX, overlay))
        if self._masks and findings:
            suffix, content = mask_file(id_mask(findings))
            pictures.append(("mask", self._masks, suffix, content))
            if suffix != ".png":
                self.notes.append(f"{printable(source)} has too many objects for a PNG, so its mask is a 32-bit TIFF")
            if findings.parts_mask is not None:
                suffix, content = mask_file(findings.parts_mask)
                pictures.append(("parts", self._masks, f".parts{suffix}", content))
        stem = printable(source.stem).encode()[:_LONGEST_STEM].decode(errors="ignore")
        stem += f".page{result.page}" if result.pages > 1 else ""
        written = {}
        for kind, folder, suffix, content in pictures:
            path = self._claim(folder, stem, suffix, f"the {kind} of {printable(source)}")
            path.write_bytes(content)
            written[kind] = printable(path)
        if self._table:
            self._table.write(field_row(result.to_json(objects=False)) | written | {"path": printable(source)})
        return written

    def _prepare(self, folder: Path, inputs: Sequence[Path]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"the folder {printable(folder)} cannot be made: {error.strerror}") from None
        parents = {parent for path in inputs if path.is_file() for parent in (path.parent, path.resolve().parent)}
        if any(folder.samefile(parent) for parent in parents):
            self._taken.update(_identity(folder, entry.name) for entry in folder.iterdir())

    def _claim(self, folder: Path, stem: str, suffix: str, what: str) -> Path:
        names = chain([stem + suffix], (f"{stem}~{number}{suffix}" for number in count(2)))
        name = next(name for name in names if _identity(folder, name) not in self._taken)
        self._taken.add(_identity(folder, name))
        if name != stem + suffix:
            self.notes.append(f"{stem}{suffix} was taken, so {what} is {printable(folder / name)}")
        return folder / name


def _identity(folder: Path, name: str) -> str:
    """USB sticks and Windows shares do not tell A.png from a.png."""
    return str(folder.resolve() / name.casefold())
