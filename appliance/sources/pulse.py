"""Tells a thread that waits for a dead share from one whose own work stands still."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

UNANSWERED_S = 15
STALLED_S = 600  # one page, by the slowest method on a small computer


class Pulse:
    def __init__(self) -> None:
        self._is_working = False
        self._beat = time.monotonic()

    def beat(self, next_in_s: float = 0) -> None:
        self._beat = time.monotonic() + next_in_s

    def advance(self) -> None:
        """From a thread that works for this one."""
        if self._is_working:
            self.beat()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Around what does not touch the folder."""
        self._is_working = True
        self.beat()
        try:
            yield
        finally:
            self.beat()
            self._is_working = False

    @property
    def is_unanswered(self) -> bool:
        return not self._is_working and time.monotonic() - self._beat > UNANSWERED_S

    @property
    def is_stalled(self) -> bool:
        return self._is_working and time.monotonic() - self._beat > STALLED_S
