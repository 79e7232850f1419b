"""What the bench tells the assay."""

from typing import Literal

from pydantic import Field

from appliance.assays.declaration import AssaySettings
from appliance.vision.channel_choice import AUTO, ChannelSetting


class NucleiSettings(AssaySettings):
    channel: ChannelSetting = Field(
        default=AUTO,
        title="Nuclear channel",
        description="The channel that shows the nuclei: its number, name or colour. With auto, Scopeside chooses.",
    )
    border: Literal["all", "top-left", "whole"] = Field(
        default="all",
        title="Border rule",
        description="Which nuclei count: all, those not cut by the right or bottom edge, or only whole ones.",
    )
