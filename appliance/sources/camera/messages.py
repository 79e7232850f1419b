"""What passes between the daemon and the camera's process."""

from dataclasses import dataclass
from typing import Literal

from appliance.simulation.stage import StageState

State = Literal["live", "frozen", "offline"]


@dataclass(frozen=True)
class Opening:
    """The driver is about to open the camera, which may take longer than a frame."""


@dataclass(frozen=True)
class Trouble:
    state: State
    cause: str


@dataclass(frozen=True)
class Picture:
    """A good, new frame was seen. With a `shape`, its pixels follow on their own socket."""

    captured_s: float
    stage: StageState | None
    shape: tuple[int, ...] | None
    sample_type: str


Message = Opening | Trouble | Picture
