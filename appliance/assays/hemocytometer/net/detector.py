"""Finds the cells and debris of a field, at whatever size they have."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.assays.hemocytometer.doubts import CLEAR_SCORE, FEWEST_TO_JUDGE_SIZE, are_blurred
from appliance.assays.hemocytometer.net.dye import shows_dye
from appliance.assays.hemocytometer.net.maps import CELL, Spots, without_doubles
from appliance.assays.hemocytometer.net.scale import best_view
from appliance.imaging.frame import Frame
from appliance.vision.clumps import LEAST_SCORE_IN_A_CLUMP, sure_company
from appliance.vision.network import Network

LEAST_SCORE = 0.48
# A faint peak against one or two cells is more often a bleb, or a second mark on one of them, than a cell.
LEAST_SCORE_BESIDE_A_CELL = 0.6

# A clear field has a few dozen faint peaks at most.
_MANY_FAINT, _FAINT_SHARE = 60, 0.3


@dataclass(frozen=True)
class Detection:
    """`is_unclear` says that many cells were too faint or blurred to decide on, so the count is too low."""

    objects: list[FoundObject]
    is_unclear: bool
    zoom: float | None  # at which cells were surely seen


def find_cells(
    frame: Frame, network: Network, dye: Literal["auto", "yes", "no"], likely_zoom: float | None = None
) -> Detection:
    view = best_view(frame, network, likely_zoom)
    spots = _accepted(view.spots)
    spots = spots[np.argsort(spots.centres[:, 1], kind="stable")]
    dyed = shows_dye(view, spots[~spots.is_debris]) if dye == "auto" else dye == "yes"
    objects = objects_of(spots, dyed)
    return Detection(
        objects, _is_unclear(frame, view.spots, spots[~spots.is_debris]), view.zoom if view.surely_shows_cells else None
    )


def objects_of(spots: Spots, dyed: bool) -> list[FoundObject]:
    labels = np.where(spots.is_debris, "debris", np.where(spots.dead > 0.5, "dead", "live") if dyed else "cell")
    # A cell that may be either live or dead is as doubtful as one that may not be there.
    scores = np.where(dyed & ~spots.is_debris, np.minimum(spots.scores, 0.5 + abs(spots.dead - 0.5)), spots.scores)
    corners = (spots.centres - spots.diameters[:, None] / 2).round(1)
    rows = zip(
        corners.tolist(), spots.diameters.round(1).tolist(), labels.tolist(), scores.round(3).tolist(), strict=True
    )
    return [
        FoundObject(number, x, y, diameter, diameter, label, score, counted=label != "debris")
        for number, ((x, y), diameter, label, score) in enumerate(rows, start=1)
    ]


def typical_diameter(frame: Frame, network: Network) -> float | None:
    """The median cell's diameter in the frame's pixels, or None where there is no cell."""
    spots = _accepted(best_view(frame, network).spots)
    diameters = spots.diameters[~spots.is_debris]
    return float(np.median(diameters)) if len(diameters) else None


def _accepted(spots: Spots) -> Spots:
    sure_debris = spots.is_debris & (spots.scores >= LEAST_SCORE)
    cells = without_doubles(spots[(spots.kinds == CELL) & (spots.scores >= LEAST_SCORE_IN_A_CLUMP)])
    sure_others, in_clump = sure_company(cells.centres, cells.diameters, cells.scores >= LEAST_SCORE)
    least = np.where(sure_others > 0, LEAST_SCORE_BESIDE_A_CELL, LEAST_SCORE)
    return without_doubles(cells[(cells.scores >= least) | in_clump] + spots[sure_debris])


def _is_unclear(frame: Frame, spots: Spots, cells: Spots) -> bool:
    if len(cells) and np.median(cells.scores) >= CLEAR_SCORE:
        return False
    faint = np.count_nonzero((spots.kinds == CELL) & (spots.scores >= LEAST_SCORE_IN_A_CLUMP)) - len(cells)
    if faint >= max(_MANY_FAINT, _FAINT_SHARE * len(cells)):
        return True
    return len(cells) >= FEWEST_TO_JUDGE_SIZE and are_blurred(frame.eight_bit, float(np.median(cells.diameters)))
