"""The cells of the `train` part of the HEp-2 sets. Those of whole fields are model-labelled."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from appliance.assays.hep2.close_ups import view_diameters
from appliance.assays.hep2.labels import MITOTIC, NEGATIVE
from appliance.imaging.frame import Array
from appliance.vision.fluorescence import find_nuclei
from appliance.vision.network import shipped_network
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of

# hep2-i3a-fields names no patterns. These follow from the mitotic cells, whose chromatin is bright or dark.
_FIELD_PATTERNS = {
    f"field{number}": pattern
    for pattern, numbers in {
        "homogeneous": (14, 20, 25, 40, 50, 64, 68, 77, 101, 117, 129, 133),
        "speckled": (153, 157, 181, 190),
    }.items()
    for number in numbers
}
_SCALE_BAR = (260, 45)  # the far corner of where one may be burnt in
_MITOTIC = Path(__file__).with_name("mitotic.csv")


@dataclass(frozen=True)
class Cell:
    picture: Array
    centre: tuple[float, float]
    diameter: float
    label: str
    group: str
    is_cut_out: bool = False


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _training_images(folder: Path) -> Iterator[tuple[dict[str, str], Array]]:
    for row in _rows(folder / "index.csv"):
        if row["split"] == "train":
            yield row, cv2.imread(str(folder / "images" / row["image"]))[..., 1].copy()


def _cell_at(plane: Array, centre: Array, diameter: float, label: str, group: str) -> Cell:
    left, top = np.maximum(centre - 1.1 * diameter, 0).astype(int)
    right, bottom = (centre + 1.1 * diameter).astype(int)
    picture = plane[top:bottom, left:right].astype(np.float32)
    return Cell(picture, (centre[0] - left, centre[1] - top), float(diameter), label, group)


def _cells_of_field(plane: Array, outlines: Outlines, row: dict[str, str], pattern: str | None) -> Iterator[Cell]:
    shapes = [shape_of(mask) for _, _, mask in outlines.each()]
    if not shapes:
        return
    centres = outlines.boxes[:, :2] + [shape.centre for shape in shapes]
    diameters = np.array([shape.diameter for shape in shapes])
    views = view_diameters(diameters)
    usual = np.median(views)
    is_plain = (diameters > 0.75 * usual) & (diameters < 1.45 * usual) & [shape.solidity > 0.86 for shape in shapes]
    is_plain &= (centres - usual > _SCALE_BAR).any(axis=1)
    for mark in _rows(_MITOTIC):
        if mark["image"] == row["image"]:
            centre = np.array([mark["x"], mark["y"]], float)
            is_plain &= np.linalg.norm(centres - centre, axis=1) > 0.7 * usual
            yield _cell_at(plane, centre, usual, MITOTIC, row["group"])
    if pattern:
        for centre, view in zip(centres[is_plain], views[is_plain], strict=True):
            yield _cell_at(plane, centre, view, pattern, row["group"])


def cut_out_cells(data: Path) -> Iterator[Cell]:
    folder = data / "hep2-i3a-cells"
    for row, plane in _training_images(folder):
        shape = shape_of(cv2.imread(str(folder / "parts" / row["image"]), cv2.IMREAD_GRAYSCALE) > 0)
        yield Cell(plane.astype(np.float32), shape.centre, shape.diameter, row["label"], row["group"], is_cut_out=True)


def masked_cells(data: Path) -> Iterator[Cell]:
    folder = data / "hep2-i3a-fields"
    for row, plane in _training_images(folder):
        mask = cv2.imread(str(folder / "parts" / row["image"]), cv2.IMREAD_GRAYSCALE)
        outlines = Outlines.of_mask(cv2.connectedComponents(mask, connectivity=4)[1])
        yield from _cells_of_field(plane, outlines, row, _FIELD_PATTERNS.get(row["group"]))


def outlined_cells(data: Path) -> Iterator[Cell]:
    """Each takes its field's pattern."""
    for row, plane in _training_images(data / "hep2-agh-fields"):
        if row["label"] != NEGATIVE:
            outlines = find_nuclei(plane, shipped_network("hep2-net"), crop=False)
            yield from _cells_of_field(plane, outlines, row, row["label"])
