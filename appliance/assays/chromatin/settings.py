"""What the bench tells the assay."""

from pydantic import Field

from appliance.assays.declaration import AssaySettings


class ChromatinSettings(AssaySettings):
    crop: bool = Field(
        default=False,
        title="One cut-out cell",
        description="The image is of one cell. Its middle nucleus alone is measured, even if it touches the edge.",
    )
