"""The two tasks that Dask runs on a worker.

The scheduler imports this too, so it imports little, and arguments and answers pass through Dask as plain bytes.
"""

import pickle
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING

from distributed import get_worker

from appliance.errors import ScopesideError

if TYPE_CHECKING:
    from appliance.batch.job import Analyst

MOST_RUNS = 8  # that a worker stays prepared for. One that was forgotten prepares it again.

_prepared: dict[str, tuple["Analyst", TemporaryDirectory[str]]] = {}
_preparing = Lock()


def prepare(run: str, job_and_luggage: bytes) -> dict[str, str]:
    """Gives the identity of what the worker has loaded."""
    from appliance.batch.cluster.identity import identity_of
    from appliance.batch.cluster.luggage import unpack
    from appliance.batch.job import Analyst
    from appliance.store.data_folder import DataFolder

    job, luggage = pickle.loads(job_and_luggage)
    with _preparing:
        folder = TemporaryDirectory(dir=get_worker().local_directory)
        unpack(luggage, data := DataFolder(Path(folder.name)))
        analyst = Analyst(replace(job, data=data))
        _prepared[run] = analyst, folder
        for forgotten in list(_prepared)[:-MOST_RUNS]:
            _prepared.pop(forgotten)[1].cleanup()
    return identity_of(analyst)


def perform(run: str, steps: list[bytes]) -> list[bytes] | None:
    """None from a worker that is not prepared, as one that was started again at the same address."""
    prepared = _prepared.get(run)
    return [_answer(prepared[0], each) for each in steps] if prepared else None


def _answer(analyst: "Analyst", step_and_arguments: bytes) -> bytes:
    step, arguments = pickle.loads(step_and_arguments)
    try:
        return pickle.dumps(step(analyst, *arguments))
    except ScopesideError as error:
        return pickle.dumps(error)
