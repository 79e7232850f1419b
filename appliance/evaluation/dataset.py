"""A folder of labelled images: images/, index.csv and, where there are boxes, objects.csv. See also label_masks.py."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import UsageError
from appliance.evaluation.table import Row, read_rows
from appliance.imaging.frame import Array


@dataclass(frozen=True)
class LabelledImage:
    """`boxes` is (n, 4): x, y, width, height. It is None where the set has no objects.csv.

    `labels` are the boxes', and `label` is the whole image's. `has_parts` is None where the index does not say.
    `counts_as` has the assay's label for each box, which differs for a lab's own class.
    With `only_staged`, a person gave stages, but nobody reviewed the objects.
    """

    path: Path
    split: str
    group: str
    um_per_px: float | None
    boxes: Array | None
    labels: list[str]
    dataset: Path
    label: str
    has_parts: bool | None
    counts_as: tuple[str, ...] = ()
    only_staged: bool = False


def read_dataset(folder: Path, split: str | None = None) -> list[LabelledImage]:
    """The images of one split, or with None all of them. Splits and labels are put in lower case."""
    index = _read_index(folder / "index.csv")
    objects = _read_objects(folder / "objects.csv", index) if (folder / "objects.csv").exists() else {}
    chosen = [row for row in index.values() if split is None or row.text("split").lower() == split.lower()]
    if not chosen:
        splits = sorted(splits_in(folder).keys() - {""})
        raise UsageError(f"{folder} has no image in the split {split!r}; choose from {', '.join([*splits, 'all'])}")
    return [_labelled_image(folder, row, objects.get(row.text("image"))) for row in chosen]


def splits_in(folder: Path) -> Counter[str]:
    """How many images each lists, whether or not their files are there."""
    return Counter(row.text("split").lower() for row in _read_index(folder / "index.csv").values())


def _labelled_image(folder: Path, row: Row, objects: list[Row] | None) -> LabelledImage:
    path = folder / "images" / row.text("image")
    if not path.is_file():
        raise row.error(f"there is no file {row.text('image')!r} in images/")
    return LabelledImage(
        path=path,
        split=row.text("split").lower(),
        group=row.text("group"),
        um_per_px=row.number("um_per_px", positive=True) if row.text("um_per_px") else None,
        boxes=None if objects is None else np.array([_box(each) for each in objects]).reshape(-1, 4),
        labels=[each.text("label").lower() for each in objects or []],
        dataset=folder,
        label=row.text("label").lower(),
        has_parts=row.flag("has_parts") if row.text("has_parts") else None,
        only_staged=row.text("review") == "stages only",
        counts_as=tuple((each.text("counts_as") or each.text("label")).lower() for each in objects or []),
    )


def _read_index(path: Path) -> dict[str, Row]:
    index: dict[str, Row] = {}
    for row in read_rows(path, ["image"]):
        name = row.text("image")
        if name in index:
            raise row.error(f"{name} is listed twice")
        index[name] = row
    if not index:
        raise UsageError(f"{path} lists no image")
    return index


def _read_objects(path: Path, index: dict[str, Row]) -> dict[str, list[Row]]:
    """A folder cut from a larger set may keep the boxes of the other images."""
    objects: dict[str, list[Row]] = {name: [] for name in index}
    strays: list[Row] = []
    for row in read_rows(path, ["image", "x", "y", "width", "height", "label"]):
        if not row.text("label"):
            raise row.error("the label is missing")
        objects.get(row.text("image"), strays).append(row)
    # A misspelt name would turn true finds into false ones. It leaves an image without boxes, or is a lone row's.
    if strays and (len(strays) == 1 or not all(objects.values())):
        raise strays[0].error(f"{strays[0].text('image')!r} is not in index.csv; mend the name, or remove its rows")
    return objects


def _box(row: Row) -> list[float]:
    return [row.number("x"), row.number("y"), row.number("width", positive=True), row.number("height", positive=True)]
