"""What every kind of camera provides. Drivers run only in the camera's own process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from appliance.errors import ScopesideError
from appliance.imaging.frame import Array
from appliance.simulation.stage import StageCommand, StageState
from appliance.sources.camera.settings import Features

READ_TIMEOUT_S = 2.5  # some streams send one frame a second

Command = StageCommand | Features


class CameraError(ScopesideError):
    """The camera cannot be opened, or is lost. The message gives the likely cause and holds no password."""


class BadFrameError(CameraError):
    """One frame is unusable. The next may be good."""


@dataclass(frozen=True)
class Shot:
    """A frame as it arrived. Two shots of one picture have equal `fingerprint`s.

    `develop` does the costly part and gives grey or RGB, as uint8 or as uint16 filled from the top bit.
    """

    fingerprint: bytes
    develop: Callable[[], Array]
    stage: StageState | None = None

    @classmethod
    def of(cls, pixels: Array, stage: StageState | None = None) -> "Shot":
        # A sensor's noise changes every row, so a few rows tell a new frame from a repeated one.
        return cls(pixels[::8].tobytes(), lambda: pixels, stage)


class Driver(Protocol):
    def read(self) -> Shot:
        """Waits for the next frame."""

    def skip(self) -> None:
        """Lets about one frame go by, as cheaply as can be."""

    def obey(self, command: Command) -> None:
        raise CameraError("This camera takes no commands.")
