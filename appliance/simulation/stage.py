"""Commands for the simulated microscope, and what it tells of itself."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field


class StageCommand(BaseModel):
    """Any command takes the microscope over, unless `automatic` hands it back."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    right_um: float = Field(default=0, ge=-10_000, le=10_000, description="Moves the view to the right by this much.")
    down_um: float = Field(default=0, ge=-10_000, le=10_000, description="Moves the view down by this much.")
    focus_um: float = Field(default=0, ge=-1000, le=1000, description="Turns the focus by this much.")
    new_sample: bool = Field(default=False, description="Fills the chamber with another sample.")
    automatic: bool = Field(default=False, description="Lets the microscope move by itself again.")


@dataclass(frozen=True)
class StageState:
    """`filling` changes whenever the chamber gets another sample, whose truth follows it."""

    x_um: float
    y_um: float
    defocus_um: float
    is_automatic: bool
    filling: int
    cells_per_ml: float
    viability: float
    chamber: str
    dilution: float
