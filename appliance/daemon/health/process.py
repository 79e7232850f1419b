"""The daemon as a process: how it is told to end, and what it tells systemd. It imports nothing slow."""

import atexit
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from appliance.daemon.health.logs import start_logging

ENDINGS = signal.SIGTERM, signal.SIGINT
LAST_MOMENT_S = 4.0

told_to_end = threading.Event()
log = logging.getLogger(__name__)


@contextmanager
def as_service() -> Iterator[None]:
    """Sets up the log. Inside, SIGTERM and Ctrl+C set `told_to_end`, and the process has `LAST_MOMENT_S` left."""
    start_logging()
    has_finished = threading.Event()
    atexit.register(_skip_teardown, has_finished)  # before the libraries' own, so that it runs after them
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    threading.Thread(target=_await_ending, args=[ours], name="ending", daemon=True).start()
    # Through a socket, as Python's own handlers wait for the main thread, which may be deep in a library.
    earlier_fd = signal.set_wakeup_fd(theirs.fileno())
    earlier_handlers = {each: signal.signal(each, lambda *_: None) for each in ENDINGS}
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDINGS)
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier_fd)
        theirs.close()
        if not told_to_end.is_set():  # or a second signal would kill a process that is ending well
            for ending, handler in earlier_handlers.items():
                signal.signal(ending, handler)
    has_finished.set()


def _skip_teardown(has_finished: threading.Event) -> None:
    """Unloading the libraries takes a busy box seconds, and no thread is left by then to keep the deadline."""
    if has_finished.is_set() and told_to_end.is_set():
        sys.stdout.flush()
        os._exit(0)


def _await_ending(signals: socket.socket) -> None:
    with signals:
        if not any(number[0] in ENDINGS for number in iter(lambda: signals.recv(1), b"")):
            return
        told_to_end.set()
        notify("STOPPING=1")
        time.sleep(LAST_MOMENT_S)
    # As safe as a power cut, which the store is built for: what was under way is done again at the next start.
    busy = sorted({each.name for each in threading.enumerate() if not each.daemon})
    log.warning("ending without waiting for: %s", ", ".join(busy))
    os._exit(0)


def notify(state: str) -> None:
    """As sd_notify(3). Outside systemd it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, suppress(OSError):
            named = "\0" + address[1:] if address[0] == "@" else address
            link.sendto(state.encode(errors="replace"), socket.MSG_DONTWAIT, named)


def watchdog_s() -> float | None:
    """How long systemd waits to be fed, if it watches this process."""
    is_ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
    return int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6 or None if is_ours else None
