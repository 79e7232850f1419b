"""Foreign files are read and run in another process, so that one which hangs, crashes or swells costs only itself."""

import os
import pickle
import signal
import time
import weakref
from collections.abc import Callable
from threading import RLock
from typing import Any, TypeVar

import onnxruntime

from appliance.errors import RefusalError
from appliance.imaging.frame import Array
from appliance.imaging.guard import Allowance, GuardedProcess
from appliance.teach.importing.description import MisfitError, shape_in_words
from appliance.vision.network import Network, network_threads

SECONDS_A_CALL, MOST_MEMORY = 20.0, 2_000_000_000  # the processor's seconds, so that a busy machine refuses nothing
MOST_ANSWER_BYTES = 300_000_000
MOST_AWAKE = 2
_SILENT = 4

_Answer = TypeVar("_Answer")
Run = Callable[[Array], tuple[list[Array], float]]  # gives a network's outputs, and the seconds that they took


class Cage:
    """Its process starts when it is first called, and again after it has ended. For one thread at a time."""

    def __init__(self) -> None:
        self._process: GuardedProcess | None = None
        self._owner = os.getpid()

    def call(self, function: Callable[..., _Answer], *arguments: object) -> _Answer:
        if self._process is None or self._owner != os.getpid():
            self._process, self._owner = GuardedProcess(), os.getpid()
        try:
            self._process.wait_until_ready()
            answer: _Answer | Exception = self._process.ask(Allowance(SECONDS_A_CALL, MOST_MEMORY), function, arguments)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            if self.end() == -signal.SIGPROF or isinstance(error, TimeoutError):
                raise RefusalError(
                    f"the model did not answer within {SECONDS_A_CALL:g} s of the processor's time; "
                    "take a smaller network, or export it for a smaller input"
                ) from None
            raise LostError(f"the model crashed, or needs more than {MOST_MEMORY / 1e9:g} GB of memory") from None
        except BaseException:  # its answer would be taken for the next call's
            self.end()
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def end(self) -> int | None:
        process, self._process = self._process, None
        return process.end() if process and self._owner == os.getpid() else None


class LostError(RefusalError):
    """The process ended, perhaps because it was killed from outside."""


class CagedNetwork:
    """A `Run`. Safe to call from several threads. Only the last few that were called keep their processes."""

    def __init__(self, content: bytes, cage: Cage | None = None) -> None:
        self._content, self._cage, self._lock = content, cage or Cage(), RLock()
        weakref.finalize(self, self._cage.end)

    def __call__(self, tensor: Array) -> tuple[list[Array], float]:
        self._make_room()
        with self._lock:
            try:
                return self._answer(tensor)
            except LostError:
                return self._answer(tensor)

    def _answer(self, tensor: Array) -> tuple[list[Array], float]:
        while (answer := self._cage.call(_run_loaded, tensor)) is None:
            self._cage.call(_load, self._content, network_threads())
        return answer

    def _make_room(self) -> None:
        with _waking:
            _awake[:] = [weakref.ref(self), *(each for each in _awake if each() not in (self, None))]
            resting, _awake[MOST_AWAKE:] = _awake[MOST_AWAKE:], []
        for other in filter(None, (each() for each in resting)):
            with other._lock:
                other._cage.end()


_awake: list[weakref.ref[CagedNetwork]] = []
_waking = RLock()
_loaded: Run | None = None  # in the caged process


def uncaged(content: bytes, threads: int | None = None) -> Run:
    """What the caged process does."""
    onnxruntime.set_default_logger_severity(_SILENT)
    try:
        loaded = Network(content, threads)
    except Exception as error:  # onnxruntime's errors share no narrower base
        is_too_new = any(each in str(error) for each in ("is under development", "Unsupported model IR version"))
        cause = "its format is too new; export it with opset 17 and ir_version 8" if is_too_new else _cause(error)
        raise _explained(error, RefusalError(f"onnxruntime cannot load the network: {cause}")) from None

    def run(tensor: Array) -> tuple[list[Array], float]:
        started = time.process_time()
        try:
            outputs: list[Any] = loaded(tensor)
        except Exception as error:
            problem = f"the network fails on an input of {shape_in_words(tensor.shape)}: {_cause(error)}"
            raise _explained(error, MisfitError("multiple", problem)) from None
        if not all(hasattr(each, "dtype") and each.dtype.kind in "fiub" for each in outputs):
            raise MisfitError("output", "expected tensors of numbers, found an output of another type")
        if (size := sum(each.nbytes for each in outputs)) > MOST_ANSWER_BYTES:
            raise RefusalError(
                f"the network gives {size / 1e6:,.0f} MB a tile; {MOST_ANSWER_BYTES / 1e6:g} is the most"
            )
        return outputs, time.process_time() - started

    return run


def _load(content: bytes, threads: int | None) -> None:
    global _loaded
    _loaded = uncaged(content, threads)


def _run_loaded(tensor: Array) -> tuple[list[Array], float] | None:
    return _loaded(tensor) if _loaded else None


def _explained(error: Exception, otherwise: RefusalError) -> RefusalError:
    if isinstance(error, MemoryError) or any(each in str(error) for each in ("bad_alloc", "Failed to allocate")):
        return RefusalError(f"the network needs more than {MOST_MEMORY / 1e9:g} GB of memory")
    return otherwise


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[-300:]
