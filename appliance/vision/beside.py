"""Runs one step of an analysis beside the rest, on a core that would otherwise be idle."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from appliance.vision.network import network_threads

_Answer = TypeVar("_Answer")
_has_company = ContextVar("has_company", default=False)


def share_the_cores() -> None:
    """For a thread that analyses while others do. More threads would only queue for Python's lock."""
    _has_company.set(True)


@contextmanager
def beside(step: Callable[[], _Answer]) -> Iterator[Callable[[], _Answer]]:
    """Gives what gives the step's answer, to be called once."""
    if _has_company.get() or network_threads() == 1:
        yield step
        return
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(step).result
