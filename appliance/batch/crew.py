"""Workers that can be lost, and how a piece of work gets its turn with one."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Condition
from typing import Any, TypeVar

from appliance.errors import ScopesideError

ATTEMPTS = 3

_Answer = TypeVar("_Answer")


class WorkerLostError(Exception):
    """The worker gave no answer."""


class CrewGoneError(ScopesideError):
    """No more work can be done. It says nothing of any file."""


class Crew(ABC):
    """Each worker has an `Analyst`, and seats for the calls that it takes at once. Safe to share between threads."""

    def __init__(self) -> None:
        self._seats: dict[str, int] = {}
        self._taken: Counter[str] = Counter()
        self._changed = Condition()
        self._gone: str | None = None

    @property
    def seats(self) -> int:
        with self._changed:
            return sum(self._seats.values())

    def call(self, step: Callable[..., _Answer], *arguments: object) -> _Answer:
        """`step(analyst, *arguments)` in a worker.

        After a loss it is tried with the worker to itself, so that no step is blamed for its neighbour's crash.
        """
        for attempt in range(ATTEMPTS):
            with suppress(WorkerLostError), self._seat(alone=attempt > 0) as worker:
                answer: _Answer = self._ask(worker, step, arguments)
                return answer
        self.check()
        raise WorkerLostError(f"{ATTEMPTS} workers in turn were lost while working on it, perhaps for lack of memory")

    def check(self) -> None:
        if self._gone:
            raise CrewGoneError(self._gone)

    def close(self) -> None:
        """Every call ends at once."""
        self._give_up("the run has ended")

    @abstractmethod
    def _ask(self, worker: str, step: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        """Raises `WorkerLostError`."""

    def _set_seats(self, worker: str, seats: int) -> None:
        with self._changed:
            self._seats[worker] = seats
            if not seats:
                del self._seats[worker]
            self._changed.notify_all()

    def _give_up(self, cause: str) -> None:
        with self._changed:
            self._gone = self._gone or cause
            self._changed.notify_all()

    @contextmanager
    def _seat(self, *, alone: bool) -> Iterator[str]:
        with self._changed:
            self.check()
            while (worker := self._least_busy(alone)) is None:
                self._changed.wait()
                self.check()
            wanted = self._seats[worker] if alone else 1
            self._taken[worker] += wanted
        try:
            yield worker
        finally:
            with self._changed:
                self._taken[worker] -= wanted
                self._changed.notify_all()

    def _least_busy(self, alone: bool) -> str | None:
        free = (each for each, seats in self._seats.items() if self._taken[each] < (1 if alone else seats))
        return min(free, key=lambda each: self._taken[each] / self._seats[each], default=None)
