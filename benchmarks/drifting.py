"""A microscope that ages, and weeks of its pictures put through a real station."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Event

import cv2
import numpy as np

from appliance.daemon.health.sampler import Sampler
from appliance.daemon.station import Station
from appliance.imaging.frame import Array
from appliance.sources.arrival import Arrival
from appliance.store.sql import stamp, update


@dataclass(frozen=True)
class Wear:
    """`blur` is a sigma in pixels. `lamp`, `far_side` and `zoom` are factors."""

    blur: float = 0
    lamp: float = 1
    far_side: float = 1
    specks: int = 0
    zoom: float = 1

    def applied(self, pixels: Array) -> Array:
        height, width = pixels.shape[:2]
        if self.zoom != 1:
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), 0, self.zoom)
            pixels = cv2.warpAffine(pixels, turn, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
        if self.blur:
            pixels = cv2.GaussianBlur(pixels, (0, 0), self.blur)
        shadows = np.zeros((height, width), np.float32)
        for x, y in speck_places(self.specks):
            cv2.circle(shadows, (round(x * width), round(y * height)), max(2, width // 100), 0.25, -1)
        light = (1 - cv2.blur(shadows, (5, 5))) * np.linspace(self.lamp, self.lamp * self.far_side, width, dtype="f")
        return cv2.convertScaleAbs(pixels * (light if pixels.ndim == 2 else light[..., None]))


def speck_places(count: int) -> list[tuple[float, float]]:
    """As shares of the width and height; the first few are the same for any count."""
    return [(0.2 + 0.6 * (0.618 * number % 1), 0.2 + 0.6 * (0.271 * number % 1)) for number in range(1, count + 1)]


def store_days(station: Station, pictures: Iterable[tuple[int, Array]], **arrival: str) -> None:
    """Stores each picture as taken so many days ago, and samples them at once in place of the station's monitor."""
    station.monitor.stop()
    sampler = Sampler(station.bench, station.writer, Event())
    for days_ago, pixels in pictures:
        content = cv2.imencode(".bmp", pixels)[1].tobytes()
        (result_id,) = station.intake.take(Arrival("upload", "field.bmp", content.__bytes__, **arrival))
        with station.writer.transaction() as db:
            update(db, "results", result_id, taken_at=stamp(datetime.now(UTC) - timedelta(days=days_ago)))
    while sampler.step():
        pass
