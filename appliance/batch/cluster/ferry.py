"""Steps that wait for the same worker go in one task: a task costs the scheduler a good part of an image's time."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from itertools import repeat

_Answer = asyncio.Future[bytes | None]
_Trip = asyncio.Task[list[bytes] | None]


class Ferry:
    """For one event loop. Nothing waits for company: a step goes at once unless `most_trips` are under way."""

    def __init__(
        self, send: Callable[[list[bytes]], Coroutine[None, None, list[bytes] | None]], most_trips: int
    ) -> None:
        self._send, self._most_trips = send, most_trips
        self._waiting: dict[_Answer, bytes] = {}
        self._trips: set[_Trip] = set()

    def carry(self, step: bytes) -> _Answer:
        """The answer is None if the trip failed."""
        answer: _Answer = asyncio.Future()
        self._waiting[answer] = step
        self._depart()
        return answer

    def close(self) -> None:
        while self._waiting:
            self._waiting.popitem()[0].set_result(None)
        for trip in self._trips:
            trip.cancel()

    def _depart(self) -> None:
        if self._waiting and len(self._trips) < self._most_trips:
            aboard, self._waiting = self._waiting, {}
            self._trips.add(trip := asyncio.create_task(self._send(list(aboard.values()))))
            trip.add_done_callback(partial(self._arrive, list(aboard)))

    def _arrive(self, awaited: list[_Answer], trip: _Trip) -> None:
        self._trips.remove(trip)
        answers = None if trip.cancelled() or trip.exception() else trip.result()
        for each, answer in zip(awaited, answers or repeat(None), strict=False):
            each.set_result(answer)
        self._depart()
