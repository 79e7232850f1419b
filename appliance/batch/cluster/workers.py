"""A crew of a Dask cluster's workers.

Each task is given to one worker by name. Left to choose, the scheduler would use a worker as soon as it joined,
before it is checked, and would blame all the tasks on a worker for the crash of one.
"""

import asyncio
import logging
import pickle
import pkgutil
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from threading import Event, Thread
from typing import Any

import dask
from distributed import Client

from appliance import __version__
from appliance.batch.cluster import tasks
from appliance.batch.cluster.ferry import Ferry
from appliance.batch.cluster.identity import difference, identity_of
from appliance.batch.cluster.luggage import pack
from appliance.batch.crew import Crew, WorkerLostError
from appliance.batch.job import Analyst
from appliance.errors import ScopesideError

CONNECTING_S, CLOSING_S = 10.0, 2.0
FIRST_WORKER_S, NEXT_WORKER_S = 10.0, 120.0  # how long a run waits while it has no worker
ROLL_CALL_S = 0.5
SILENT_S = 60.0
SEATS_A_THREAD = 16
TASKS_A_THREAD = 2  # one is worked on, while the next is on its way
RESUME = "the same command goes on where this one stopped"
LOST = f"was lost; {RESUME}"


class Workers(Crew):
    """It talks to the cluster in a thread of its own. `tell` is told of each worker that is refused or lost."""

    def __init__(self, address: str, analyst: Analyst, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._address, self._tell, self._run = address, tell, uuid.uuid4().hex
        self._identity = identity_of(analyst)
        self._preparation = pickle.dumps((analyst.job.with_threads(analyst.job.compute.threads or 1), pack(analyst)))
        self._admissions: dict[str, asyncio.Task[None]] = {}
        self._ferries: dict[str, Ferry] = {}  # to each admitted worker
        self._has_begun, self._has_left = Event(), Event()
        logging.getLogger("distributed").handlers = [logging.NullHandler()]  # what it logs is told here plainly
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"})
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, name="cluster", daemon=True).start()
        self._attending = asyncio.run_coroutine_threadsafe(self._attend(), self._loop)

    def wait_for_one(self) -> None:
        self._has_begun.wait()
        self.check()

    def close(self) -> None:
        super().close()
        self._attending.cancel()
        self._has_left.wait(CONNECTING_S)

    def _ask(self, worker: str, step: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        asking = self._perform(worker, pickle.dumps((step, arguments)))
        answer = pickle.loads(asyncio.run_coroutine_threadsafe(asking, self._loop).result())
        if isinstance(answer, ScopesideError):
            raise answer
        return answer

    async def _attend(self) -> None:
        failure = "cannot be reached"
        try:
            async with _connected(self._address) as self._client:
                failure = LOST
                try:
                    await self._follow_workers()
                finally:
                    for worker in list(self._admissions):
                        self._forget(worker)
                cure = RESUME if self._has_begun.is_set() else "start workers with this version of Scopeside"
                self._give_up(f"the cluster at {self._address} has no worker that can be used; {cure}")
        except Exception as error:  # a wrong address, a certificate and a closed port each raise their own kind
            self._give_up(f"the scheduler at {self._address} {failure} ({str(error) or 'it does not answer'})")
        finally:
            self._has_begun.set()
            self._has_left.set()

    async def _follow_workers(self) -> None:
        """Returns once there has been no worker for too long."""
        last_seen = time.monotonic()
        while True:
            present = await asyncio.wait_for(self._client.nthreads(), SILENT_S)
            for worker in self._admissions.keys() - present.keys():
                was_in_use = worker in self._ferries
                self._forget(worker)
                if was_in_use:
                    waiting = f"waiting up to {NEXT_WORKER_S:.0f} s for another"
                    self._tell(f"the worker {worker} has left; {'the others go on' if self._ferries else waiting}")
            for worker in present.keys() - self._admissions.keys():
                self._admissions[worker] = asyncio.create_task(self._admit(worker, present[worker]))
            if self._ferries or not all(each.done() for each in self._admissions.values()):
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen >= (NEXT_WORKER_S if self._has_begun.is_set() else FIRST_WORKER_S):
                return
            await asyncio.sleep(ROLL_CALL_S)

    async def _admit(self, worker: str, threads: int) -> None:
        try:
            obstacle = await self._obstacle(worker)
        except Exception as error:
            obstacle = f"it cannot run this analysis: {error}"
        if obstacle:
            self._tell(f"the worker {worker} is refused: {obstacle}")
            return
        self._ferries[worker] = Ferry(partial(self._send, worker), TASKS_A_THREAD * threads)
        self._set_seats(worker, SEATS_A_THREAD * threads)
        self._has_begun.set()

    async def _obstacle(self, worker: str) -> str | None:
        # By the standard library alone: a task that a worker cannot import would end it.
        versions = await self._client.run(pkgutil.resolve_name, "appliance:__version__", workers=[worker])
        if versions[worker] != __version__:
            return difference({"Scopeside": versions[worker]}, {"Scopeside": __version__})
        return difference(await self._on(worker, tasks.prepare, self._preparation), self._identity)

    def _forget(self, worker: str) -> None:
        self._set_seats(worker, 0)
        self._admissions.pop(worker).cancel()
        if ferry := self._ferries.pop(worker, None):
            ferry.close()

    async def _perform(self, worker: str, step_and_arguments: bytes) -> bytes:
        ferry = self._ferries.get(worker)
        if ferry and (answer := await ferry.carry(step_and_arguments)):
            return answer
        if self._client.status != "running":  # before the roll call finds out, or files would be blamed
            self._give_up(f"the scheduler at {self._address} {LOST}")
        raise WorkerLostError

    async def _send(self, worker: str, steps: list[bytes]) -> list[bytes] | None:
        answers: list[bytes] | None = await self._on(worker, tasks.perform, steps)
        if answers is None:
            self._forget(worker)  # the next roll call checks it afresh
        return answers

    async def _on(self, worker: str, task: Callable[[str, Any], object], argument: object) -> Any:
        future = self._client.submit(task, self._run, argument, workers=[worker], pure=False)
        try:
            return await future
        finally:
            future.release()


@asynccontextmanager
async def _connected(address: str) -> AsyncIterator[Client]:
    client = Client(address, asynchronous=True, set_as_default=False, timeout=CONNECTING_S)
    try:
        yield await client
    finally:
        with suppress(Exception):
            await asyncio.wait_for(client.close(), CLOSING_S)
        client.status = "closed"  # else it tries again as Python ends, when its loop no longer runs
