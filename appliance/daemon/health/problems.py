"""What is wrong with the station just now."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from appliance.imaging.files import printable
from appliance.store.alerts import Kind

if TYPE_CHECKING:
    from appliance.daemon.station import Station


@dataclass(frozen=True)
class Trouble:
    """It stays the same trouble while `kind` and `subject` do, unless it comes to stop all storing."""

    kind: Kind
    subject: str
    message: str
    stops_storing: bool = False

    @property
    def is_expected(self) -> bool:
        """The camera gives another cause if its start takes too long."""
        return self.message in ("The camera is starting.", "The camera takes new settings.")


def troubles_of(station: "Station") -> list[Trouble]:
    found, stops_storing = [], _nothing_can_be_stored(station)
    if disk := station.housekeeper.problem():
        found.append(Trouble("disk", printable(station.folder.root), disk, stops_storing))
    if live := station.live:
        camera = live.setup.camera.status
        if camera.state != "live":
            found.append(Trouble("camera", camera.name, camera.cause or f"The camera is {camera.state}."))
        if live.problem:
            found.append(Trouble("intake", camera.name, live.problem))
    for source in station.source_statuses():
        if source.problem:
            found.append(Trouble("intake" if source.state == "paused" else "folder", source.name, source.problem))
    if methods := station.monitor.method_problems:
        found.append(Trouble("method", "methods", " ".join(methods)))
    return [each for each in found if not (each.kind == "intake" and disk and stops_storing)]  # one cause, one alert


def _nothing_can_be_stored(station: "Station") -> bool:
    try:
        station.housekeeper.check_room()
    except OSError:
        return True
    return False
