"""`[web]`: where the pages are served, and how they are reached."""

from pathlib import Path

from pydantic import Field

from appliance.config.section import Section

DEFAULT_PORT = 8420


class Web(Section):
    host: str = "127.0.0.1"
    port: int = Field(DEFAULT_PORT, ge=0, le=65535)
    names: tuple[str, ...] = ()
    certificate: Path | None = None
    key: Path | None = None
    behind_proxy: bool = False
