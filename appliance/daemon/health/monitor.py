"""Watches the running station."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from appliance.daemon.station import Station


class Monitor:
    def __init__(self, station: "Station") -> None:
        self._station = station

    def start(self) -> None: ...

    def stop(self) -> None: ...
