"""The simulated microscope as a camera."""

import secrets
import time

from appliance.simulation.microscope import Microscope
from appliance.simulation.stage import StageCommand
from appliance.sources.camera.driver import Command, Driver, Shot

FRAME_S = 1 / 30


class SimulatedDriver(Driver):
    def __init__(self) -> None:
        self._microscope = Microscope.filled(secrets.randbits(32))
        self._due = time.monotonic()

    def read(self) -> Shot:
        self._due = max(self._due + FRAME_S, now := time.monotonic())
        time.sleep(self._due - now)
        # Its time passes only with the frames taken, so it waits while nobody looks.
        self._microscope.advance(FRAME_S)
        return Shot.of(self._microscope.photograph(), self._microscope.state)

    def skip(self) -> None:
        time.sleep(0.05)

    def obey(self, command: Command) -> None:
        assert isinstance(command, StageCommand)
        self._microscope.obey(command)
