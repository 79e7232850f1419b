"""A folder of labelled images: images/, index.csv and, where there are boxes, objects.csv."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import UsageError
from appliance.imaging.frame import Array


@dataclass(frozen=True)
class LabelledImage:
    """`boxes` is (n, 4): x, y, width, height. It is None where the set has no objects.csv."""

    path: Path
    split: str
    group: str
    um_per_px: float | None
    boxes: Array | None
    labels: list[str]


def read_dataset(folder: Path, split: str | None = None) -> list[LabelledImage]:
    has_boxes = (folder / "objects.csv").exists()
    objects = defaultdict(list)
    for row in _rows(folder / "objects.csv") if has_boxes else []:
        objects[row["image"]].append(row)
    images = []
    for row in _rows(folder / "index.csv"):
        rows = objects[row["image"]]
        boxes = np.array([[float(each[key]) for key in ("x", "y", "width", "height")] for each in rows])
        images.append(
            LabelledImage(
                path=folder / "images" / row["image"],
                split=row.get("split", ""),
                group=row.get("group", ""),
                um_per_px=float(row["um_per_px"]) if row.get("um_per_px") else None,
                boxes=boxes.reshape(-1, 4) if has_boxes else None,
                labels=[each["label"] for each in rows],
            )
        )
    return [image for image in images if split in (None, image.split)]


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise UsageError(f"{path} is missing")
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
