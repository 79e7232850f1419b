"""Whether a machine may stage a tubule, and the stage that table 2 of Xu et al. (2021) suggests."""

import numpy as np

from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.cells import Cells
from appliance.assays.testis.evidence import Evidence
from appliance.assays.testis.stages import UNSPLIT
from appliance.imaging.frame import Array

NOT_SEMINIFEROUS, TOO_FEW = "not a seminiferous epithelium", "too few germ cells"
_SURE = 0.7
_SPERMATIDS = (Kind.ROUND_SPERMATID, Kind.ELONGATING_SPERMATID, Kind.ELONGATED_SPERMATID)
_FEWEST_SPERMATOCYTES, _FEWEST_SPERMATIDS = 10, 20
_MOST_FOREIGN = 0.35
_SECTORS = 8
_LAYERS_APART_UM = 7
_FURTHEST_SPERMATOCYTES_UM = 32


def obstacle(cells: Cells, chances: Array) -> str | None:
    """Why the tubule gets no stage from a machine, if so. `chances` are those of its nuclei's kinds."""
    cytes, spermatids = cells.of(Kind.SPERMATOCYTE), cells.of(*_SPERMATIDS)
    if len(cells.of(Kind.OTHER)) > max(_MOST_FOREIGN * np.count_nonzero(cells.diameters), _FEWEST_SPERMATOCYTES):
        return NOT_SEMINIFEROUS
    if len(cytes) >= _FEWEST_SPERMATOCYTES and chances.mean() < _SURE:
        return "cells unclear"
    if len(cytes) < _FEWEST_SPERMATOCYTES or len(spermatids) < max(_FEWEST_SPERMATIDS, 0.4 * len(cytes)):
        return TOO_FEW
    outer, inner = np.median(cytes.depths), np.median(spermatids.depths)
    is_layered = outer < _FURTHEST_SPERMATOCYTES_UM and inner - outer > _LAYERS_APART_UM
    if not is_layered or min(_sectors_with(cytes), _sectors_with(spermatids)) < _SECTORS - 2:
        return "germ cells not in layers"
    return None


def _sectors_with(cells: Cells) -> int:
    return len(np.unique(np.arctan2(*cells.centres.T) // (2 * np.pi / _SECTORS)))


def suggestion(seen: Evidence) -> tuple[str | None, str]:
    """The stage, or None where the evidence is mixed, and the reason in words."""
    young = seen.round_spermatids + seen.elongating_spermatids
    if seen.round_spermatids < 0.5 * seen.spermatocytes:
        return "IX-XII", "few round spermatids or none"
    if seen.elongating_spermatids > 0.6 * young:
        return "IX-XII", "spermatids no longer round"
    if seen.round_spermatids < seen.spermatocytes or seen.elongating_spermatids > 0.25 * young:
        return None, "unclear whether the spermatids are round"
    size, deep, lined = seen.spermatocyte_size_ratio or 0, seen.elongated_deep_share or 0, seen.lined_wall_share
    if seen.elongated_spermatids < 0.04 * seen.round_spermatids:  # those of stage IX can still look round
        return None, "round spermatids and no elongated ones: late VIII or IX"
    if seen.elongated_spermatids < 0.2 * seen.round_spermatids:
        if size > 1.3 and lined > 0.2:
            return "late VIII", "round spermatids; the elongated ones are mostly shed"
        return None, "round spermatids, but few elongated ones and no row of preleptotenes"
    if (deep > 0.3 and lined < 0.25) or (deep > 0.1 and lined < 0.08):
        return "I-V", "round spermatids, with elongated ones deep among them"
    if size < 1.2 and lined < 0.15:
        return "I-V", "round spermatids and small pachytenes"
    if deep > 0.15 or size < 1.25 or lined < 0.08:
        return None, "round spermatids; unclear whether the elongated ones have reached the lumen"
    at_lumen = "round spermatids, with elongated ones at the lumen"
    if lined > 0.3:
        return "VII-mVIII", f"{at_lumen}; a row of preleptotenes"
    if lined < 0.22 and size < 1.4:
        return "VI", f"{at_lumen}; no row of preleptotenes"
    return UNSPLIT, at_lumen
