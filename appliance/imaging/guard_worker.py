"""The process that `guard` starts. The kernel enforces its limits, as a decoder that hangs runs no Python."""

import fcntl
import os
import pickle
import resource
import signal
import socket
import sys
import traceback
from contextlib import suppress
from io import BufferedRWPair

import cv2

import appliance.imaging.photo  # noqa: F401  (loaded while the parent is still starting)
from appliance.errors import RefusalError, ScopesideError
from appliance.imaging.guard import Allowance, note_inside
from appliance.imaging.heap import reuse_frame_memory


def serve(link: BufferedRWPair) -> None:
    answer: object = True
    while True:
        pickle.dump(answer, link, protocol=5)
        link.flush()
        del answer
        _allow(pickle.load(link))
        answer = _answer(link)
        signal.setitimer(signal.ITIMER_PROF, 0)


def _answer(link: BufferedRWPair) -> object:
    function, arguments = pickle.load(link)
    try:
        return function(*arguments)
    except ScopesideError as error:
        return error.with_traceback(None)
    except MemoryError:
        return RefusalError("the file is damaged, or too large for this computer's memory")
    except Exception as error:  # a library's own errors may not survive pickling
        fault = RuntimeError(f"{type(error).__name__}: {error}")
        fault.add_note(traceback.format_exc())
        return fault


def _allow(allowance: Allowance) -> None:
    signal.setitimer(signal.ITIMER_PROF, allowance.seconds)
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    memory = allowance.memory if most == resource.RLIM_INFINITY else min(allowance.memory, most)
    resource.setrlimit(resource.RLIMIT_DATA, (memory, most))


def _end_with_parent() -> None:
    """The closing of the parent's pipe raises SIGIO, which kills. PR_SET_PDEATHSIG would follow its thread instead."""
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    # These go to a whole group or service, and the parent may want to finish its file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _quieten_decoders() -> None:
    """Their own lines name no file and would litter the log. Python's still get through."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


if __name__ == "__main__":
    note_inside()
    _end_with_parent()
    _quieten_decoders()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    cv2.setNumThreads(0)
    reuse_frame_memory()
    with suppress(EOFError, ConnectionError, pickle.UnpicklingError):
        serve(socket.socket(fileno=int(sys.argv[1])).makefile("rwb"))
    os._exit(0)
