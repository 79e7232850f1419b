"""How much of a counted suspension to take, and how much medium to add."""

from dataclasses import dataclass

from appliance.errors import UsageError

SMALLEST_PIPETTED_ML = 0.002


@dataclass(frozen=True)
class Mixture:
    stock_ml: float
    medium_ml: float
    final_ml: float
    cells: float
    dilution: float
    warnings: list[str]


def mixture_for(stock_per_ml: float, target_per_ml: float, final_ml: float | None, in_hand_ml: float | None) -> Mixture:
    """Makes `final_ml` at the target density, or without it, dilutes all the stock in hand."""
    if target_per_ml > stock_per_ml:
        raise UsageError("the target is denser than the stock; spin the cells down and count again")
    dilution = stock_per_ml / target_per_ml
    if final_ml is None:
        if in_hand_ml is None:
            raise UsageError("give the volume to make, or the volume of stock in hand")
        stock_ml, final_ml = in_hand_ml, in_hand_ml * dilution
    else:
        stock_ml = final_ml / dilution
    if in_hand_ml is not None and stock_ml > in_hand_ml * (1 + 1e-9):
        raise UsageError(f"that takes {stock_ml:.3g} mL of stock; what is in hand makes {in_hand_ml * dilution:.3g} mL")
    too_little = "Under 2 µL cannot be pipetted well. Dilute the stock first, or make more."
    warnings = [too_little] if stock_ml < SMALLEST_PIPETTED_ML else []
    return Mixture(stock_ml, final_ml - stock_ml, final_ml, final_ml * target_per_ml, dilution, warnings)
