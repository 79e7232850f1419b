"""How far a slide is."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class JobStatus:
    """It has an `id` once it is copied. `done` of `total` are bytes while it is, and then the assay's `things`."""

    id: int | None
    name: str
    state: Literal["copying", "waiting", "outlining", "measuring"]
    done: int = 0
    total: int | None = None
    things: str = ""
    sample_id: int | None = None
    problem: str | None = None
