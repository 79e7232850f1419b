"""The daemon's side of a camera: starts its process, replaces it when it hangs or dies, keeps the newest frame."""

import logging
import multiprocessing
import os
import socket
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from threading import Condition, Event, Thread
from typing import Self

import numpy as np

from appliance.errors import UsageError
from appliance.imaging.frame import Frame
from appliance.simulation.stage import StageCommand, StageState
from appliance.sources.camera.driver import Command
from appliance.sources.camera.messages import Opening, Picture, State, Trouble
from appliance.sources.camera.settings import BaslerSettings
from appliance.sources.camera.spec import CameraSpec
from appliance.sources.camera.worker import RETRY_S, run_camera

# How long the process may say nothing: while frames flow, while it opens the camera, and while Python starts.
SILENT_S, OPENING_S, STARTING_S = 4.0, 8.0, 30.0
WANTED_S = 1.0  # after the last call for a frame, the camera idles
POLL_S = 0.1
MOST_COMMANDS = 64
_HUNG = "The camera's driver hangs, and is being restarted."
_CRASHED = "The camera's driver crashed, and is being restarted."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CameraFrame:
    """`captured_s` is on the clock of `time.monotonic`. `stage` is set by the simulator alone."""

    frame: Frame
    number: int
    captured_s: float
    stage: StageState | None


@dataclass(frozen=True)
class CameraStatus:
    """All of it is safe to show. `cause` is set unless the state is live."""

    name: str
    state: State
    cause: str | None
    stage: StageState | None = None


class Camera:
    """A context manager. Its methods may be called from any thread, and only `next_frame` waits."""

    def __init__(self, spec: CameraSpec, settings: BaslerSettings | None = None) -> None:
        self.spec = spec
        self.process_id: int | None = None
        self.status = CameraStatus(spec.name, "offline", "The camera is starting.")
        self.settings = BaslerSettings()
        self._arrived = Condition()
        self._newest: CameraFrame | None = None
        self._frames = 0
        self._wanted_until_s = 0.0
        self._commands: deque[Command] = deque(maxlen=MOST_COMMANDS)
        self._stop = Event()
        self._thread = Thread(target=self._supervise, name="camera", daemon=True)
        self.configure(settings or self.settings)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def next_frame(self, after: int = 0, timeout_s: float = 0.5) -> CameraFrame | None:
        """The newest frame, once its number is above `after`. Frames flow only while this keeps being called."""
        self._wanted_until_s = max(self._wanted_until_s, time.monotonic() + timeout_s + WANTED_S)
        with self._arrived:
            is_new = self._arrived.wait_for(lambda: self._newest and self._newest.number > after, timeout_s)
            return self._newest if is_new else None

    def configure(self, settings: BaslerSettings) -> None:
        """Opens the camera again if they differ. A value that it refuses shows in the status."""
        if self.spec.kind != "basler" and settings != BaslerSettings():
            raise UsageError("only a Basler camera is set from here; set this one in its own software")
        self.settings = settings

    def command(self, command: Command) -> None:
        """A `StageCommand` for the simulator, or features for a Basler camera, which last until it is reopened."""
        if self.spec.kind != ("simulator" if isinstance(command, StageCommand) else "basler"):
            raise UsageError(f"the camera {self.spec.name} does not take this command")
        self._commands.append(command)

    def _supervise(self) -> None:
        while not self._stop.is_set():
            started_s = time.monotonic()
            try:
                self._run_process()
            except TimeoutError:
                self._report("offline", _HUNG)
            except (EOFError, ConnectionError):
                self._report("offline", _CRASHED)
            except OSError as error:
                self._report("offline", f"The camera's process cannot run: {error.strerror}.")
            self._stop.wait(started_s + 2 * RETRY_S - time.monotonic())

    def _run_process(self) -> None:
        # Spawned, as pylon hangs after a fork. The address goes through a pipe, never the command line.
        context, settings = multiprocessing.get_context("spawn"), self.settings
        (link, their_link), (pixels, their_pixels) = context.Pipe(), socket.socketpair()
        arguments = self.spec, settings, their_link, their_pixels, os.getpid()
        process = context.Process(target=run_camera, args=arguments, daemon=True)
        with link, pixels:
            with their_link, their_pixels:
                process.start()
            self.process_id = process.pid
            try:
                pixels.settimeout(SILENT_S)
                self._listen(link, pixels, settings)
            finally:
                process.kill()
                process.join(POLL_S * 5)  # one stuck in the kernel may never end

    def _listen(self, link: Connection, pixels: socket.socket, settings: BaslerSettings) -> None:
        heard_s, allowed_s, is_wanted = time.monotonic(), STARTING_S, False
        while not self._stop.is_set() and self.settings == settings:
            if is_wanted != (time.monotonic() < self._wanted_until_s):
                link.send(is_wanted := not is_wanted)
                self._keep(None)  # it would be stale by the time it is asked for
            # Only to a process that is reading them: a full pipe would hang this thread.
            with suppress(IndexError):
                while self.status.state == "live":
                    link.send(self._commands.popleft())
            if not link.poll(POLL_S):
                silent_s = time.monotonic() - heard_s
                if silent_s > allowed_s:
                    raise TimeoutError
                if silent_s > SILENT_S and self.status.state == "live":
                    self._report("offline", "The camera is slow to open.")
                continue
            message = link.recv()
            heard_s, allowed_s = time.monotonic(), OPENING_S if isinstance(message, Opening) else SILENT_S
            if isinstance(message, Trouble):
                self._report(message.state, message.cause)
            elif isinstance(message, Picture):
                self._report("live", None, message.stage)
                frame = self._received(message, pixels)
                self._keep(frame if is_wanted else None)
        self._report("offline", "The camera was closed." if self._stop.is_set() else "The camera takes new settings.")

    def _received(self, picture: Picture, pixels: socket.socket) -> CameraFrame | None:
        if picture.shape is None:
            return None
        array = np.empty(picture.shape, picture.sample_type)
        unfilled = array.data.cast("B")
        while unfilled:
            if not (count := pixels.recv_into(unfilled)):
                raise EOFError
            unfilled = unfilled[count:]
        self._frames += 1
        return CameraFrame(Frame(array), self._frames, picture.captured_s, picture.stage)

    def _keep(self, frame: CameraFrame | None) -> None:
        with self._arrived:
            self._newest = frame
            self._arrived.notify_all()

    def _report(self, state: State, cause: str | None, stage: StageState | None = None) -> None:
        if state != "live":
            self._keep(None)  # an old picture must not be captured as the present one
        if cause != self.status.cause and not self._stop.is_set():
            log.log(logging.WARNING if cause else logging.INFO, "%s is %s. %s", self.spec.name, state, cause or "")
        self.status = replace(self.status, state=state, cause=cause, stage=stage)
