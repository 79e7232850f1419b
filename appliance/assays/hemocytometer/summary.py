"""The numbers of a field or a sample, from counts and areas."""

from collections.abc import Sequence

from appliance.assays.findings import Summary
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.chambers import CHAMBERS
from appliance.statistics import binomial_interval, poisson_interval

MM3_PER_ML = 1000


def concentration(key: str, count: int | None, area_mm2: float | None, settings: HemocytometerSettings) -> Summary:
    """Cells per mL of the undiluted sample under `key`, with the exact Poisson interval."""
    if count is None or not area_mm2 or settings.chamber is None or settings.dilution is None:
        return dict.fromkeys((key, f"{key}_low", f"{key}_high"))
    per_cell = settings.dilution * MM3_PER_ML / (area_mm2 * CHAMBERS[settings.chamber].depth_mm)
    low, high = poisson_interval(count)
    return {key: count * per_cell, f"{key}_low": low * per_cell, f"{key}_high": high * per_cell}


def viability(live: int | None, dead: int | None) -> Summary:
    if live is None or dead is None or live + dead == 0:
        return {"live": live, "dead": dead, "viability": None, "viability_low": None, "viability_high": None}
    low, high = binomial_interval(live, live + dead)
    return {"live": live, "dead": dead, "viability": live / (live + dead), "viability_low": low, "viability_high": high}


def pool(fields: Sequence[Summary], settings: HemocytometerSettings) -> Summary:
    """A sample's numbers: all its cells over all its area, never a mean of concentrations.

    Once any field has an area, those without one are left out, so that the count and the area that
    are shown give the concentration that is shown. `fields` says how many went in.
    """
    used = [field for field in fields if field.get("area_mm2")] or list(fields)
    count, area_mm2 = int(_total(used, "count")), _total(used, "area_mm2") or None
    # An empty field shows no dye, yet it is part of the volume. Cells of unknown state spoil the share.
    occupied = [field for field in used if field.get("count")] or used
    is_dyed = bool(occupied) and all(field.get("live") is not None for field in occupied)
    live, dead = (int(_total(used, "live")), int(_total(used, "dead"))) if is_dyed else (None, None)
    left_out = f", leaving out {len(fields) - len(used)} with no known area" if len(used) < len(fields) else ""
    return {
        "count": count if fields else None,
        **viability(live, dead),
        "area_mm2": area_mm2,
        "counted_in": f"{len(used)} field{'' if len(used) == 1 else 's'}{left_out}",
        **concentration("cells_per_ml", count, area_mm2, settings),
        **concentration("live_cells_per_ml", live, area_mm2, settings),
        **{key: _mean_over_cells(used, key) for key in ("diameter_um", "diameter_px", "in_clumps")},
        "fields": len(used),
    }


def _number(field: Summary, key: str) -> float:
    return float(field.get(key) or 0)


def _total(fields: Sequence[Summary], key: str) -> float:
    return sum(_number(field, key) for field in fields)


def _mean_over_cells(fields: Sequence[Summary], key: str) -> float | None:
    known = [field for field in fields if field.get(key) is not None]
    cells = _total(known, "count")
    return sum(_number(field, key) * _number(field, "count") for field in known) / cells if cells else None
