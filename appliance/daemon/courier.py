"""Takes the outbox to the webhook, on a thread of its own, until each message has arrived."""

import logging
from datetime import UTC, datetime, timedelta
from threading import Event, Lock, Thread

from sqlite_utils import Database

from appliance.daemon.webhook import Webhook
from appliance.store import outbox
from appliance.store.database import Writer, reading

POLL_S = 1.0
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=5), timedelta(hours=1)
WAIT_AFTER_FAULT_S = 60
GRACE_S = 1.0  # for a message that is on its way when the daemon stops

log = logging.getLogger(__name__)


class Courier:
    """Sends nothing unless it is started."""

    def __init__(self, writer: Writer) -> None:
        self.webhook: Webhook | None = None
        self._writer = writer
        self._stop = Event()
        self._noting = Lock()
        self._is_given_up = False
        self._thread: Thread | None = None

    def start(self, webhook: Webhook) -> None:
        self.webhook = webhook
        self._thread = Thread(target=self._run, args=[webhook], name="webhook", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """A stalled receiver is not waited for. Its message stays in the outbox, and is sent again."""
        self._stop.set()
        if self._thread:
            self._thread.join(GRACE_S)
        with self._noting:
            self._is_given_up = True

    def announce(self, db: Database, sample_id: int, event: outbox.Event) -> None:
        """Inside the transaction of the event. A receiver that was told of a sample is owed what follows."""
        if self.webhook or outbox.knows(db, sample_id):
            outbox.queue(db, sample_id, event)

    def _run(self, webhook: Webhook) -> None:
        while not self._stop.is_set():
            try:
                if not self._deliver_next(webhook):
                    self._stop.wait(POLL_S)
            except Exception:
                log.exception("the webhook is paused")
                self._stop.wait(WAIT_AFTER_FAULT_S)

    def _deliver_next(self, webhook: Webhook) -> bool:
        with reading(self._writer.folder) as db:
            due = outbox.next_due(db, datetime.now(UTC) + LONGEST_WAIT)
        if due is None:
            return False
        problem, attempts = webhook.post(due["payload"].encode()), due["attempts"] + 1
        with self._noting:
            if not self._is_given_up:  # or the database may be closed by now
                self._note(due["id"], attempts, problem)
        return True

    def _note(self, delivery_id: int, attempts: int, problem: str | None) -> None:
        with self._writer.transaction() as db:
            if problem:
                outbox.note_failed(db, delivery_id, attempts, problem, datetime.now(UTC) + wait_after(attempts))
            else:
                outbox.note_delivered(db, delivery_id, attempts)


def wait_after(attempts: int) -> timedelta:
    doublings = min(attempts - 1, 20)  # far beyond the longest wait, and short of an overflow
    return min(FIRST_WAIT * (1 << doublings), LONGEST_WAIT)
