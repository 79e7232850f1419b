"""What the bench tells the assay."""

from typing import Literal

from pydantic import Field

from appliance.assays.declaration import AssaySettings


class NucleiSettings(AssaySettings):
    channel: Literal["auto", "red", "green", "blue"] = Field(
        default="auto",
        title="Nuclear channel",
        description="The channel that shows the nuclei. With auto it is blue if that is lit, and else the brightest.",
    )
    border: Literal["all", "top-left", "whole"] = Field(
        default="all",
        title="Border rule",
        description="Which nuclei count: all, those not cut by the right or bottom edge, or only whole ones.",
    )
