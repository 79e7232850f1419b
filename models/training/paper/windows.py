"""Which of a field's windows are cells, which are background, and which of them to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.assays.hemocytometer.paper.features import Feature
from appliance.assays.hemocytometer.paper.search import SIZES, Level
from appliance.imaging.frame import Array
from models.training.paper.fields import Field

# A cell's diameter over the level's.
_FITS = (0.68, 1.5)
_FAR_TOO_SMALL = 0.58
# A window's distance from a cell's centre, in diameters.
_CENTRED = 0.2
_OFF_CENTRE = 0.4
_SUPPRESSED = 0.65  # nearer than this, a false find is harmless: the true one suppresses it


@dataclass(frozen=True)
class Windows:
    """Feature rows, whether each is a cell, and the cross-validation fold of its field."""

    rows: Array
    is_cell: Array
    folds: Array

    def __getitem__(self, chosen: Array) -> "Windows":
        return Windows(self.rows[chosen], self.is_cell[chosen], self.folds[chosen])


def joined(parts: Sequence[Windows]) -> Windows:
    return Windows(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.is_cell for part in parts]),
        np.concatenate([part.folds for part in parts]),
    )


def label_windows(field: Field, level: Level) -> tuple[Array, Array]:
    """The indices of the best window on each cell of the level's size, and of the windows that are surely no cell."""
    centres = level.centres
    if len(centres) == 0:
        return np.zeros(0, int), np.zeros(0, int)
    is_finest = level.diameter_px == SIZES[0] * field.typical_diameter_px
    background = np.ones(len(centres), bool)
    if is_finest:  # on a coarser level an unboxed clump is background: it must not pass for one large cell
        x, y = np.minimum(centres.astype(int), (field.frame.width - 1, field.frame.height - 1)).T
        background = ~field.unlabelled[y, x]
    cells = []
    cells_near = np.zeros(len(centres), int)
    for box, diameter in zip(field.boxes, field.diameters_px, strict=True):
        size = diameter / level.diameter_px
        if size < _FAR_TOO_SMALL and not is_finest:
            continue
        distances = np.hypot(*(centres - box[:2] - box[2:] / 2).T)
        background &= distances > _OFF_CENTRE * max(diameter, level.diameter_px)
        cells_near += distances < _SUPPRESSED * max(diameter, level.diameter_px)
        if _FITS[0] <= size <= _FITS[1] and distances.min() <= _CENTRED * level.diameter_px:
            cells.append(distances.argmin())
    return np.array(cells, int), np.flatnonzero(background & (cells_near != 1))  # between two, it would hide both


def describe(feature: Feature, level: Level, cells: Array, background: Array, fold: int) -> list[Windows]:
    chosen = np.union1d(cells, background)
    if len(chosen) == 0:
        return []
    rows = np.concatenate(list(feature.batches(level.image, level.corners[chosen])))
    return [Windows(rows, np.isin(chosen, cells), np.full(len(chosen), fold))]
