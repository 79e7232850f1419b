"""Tells a writer that is stuck from one that is only busy."""

import time

from appliance.store.database import Writer

STALLED_S = 600.0  # rebuilding the database on a slow card changes no row for minutes


class WriterPulse:
    def __init__(self, writer: Writer) -> None:
        with writer.alone() as db:
            self._connection = db.conn
        self._changes = 0
        self._advanced_s = time.monotonic()

    def note_free(self) -> None:
        self._advanced_s = time.monotonic()

    def is_stalled(self) -> bool:
        """Whether it has neither been free nor changed a row for too long."""
        if (changes := self._connection.total_changes) != self._changes:
            self._changes, self._advanced_s = changes, time.monotonic()
        return time.monotonic() - self._advanced_s > STALLED_S
