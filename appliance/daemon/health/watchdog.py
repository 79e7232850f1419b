"""Feeds systemd's watchdog, but only while all of the daemon's work advances."""

import logging
from typing import TYPE_CHECKING

from appliance.daemon.health.process import notify, watchdog_s

if TYPE_CHECKING:
    from appliance.daemon.station import Station

FEEDS_A_PERIOD = 4
LONGEST_INTERVAL_S = 5.0

log = logging.getLogger(__name__)


class Watchdog:
    def __init__(self, station: "Station") -> None:
        self._monitor = station.monitor
        self._period_s = watchdog_s()
        self._stalled: list[str] = []
        self._status = ""
        self.interval_s = min(LONGEST_INTERVAL_S, self._period_s / FEEDS_A_PERIOD if self._period_s else float("inf"))

    def feed(self) -> None:
        stalled = self._monitor.stalled()
        if stalled and stalled != self._stalled:
            log.error("work has stopped advancing: %s", ", ".join(stalled))
        self._stalled = stalled
        if self._period_s and not stalled:
            notify("WATCHDOG=1")
        troubles = [f"Stalled: {each}." for each in stalled] + [each.message for each in self._monitor.alerts.open()]
        status = " ".join(" ".join(troubles).split()) or "Running"
        if status != self._status:
            notify(f"STATUS={status}")
        self._status = status
