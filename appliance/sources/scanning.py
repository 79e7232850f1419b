"""Scans a folder again and again, a slice at a time, at a small share of one core."""

import time
from collections.abc import Callable, Iterator

SLICE_S = 0.05
SHORTEST_REST_S = 0.5


class Scans:
    """Each scan is followed by a rest of `rest_ratio` times its processor time, and at least as long as it took."""

    def __init__(self, paths: Callable[[], Iterator[str | None]], rest_ratio: float) -> None:
        self._paths, self._rest_ratio = paths, rest_ratio
        self._scan: Iterator[str | None] | None = None
        self._due = self._rest_s = 0.0

    @property
    def is_under_way(self) -> bool:
        return self._scan is not None

    def begin(self) -> None:
        self._scan, self._rest_s = self._paths(), 0

    def advance(self, notice: Callable[[str], None]) -> None:
        if self._scan is None and time.monotonic() >= self._due:
            self.begin()
        if self._scan is None:
            return
        started, used = time.monotonic(), time.thread_time()
        for path in self._scan:
            if path:
                notice(path)
            if time.monotonic() > started + SLICE_S:
                break
        else:
            self._scan = None
        self._rest_s += max(self._rest_ratio * (time.thread_time() - used), time.monotonic() - started)
        self._due = time.monotonic() + max(SHORTEST_REST_S, self._rest_s)
