"""The instruments' trends, worked out again only when there is a new reading."""

from dataclasses import dataclass
from datetime import date
from threading import Lock

from appliance.daemon.health import dust
from appliance.daemon.health.drift import Trend, trends
from appliance.store import health
from appliance.store.database import Writer, reading
from appliance.store.health import Instrument

MOST_INSTRUMENTS = 50  # uploads of all sizes would otherwise make the list endless


@dataclass(frozen=True)
class Course:
    instrument: Instrument
    trends: list[Trend]


class TrendDesk:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._known: dict[Instrument, Course] = {}  # an instrument's row changes with each of its readings
        self._lock = Lock()

    def courses(self) -> list[Course]:
        """The last used first."""
        with self._lock, reading(self._writer.folder) as db:
            self._known = {
                each: self._known.get(each) or Course(each, trends(health.readings(db, each.id), each.normal_from))
                for each in health.instruments(db, MOST_INSTRUMENTS)
            }
            return list(self._known.values())

    def specks(self, instrument_id: int) -> list[tuple[float, float]] | None:
        with reading(self._writer.folder) as db:
            return dust.specks_in(dust.unpacked(health.shades(db, health.instrument(db, instrument_id).id)))

    def take_as_normal(self, instrument_id: int, made_by: str) -> None:
        with self._writer.transaction() as db:
            health.take_as_normal(db, instrument_id, date.today().isoformat(), made_by)
