"""A tubule's nuclei as a table, with where each lies. Lengths are in µm."""

from dataclasses import dataclass, fields

import numpy as np

from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.elongated import find_heads
from appliance.assays.testis.germ_net import WORKING_UM_PER_PX, Tissue
from appliance.imaging.frame import Array
from appliance.vision.binary import depth_in
from appliance.vision.shape import Shape, shape_of


@dataclass(frozen=True)
class Cells:
    """`centres` are from the tubule's own, and `depths` from its wall. Elongated spermatids have no `diameters`."""

    kinds: Array
    centres: Array
    angles: Array
    depths: Array
    diameters: Array

    def __len__(self) -> int:
        return len(self.kinds)

    def of(self, *kinds: Kind) -> "Cells":
        chosen = np.isin(self.kinds, kinds)
        return Cells(*(getattr(self, each.name)[chosen] for each in fields(self)))


def cells_of(tissue: Tissue) -> tuple[Cells, list[Shape]]:
    """The outlined nuclei come first, in their order, and have shapes."""
    tubule, nuclei = tissue.layers > 0, tissue.nuclei
    shapes = [shape_of(mask) for _, _, mask in nuclei.each()]
    heads, directions = find_heads(tissue)
    centres = np.r_[np.array([each.centre for each in shapes]).reshape(-1, 2) + nuclei.boxes[:, :2], heads]
    columns, rows = centres.astype(int).T
    cells = Cells(
        np.r_[tissue.kinds, np.full(len(heads), Kind.ELONGATED_SPERMATID)],
        (centres - shape_of(tubule).centre) * WORKING_UM_PER_PX,
        np.r_[[each.angle for each in shapes], directions],
        depth_in(tubule)[rows, columns] * WORKING_UM_PER_PX,
        np.r_[[each.diameter for each in shapes], np.zeros(len(heads))] * WORKING_UM_PER_PX,
    )
    return cells, shapes
