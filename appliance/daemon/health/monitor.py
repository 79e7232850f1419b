"""Watches the running station, on threads that hold up neither each other nor the daemon's end."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

from appliance.daemon.health.alerts import Alerts
from appliance.daemon.health.messenger import Messenger
from appliance.daemon.health.problems import troubles_of
from appliance.daemon.health.sampler import Sampler
from appliance.daemon.health.trend_desk import TrendDesk
from appliance.daemon.health.writer_pulse import WriterPulse
from appliance.store import alerts
from appliance.store.database import STORAGE_ERRORS

if TYPE_CHECKING:
    from appliance.daemon.station import Station

LOOK_S = 1.0
SAMPLE_S = 2.0
METHODS_S = 60.0
AFTER_FAULT_S = 30.0
GRACE_S = 0.3

log = logging.getLogger(__name__)


class Monitor:
    def __init__(self, station: "Station") -> None:
        self._station = station
        self._stop = Event()
        with station.reading() as db:
            self._stored = alerts.load(db)
        self.alerts = Alerts(self._stored, time.monotonic())
        self.messenger = Messenger(self.alerts, station.courier, simulated=station.simulated)
        self.sampler = Sampler(station.bench, station.writer, self._stop)
        self.trends = TrendDesk(station.writer)
        self._pulse = WriterPulse(station.writer)
        self.method_problems: list[str] = []
        self._methods_seen: tuple[int, float] | None = None
        self._telling = self._repeating("alert messages", self.messenger.deliver, LOOK_S)
        self._threads = [
            self._telling,
            self._repeating("alerts", self._look, LOOK_S),
            self._repeating("writer's pulse", self._touch_writer, LOOK_S),
            self._repeating("checking methods", self._check_methods, SAMPLE_S),
            self._repeating("health sampling", self.sampler.work, SAMPLE_S),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._telling.is_alive():
            self._telling.join(GRACE_S)
        with self._station.writer.alone():  # the other threads write only under it, and not once they are stopped
            self._store_alerts()

    def stalled(self) -> list[str]:
        """The parts of the daemon whose work no longer advances."""
        live = self._station.live
        parts = {"the live loop": live and live.is_stalled(), "the database's writer": self._pulse.is_stalled()}
        return [*self._station.stalled(), *(name for name, is_stalled in parts.items() if is_stalled)]

    def _repeating(self, name: str, job: Callable[[], None], interval_s: float) -> Thread:
        def repeat() -> None:
            while not self._stop.wait(interval_s):
                try:
                    job()
                except Exception:
                    if not (self._stop.is_set() or self._station.housekeeper.problem()):  # that has its own alert
                        log.exception("%s paused", name)
                    self._stop.wait(AFTER_FAULT_S)

        return Thread(target=repeat, name=name, daemon=True)

    def _look(self) -> None:
        self.alerts.observe(troubles_of(self._station), time.monotonic())

    def _check_methods(self) -> None:
        """After each change, and now and then, as a model's file can go without one."""
        seen = self._station.writer.revision, time.monotonic() // METHODS_S
        if seen != self._methods_seen:
            with self._station.reading() as db:
                self.method_problems, self._methods_seen = self._station.models.problems(db), seen

    def _touch_writer(self) -> None:
        with self._station.writer.alone():
            self._pulse.note_free()
            if not self._stop.is_set():
                self._store_alerts()

    def _store_alerts(self) -> None:
        writer = self._station.writer
        with suppress(*STORAGE_ERRORS):
            if (present := self.alerts.all()) != self._stored and not writer.fault():
                with writer.alone() as db, db.atomic():
                    alerts.save(db, present)
                self._stored = present
