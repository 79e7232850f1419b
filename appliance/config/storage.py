"""`[storage]`: how long things are kept, and how much of the disk stays free."""

from pydantic import Field

from appliance.config.section import Section


class Storage(Section):
    keep_days: int | None = Field(default=None, ge=1, le=100_000)
    least_free_mb: int = Field(default=200, ge=10)
