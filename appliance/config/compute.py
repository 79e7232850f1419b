"""`[compute]`: what the networks run on."""

from pydantic import Field

from appliance.config.section import Section


class Compute(Section):
    """Without `threads`, they follow the cores that the process may use."""

    threads: int | None = Field(default=None, ge=1, le=256)
    provider: str = "CPUExecutionProvider"
