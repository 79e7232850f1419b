"""What is wrong with the station just now."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from appliance.imaging.files import printable
from appliance.store.alerts import Kind

if TYPE_CHECKING:
    from appliance.daemon.station import Station


@dataclass(frozen=True)
class Trouble:
    """It stays the same trouble while `kind` and `subject` do, whatever its words."""

    kind: Kind
    subject: str
    message: str

    @property
    def is_expected(self) -> bool:
        """The camera gives another cause if its start takes too long."""
        return self.message in ("The camera is starting.", "The camera takes new settings.")


def troubles_of(station: "Station") -> list[Trouble]:
    found = []
    if disk := station.housekeeper.problem():
        found.append(Trouble("disk", printable(station.folder.root), disk))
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
    return found
