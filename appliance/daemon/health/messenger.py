"""Takes alerts to the webhook. It needs no disk, and a receiver that refuses them holds up no sample."""

import json
import logging
import time
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid5

from appliance import __version__
from appliance.daemon.courier import Courier, wait_after
from appliance.daemon.health.alerts import Alerts
from appliance.store.alerts import Alert, Told
from appliance.store.sql import stamp

STALE = timedelta(days=3)  # after its end, when an alert is no longer worth a try

log = logging.getLogger(__name__)


class Messenger:
    def __init__(self, alerts: Alerts, courier: Courier, *, simulated: bool) -> None:
        self._alerts, self._courier, self._simulated = alerts, courier, simulated
        self._failures, self._due_s = 0, 0.0

    def hurry(self) -> None:
        self._due_s = 0.0

    def deliver(self) -> None:
        """All that is owed, in order, up to the first failure."""
        webhook, stale = self._courier.webhook, stamp(datetime.now(UTC) - STALE)
        for alert in self._alerts.all():
            if alert.ended_at and (alert.ended_at < stale or (not webhook and alert.told == "nothing")):
                self._alerts.note_told(alert.id, "ended")
        if not webhook or time.monotonic() < self._due_s:
            return
        for alert, news in [(each, news) for each in self._alerts.all() for news in _owed(each)]:
            if problem := webhook.post(self._message(alert, news)):
                if not self._failures:
                    log.warning("an alert waits, because %s", problem)
                self._failures += 1
                self._due_s = time.monotonic() + wait_after(self._failures).total_seconds()
                return
            self._failures = 0
            self._alerts.note_told(alert.id, news)

    def _message(self, alert: Alert, news: Told) -> bytes:
        told = {key: getattr(alert, key) for key in ("id", "kind", "subject", "message", "began_at")}
        message = {
            "id": str(uuid5(UUID(alert.id), news)),
            "event": f"alert.{news}",
            "version": __version__,
            "simulated": self._simulated,
            "alert": told | {"ended_at": alert.ended_at if news == "ended" else None},
        }
        return json.dumps(message).encode()


def _owed(alert: Alert) -> list[Told]:
    began: list[Told] = ["began"] if alert.told == "nothing" else []
    return [*began, "ended"] if alert.ended_at and alert.told != "ended" else began
