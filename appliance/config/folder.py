"""`[[folder]]`: a watched folder, and how its pictures are analysed."""

from pathlib import Path
from typing import Any

from pydantic import Field

from appliance.config.section import Section


class Analysis(Section):
    """The keys that stand at the top level for the whole bench, and in a `[[folder]]` for that folder."""

    assay: str | None = Field(default=None, min_length=1)
    method: str | None = Field(default=None, min_length=1)
    um_per_px: float | None = Field(default=None, ge=0.001, le=1000)
    settings: dict[str, Any] = Field(default_factory=dict)


class Folder(Analysis):
    """Without `poll`, a folder is polled if it lies on a network share."""

    path: Path
    protocol: str | None = Field(default=None, min_length=1)
    sample_pattern: str | None = None
    output: Path | None = None
    poll: bool | None = None
