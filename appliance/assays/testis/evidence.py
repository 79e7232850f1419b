"""What a histologist looks for in a tubule, as numbers."""

from dataclasses import dataclass

import numpy as np

from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.cells import Cells
from appliance.assays.testis.elongated import orientation_statistics
from appliance.assays.testis.haralick import STATISTICS
from appliance.imaging.frame import Array

_FEWEST = 8  # cells, for a share or a median
_INWARDS_UM, _ASIDE_UM = 3, 8
_ON_THE_WALL_UM = 8


@dataclass(frozen=True)
class Evidence:
    """Each field is a measure of the same name, and None where too few cells show it."""

    spermatogonia: int
    spermatocytes: int
    round_spermatids: int
    elongating_spermatids: int
    elongated_spermatids: int
    sertoli_cells: int
    elongated_deep_share: float | None  # among the round spermatids, and not on their lumen's side
    spermatocyte_size_ratio: float | None  # their nuclei's diameter over the round spermatids'
    lined_wall_share: float  # under spermatogonia or preleptotenes
    orientation_entropy: float | None


def evidence_of(cells: Cells, wall_um: float) -> Evidence:
    gonia, cytes = cells.of(Kind.SPERMATOGONIUM), cells.of(Kind.SPERMATOCYTE)
    rounds, heads = cells.of(Kind.ROUND_SPERMATID), cells.of(Kind.ELONGATED_SPERMATID)
    entropies = orientation_statistics(heads.centres, heads.angles)[:, STATISTICS.index("entropy")]
    return Evidence(
        len(gonia),
        len(cytes),
        len(rounds),
        len(cells.of(Kind.ELONGATING_SPERMATID)),
        len(heads),
        len(cells.of(Kind.SERTOLI)),
        _rounded(_is_deep(heads, rounds).mean()) if min(len(heads), len(rounds)) >= _FEWEST else None,
        _rounded(_full_size(cytes) / _full_size(rounds)) if min(len(cytes), len(rounds)) >= _FEWEST else None,
        _rounded(gonia.diameters[gonia.depths < _ON_THE_WALL_UM].sum() / wall_um),
        _rounded(entropies.mean()) if len(heads) >= _FEWEST else None,
    )


def _is_deep(heads: Cells, rounds: Cells) -> Array:
    """Whether a round spermatid lies in each head's way to the lumen."""
    inwards = rounds.depths - heads.depths[:, None]
    aside_squared = np.square(heads.centres[:, None] - rounds.centres).sum(axis=2) - inwards**2
    is_deep: Array = ((inwards > _INWARDS_UM) & (aside_squared < _ASIDE_UM**2)).any(axis=1)
    return is_deep


def _full_size(cells: Cells) -> float:
    """The section grazes many nuclei, so the median is too small."""
    return float(np.quantile(cells.diameters, 0.7))


def _rounded(value: float) -> float:
    return round(float(value), 3)
