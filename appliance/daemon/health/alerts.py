"""Turns troubles into alerts, which begin once and end once however much their cause comes and goes.

They live in memory, so that a full disk can be reported, and are stored whenever that is possible.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from threading import Lock
from uuid import uuid4

from appliance.daemon.health.problems import Trouble
from appliance.store.alerts import MOST_KEPT, Alert, Kind, Told
from appliance.store.sql import now

BEGINS_AFTER_S = 3.0
ENDS_AFTER_S, LONGEST_END_S = 8.0, 1800.0
SETTLED_S = 3600.0  # a trouble that returns sooner is slower to end each time
RELAPSE_FACTOR = 8

log = logging.getLogger(__name__)


@dataclass
class _Course:
    is_present: bool
    since_s: float
    ends_after_s: float
    ended_s: float = -float("inf")


class Alerts:
    """`observe` is for one thread; the rest is for any."""

    def __init__(self, stored: Iterable[Alert], now_s: float) -> None:
        self._alerts = {each.id: each for each in stored}
        self._lock = Lock()
        self._courses = {(each.kind, each.subject): _Course(True, now_s, ENDS_AFTER_S) for each in self.open()}

    def all(self) -> list[Alert]:
        """Oldest first."""
        with self._lock:
            return list(self._alerts.values())

    def open(self) -> list[Alert]:
        return [each for each in self.all() if not each.ended_at]

    def observe(self, troubles: Iterable[Trouble], now_s: float) -> None:
        present: dict[tuple[Kind, str], Trouble] = {(each.kind, each.subject): each for each in troubles}
        raised = {(each.kind, each.subject): each for each in self.open()}
        for key in present:
            self._courses.setdefault(key, _Course(True, now_s, ENDS_AFTER_S))
        for key, course in self._courses.items():
            if course.is_present != (key in present):
                course.is_present, course.since_s = key in present, now_s
            trouble, lasted_s = present.get(key), now_s - course.since_s
            if trouble and key not in raised and not trouble.is_expected and lasted_s >= BEGINS_AFTER_S:
                is_relapse = now_s - course.ended_s < SETTLED_S
                slower = min(RELAPSE_FACTOR * course.ends_after_s, LONGEST_END_S)
                course.ends_after_s = slower if is_relapse else ENDS_AFTER_S
                self._begin(trouble)
            elif key in raised and not trouble and lasted_s >= course.ends_after_s:
                course.ended_s = now_s
                self._end(raised[key])
            elif key in raised and trouble and trouble.stops_storing and trouble.message != raised[key].message:
                self._end(raised[key])  # a disk that was filling is full, which is news
                self._begin(trouble)

    def note_told(self, alert_id: str, told: Told) -> None:
        with self._lock:
            if alert := self._alerts.get(alert_id):
                self._alerts[alert_id] = replace(alert, told=told)

    def _begin(self, trouble: Trouble) -> None:
        log.error("%s alert for %s: %s", trouble.kind, trouble.subject, trouble.message)
        alert = Alert(str(uuid4()), trouble.kind, trouble.subject, trouble.message, now())
        with self._lock:
            self._alerts[alert.id] = alert

    def _end(self, alert: Alert) -> None:
        log.info("the %s alert for %s has ended", alert.kind, alert.subject)
        with self._lock:
            self._alerts[alert.id] = replace(self._alerts[alert.id], ended_at=now())
            for old in [each for each in self._alerts.values() if each.ended_at][:-MOST_KEPT]:
                del self._alerts[old.id]
