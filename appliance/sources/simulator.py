"""Simulated chamber fields, one every few seconds."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from threading import Event

import cv2

from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.sources.arrival import Arrival, SourceStatus, UnfinishedError

SAMPLE = SimulatedChamber()
CORNER_SQUARES_UM = ((500, 500), (2500, 500), (2500, 2500), (500, 2500))


class SimulatorSource:
    """Fills a chamber from SAMPLE, photographs its four corner squares, and fills it again."""

    def __init__(self, interval_s: float = 4) -> None:
        self._interval_s = interval_s
        self._numbers = count(1)
        self._random = random.Random()

    def status(self) -> SourceStatus:
        truth = f"{SAMPLE.cells_per_ml:,.0f} cells/mL, {SAMPLE.viability:.0%} of them live"
        return SourceStatus("simulator", f"The simulated sample holds {truth}", "running")

    def run(self, take: Callable[[Arrival], None], stop: Event) -> None:
        while True:
            filling = replace(SAMPLE, seed=self._random.getrandbits(32))
            for centre_um in CORNER_SQUARES_UM:
                name = f"simulated-{next(self._numbers):04}.jpg"
                with suppress(UnfinishedError):  # raised when the daemon stops in mid-field
                    take(Arrival("simulator", name, partial(self._photograph, filling, centre_um)))
                if stop.wait(self._interval_s):
                    return

    def _photograph(self, filling: SimulatedChamber, centre_um: tuple[float, float]) -> bytes:
        x, y = (position + self._random.uniform(-30, 30) for position in centre_um)
        pixels = filling.render(View((x, y), rotation_deg=self._random.uniform(-3, 3)))
        return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()
