"""Simulated chamber fields, one every few seconds."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count, product
from threading import Event

import cv2

from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.sources.arrival import Arrival, NamedSample, Side, SourceStatus, UnfinishedError

SAMPLE = SimulatedChamber()
SIDES: tuple[Side, ...] = (1, 2)
CORNER_SQUARES_UM = ((500, 500), (2500, 500), (2500, 2500), (500, 2500))


class SimulatorSource:
    """Fills both sides of a chamber from SAMPLE, photographs their corner squares, and starts the next sample."""

    def __init__(self, interval_s: float = 4) -> None:
        self._interval_s = interval_s
        self._numbers = count(1)
        self._samples = count(1)
        self._random = random.Random()

    def status(self) -> SourceStatus:
        truth = f"{SAMPLE.cells_per_ml:,.0f} cells/mL, {SAMPLE.viability:.0%} of them live"
        return SourceStatus("simulator", f"The simulated sample holds {truth}", "running")

    def run(self, take: Callable[[Arrival], None], stop: Event) -> None:
        while True:
            seed = self._random.getrandbits(32)
            sample_name = f"Simulated sample {next(self._samples)}"
            for side, centre_um in product(SIDES, CORNER_SQUARES_UM):
                name = f"simulated-{next(self._numbers):04}.jpg"
                photograph = partial(self._photograph, replace(SAMPLE, seed=seed + side), centre_um)
                sample = NamedSample(sample_name, str(seed), side, datetime.now(UTC))
                with suppress(UnfinishedError):  # raised when the daemon stops in mid-field
                    take(Arrival("simulator", name, photograph, sample=sample))
                if stop.wait(self._interval_s):
                    return

    def _photograph(self, filling: SimulatedChamber, centre_um: tuple[float, float]) -> bytes:
        x, y = (position + self._random.uniform(-30, 30) for position in centre_um)
        pixels = filling.render(View((x, y), rotation_deg=self._random.uniform(-3, 3)))
        return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()
