"""What the bench tells the assay."""

from pydantic import Field

from appliance.assays.declaration import AssaySettings


class TestisSettings(AssaySettings):
    __test__ = False  # pytest goes by the name

    oblique_above: float = Field(
        default=1.5,
        ge=1.05,
        le=10,
        title="Oblique above",
        description="A tubule whose length is more than this many times its width is oblique, and left out of means.",
    )
