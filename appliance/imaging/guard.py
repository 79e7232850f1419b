"""Runs decoders in other processes, so that one which hangs, crashes or swells costs only its own file.

This imports little, so that a command can start a process before it loads its own libraries.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import RLock
from typing import Any, TypeVar

from appliance.errors import RefusalError

# Seconds are the processor's, so a busy machine refuses nothing. The slowest sound decoders are many times faster.
LEAST_SECONDS, BYTES_A_SECOND = 10.0, 5_000_000
PATIENCE = 6  # times those seconds by the clock, for a decoder that hangs without working
LEAST_MEMORY, COPIES = 600_000_000, 5
STARTING_S = 120
MOST_IDLE, SPARE_S = 2, 30  # more are kept only so long, as starting one costs as much as ten files

_Answer = TypeVar("_Answer")


class DecoderLostError(RefusalError):
    """The file made its decoder hang or crash."""


class DecodingInterruptedError(Exception):
    """The program is stopping. It says nothing of the file."""


@dataclass(frozen=True)
class Allowance:
    seconds: float
    memory: int


class GuardedProcess:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "appliance.imaging.guard_worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,  # never written to: the child ends when it closes
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            )
        self._link = self._socket.makefile("rwb")
        self._is_ready = self.is_interrupted = False
        self.idle_since = time.monotonic()

    def wait_until_ready(self) -> None:
        if not self._is_ready:
            self._socket.settimeout(STARTING_S)
            self._is_ready = pickle.load(self._link)

    def ask(self, allowance: Allowance, function: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        self._socket.settimeout(PATIENCE * allowance.seconds)
        pickle.dump(allowance, self._link)
        pickle.dump((function, arguments), self._link, protocol=5)  # which copies neither bytes nor arrays
        self._link.flush()
        return pickle.load(self._link)

    def interrupt(self) -> None:
        self.is_interrupted = True
        self._child.kill()

    def end(self) -> int | None:
        """Gives the exit status."""
        self._child.kill()
        with self._socket, suppress(OSError):
            self._link.close()
        with suppress(subprocess.TimeoutExpired):  # one stuck in the kernel may never end
            self._child.communicate(timeout=1)
        return self._child.returncode


_idle: list[GuardedProcess] = []
_busy: set[GuardedProcess] = set()
_lending = RLock()  # the collector may close an abandoned loan at any moment
os.register_at_fork(after_in_child=_idle.clear)
_is_inside = False


def note_inside() -> None:
    """For a guarded process, which needs no further one."""
    global _is_inside
    _is_inside = True


class Guard:
    """The loan of a process, for one thread. The same process answers each call until it is lost."""

    def __init__(self) -> None:
        self._process: GuardedProcess | None = None
        self._has_lost_one = False

    @property
    def has_process(self) -> bool:
        return self._process is not None

    def call(self, size: int, function: Callable[..., _Answer], *arguments: object) -> _Answer:
        """Gives what a module's function gives, or raises what it raises. `size` is the bytes that it works on."""
        if _is_inside:
            return function(*arguments)
        process = self._process = self._process or _borrow(new=self._has_lost_one)
        allowance = Allowance(LEAST_SECONDS + size / BYTES_A_SECOND, LEAST_MEMORY + COPIES * size)
        is_ready = False
        try:
            process.wait_until_ready()
            is_ready = True
            answer: _Answer | Exception = process.ask(allowance, function, arguments)
        except BaseException as error:
            self._process = None
            _busy.discard(process)
            status = process.end()
            if process.is_interrupted:
                raise DecodingInterruptedError from None
            if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise
            if status == -signal.SIGPROF:
                raise DecoderLostError(_lost("did not finish")) from None
            raise _VanishedError(is_ready, "did not finish" if isinstance(error, TimeoutError) else "crashed") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def twice_if_need_be(self, work: Callable[[], _Answer]) -> _Answer:
        """A process can also be killed or frozen from outside, so a file is blamed only when a new one fails too."""
        with suppress(_VanishedError):
            return work()
        self._has_lost_one = True
        try:
            return work()
        except _VanishedError as error:
            was_ready, how = error.args
            if not was_ready:
                raise OSError("the decoders' process does not start") from None
            raise DecoderLostError(_lost(how)) from None

    def end(self) -> None:
        """In place of giving it back, for a process that has grown."""
        process, self._process = self._process, None
        if process:
            _busy.discard(process)
            process.end()

    def give_back(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with _lending:
            _busy.discard(process)
            process.idle_since = time.monotonic()
            _idle.append(process)
            spare = [each for each in _idle[:-MOST_IDLE] if each.idle_since < process.idle_since - SPARE_S]
            for each in [*spare, process] if process.is_interrupted else spare:
                _idle.remove(each)
                each.end()


class _VanishedError(Exception):
    """Its arguments are whether the process had started, and what became of it."""


@contextmanager
def guard() -> Iterator[Guard]:
    loan = Guard()
    try:
        yield loan
    finally:
        loan.give_back()


def call_guarded(size: int, function: Callable[..., _Answer], *arguments: object) -> _Answer:
    with guard() as loan:
        return loan.twice_if_need_be(lambda: loan.call(size, function, *arguments))


def start_decoder() -> None:
    """Lets a process load its libraries while the caller loads its own. Otherwise the first file starts it."""
    with _lending:
        if not _idle:
            _idle.append(GuardedProcess())


def interrupt_decoding() -> None:
    """Whoever is reading a file gets `DecodingInterruptedError` at once."""
    for process in list(_busy):
        process.interrupt()


def _borrow(*, new: bool) -> GuardedProcess:
    with _lending:
        process = _idle.pop() if _idle and not new else GuardedProcess()
        _busy.add(process)
    return process


def _lost(how: str) -> str:
    return f"the file is damaged: its decoder {how}; save it again as TIFF or PNG"
