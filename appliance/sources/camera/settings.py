"""What can be set on a Basler camera. Whatever is left unset stays as the camera has it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

_Ratio = Annotated[float, Field(gt=0, le=16)]
Features = dict[str, bool | int | float | str | None]


class BaslerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    exposure_ms: float | None = Field(default=None, gt=0, le=1000, title="Exposure", description="In milliseconds.")
    gain_db: float | None = Field(default=None, ge=0, le=48, title="Gain", description="In decibels.")
    white_balance: tuple[_Ratio, _Ratio, _Ratio] | None = Field(
        default=None, title="White balance", description="The factors for red, green and blue."
    )
    region: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None = Field(
        default=None, title="Region", description="Left, top, width and height on the sensor, in pixels."
    )
    pixel_format: str | None = Field(
        default=None, title="Pixel format", description="As pylon names it: Mono8, Mono12, BayerRG8, RGB8 and so on."
    )
    features: Features = Field(
        default={}, title="Other features", description="Any of pylon's features by name, set last and in order."
    )
    gige: bool = Field(
        default=False, title="GigE", description="Look on the network instead of USB. The search is a broadcast."
    )
