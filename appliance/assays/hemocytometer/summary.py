"""The numbers of a field or a sample, from counts and areas."""

from collections.abc import Sequence

from appliance.assays.findings import Summary
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.assays.summaries import known_values, total_count, with_interval
from appliance.chambers import CHAMBERS
from appliance.statistics import binomial_interval, poisson_interval

MM3_PER_ML = 1000


def concentration(key: str, count: int | None, area_mm2: float | None, settings: HemocytometerSettings) -> Summary:
    """Cells per mL of the undiluted sample under `key`, with the exact Poisson interval."""
    if count is None or not area_mm2 or settings.chamber is None or settings.dilution is None:
        return with_interval(key, None)
    per_cell = settings.dilution * MM3_PER_ML / (area_mm2 * CHAMBERS[settings.chamber].depth_mm)
    return with_interval(key, [each * per_cell for each in (count, *poisson_interval(count))])


def viability(live: int | None, dead: int | None) -> Summary:
    counts: Summary = {"live": live, "dead": dead}
    if live is None or dead is None or live + dead == 0:
        return counts | with_interval("viability", None)
    return counts | with_interval("viability", (live / (live + dead), *binomial_interval(live, live + dead)))


def pool(fields: Sequence[Summary], settings: HemocytometerSettings) -> Summary:
    """A sample's numbers: all its cells over all its area, never a mean of concentrations.

    Once any field has an area, those without one are left out, so that the count and the area that
    are shown give the concentration that is shown. `fields` says how many went in.
    """
    used = [field for field in fields if field.get("area_mm2")] or list(fields)
    count, area_mm2 = total_count(used, "count"), sum(known_values(used, "area_mm2")) or None
    # An empty field shows no dye, yet it is part of the volume. Cells of unknown state spoil the share.
    occupied = [field for field in used if field.get("count")] or used
    is_dyed = bool(occupied) and all(field.get("live") is not None for field in occupied)
    live, dead = (total_count(used, "live"), total_count(used, "dead")) if is_dyed else (None, None)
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


def _mean_over_cells(fields: Sequence[Summary], key: str) -> float | None:
    known = [field for field in fields if field.get(key) is not None]
    cells = total_count(known, "count")
    return sum(float(field[key] or 0) * int(field["count"] or 0) for field in known) / cells if cells else None
