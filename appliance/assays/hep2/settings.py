"""What the bench tells the assay."""

from pydantic import Field

from appliance.assays.declaration import AssaySettings
from appliance.vision.channel_choice import ChannelSetting


class Hep2Settings(AssaySettings):
    negative_control: float | None = Field(
        default=None,
        ge=0,
        title="Negative control's signal",
        description="The signal of this run's negative control, at the same exposure. A slide fills it in.",
    )
    positive_control: float | None = Field(
        default=None,
        ge=0,
        title="Positive control's signal",
        description="The signal of this run's positive control, at the same exposure. A slide fills it in.",
    )
    channel: ChannelSetting = Field(
        default="green",
        title="Antibody's channel",
        description="The channel that shows the conjugate: its colour, number or name. Green also means FITC.",
    )
    bit_depth: int | None = Field(
        default=None,
        ge=8,
        le=16,
        title="Camera's bits",
        description="How many bits the camera fills in a 16-bit file. Left empty, it is 12 unless values span more.",
    )
    goal: int = Field(
        default=50,
        ge=1,
        le=100_000,
        title="Cells a well",
        description="Hands-free capture stops here, so that the next well's fields do not join this one's.",
    )
    crop: bool = Field(
        default=False, title="One cut-out cell", description="The image is one cell, classed even if it is very dim."
    )
