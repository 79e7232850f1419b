"""Count until precise: what a sample's pooled numbers say about going on."""

import math
from dataclasses import dataclass
from typing import Literal

from appliance.assays.findings import Summary
from appliance.pipeline.pooling import Progress
from appliance.statistics import poisson_interval

USUAL_PRECISION = 0.1  # about 400 cells
# Shares of the floor that the cells cover. For cells of 15 µm they are 20, 110 and 280 a square millimetre.
THIN, SUITABLE, DENSE = 0.0035, 0.02, 0.05
USUAL_DIAMETER_UM = 15.0
THIN_PER_MM2 = 20  # above this, small cells add up soon enough however little they cover
_Z = 1.96


@dataclass(frozen=True)
class Advice:
    """`precision` is the longer arm of the 95% interval over the count, None without cells.

    For an assay with a goal, `is_precise` says that it is reached, and `precision` is None.
    `dilution` is the one that would suit, as final volume over sample volume; below 1 the sample needs concentrating.
    """

    is_precise: bool
    precision: float | None
    cells_wanted: int
    density: Literal["thin", "suitable", "dense"] | None
    dilution: float | None
    messages: list[str]
    cells: int


def advise(pooled: Summary, dilution: float | None, wanted: float = USUAL_PRECISION) -> Advice:
    """`dilution` is the sample's present one, and `wanted` the precision: 0.1 for within 10%."""
    count, cells_wanted = int(pooled.get("count") or 0), cells_for(wanted)
    precision = _precision(count) if count else None
    # A count whose concentration is withheld is not a precise result.
    is_precise = count >= cells_wanted and pooled.get("cells_per_ml", 0) is not None
    if is_precise:
        messages = [f"Precise enough: within {_precision(count):.1%}, from {count} cells."]
    elif count >= cells_wanted:
        messages = [f"{count} cells would be enough, but they give no concentration."]
    else:
        messages = [f"{count} of {cells_wanted} cells, for a count within {100 * wanted:g}%."]
    if not (area_mm2 := float(pooled.get("area_mm2") or 0)):
        return Advice(is_precise, precision, cells_wanted, None, None, messages, count)

    cell_mm2 = math.pi / 4 * (float(pooled.get("diameter_um") or USUAL_DIAMETER_UM) / 1000) ** 2
    low, high = (limit / area_mm2 for limit in poisson_interval(count))
    is_thin = high < min(THIN_PER_MM2, THIN / cell_mm2) and not is_precise
    if not is_thin and low * cell_mm2 <= DENSE:
        return Advice(is_precise, precision, cells_wanted, "suitable", None, messages, count)
    # With no cell seen, the interval's upper end gives the least that has to change.
    factor = (count / area_mm2 or high) / min(SUITABLE / cell_mm2, 5 * THIN_PER_MM2 if is_thin else math.inf)
    suits = _round_figure(factor * dilution) if dilution else None
    messages.append(_thin_message(suits) if is_thin else _dense_message(suits, factor))
    return Advice(is_precise, precision, cells_wanted, "thin" if is_thin else "dense", suits, messages, count)


def advise_on_goal(progress: Progress, side: int) -> Advice:
    """Where two slides are read, each has the goal to itself, and `side` is the one on the stage."""
    slides, wanted = progress.by_slide, progress.wanted
    cells, where = (slides[side - 1], f" on slide {side}") if slides else (progress.counted, "")
    message = f"Enough: {cells} cells{where}." if cells >= wanted else f"{cells} of {wanted} cells{where}."
    if slides and min(slides) < wanted <= cells:
        message += f" Finish, or press Slide {3 - side} and then put that slide on."
    return Advice(cells >= wanted, None, wanted, None, None, [message], cells)


def cells_for(precision: float) -> int:
    """The fewest cells whose exact interval is that tight."""
    count = max(1, int((_Z / precision) ** 2))
    while _precision(count) > precision:
        count += 1
    return count


def _precision(count: int) -> float:
    return poisson_interval(count)[1] / count - 1


def _round_figure(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(value))
    return min((step * decade for step in (1, 2, 5, 10)), key=lambda figure: abs(math.log(figure / value)))


def _in_volumes(dilution: float) -> str:
    """The forms ask for volumes, as a factor alone means two things at the bench."""
    return f"a dilution of {dilution:g} ({f'1+{dilution - 1:g}' if dilution > 1 else 'undiluted'})"


def _dense_message(suits: float | None, factor: float) -> str:
    cure = f"Use {_in_volumes(suits)} in all" if suits else f"Dilute it another {_round_figure(factor):g}-fold"
    return f"The sample is too dense: cells may hide each other. {cure}."


def _thin_message(suits: float | None) -> str:
    if suits is None:
        cure = "Dilute it less, or spin it down"
    elif suits >= 1:
        cure = f"Use {_in_volumes(suits)}"
    else:
        cure = f"Spin it down, resuspend it in 1/{1 / suits:g} of its volume and count it undiluted"
    return f"The sample is too thin for a quick count. {cure}."
