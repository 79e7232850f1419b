"""The camera's own process. One thread drains the camera; the other develops the newest shot and sends it."""

import ctypes
import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from multiprocessing.connection import Connection
from queue import Empty, Queue
from socket import socket
from threading import Lock, Thread

import cv2
import numpy as np

from appliance.imaging.heap import reuse_frame_memory
from appliance.sources.camera.driver import BadFrameError, CameraError, Driver, Shot
from appliance.sources.camera.messages import Message, Opening, Picture, Trouble
from appliance.sources.camera.settings import BaslerSettings
from appliance.sources.camera.spec import CameraSpec

PATIENCE_S = 2.0  # bad or repeated frames for this long are trouble
RETRY_S = 1.0
IDLE_LOOK_S = 0.6, 1.0  # at random, so as not to fall in step with a stream that loops
REPEAT_TROUBLE_S = 0.5
_PR_SET_PDEATHSIG = 1
_FROZEN = "The camera repeats one frame. Its software may have stopped, or it may have lost its signal."
_EMPTY = "The camera's frames are one flat colour. The lamp may be off or far too bright, or the light path closed."


def run_camera(spec: CameraSpec, settings: BaslerSettings, link: Connection, pixels: socket, parent: int) -> None:
    # The kernel's doing, so that it works while a driver hangs.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon, which then ends this process
    # FFmpeg and OpenCV print the address, password and all.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    cv2.setNumThreads(1)
    reuse_frame_memory()
    _Worker(link, pixels).run(lambda: _open(spec, settings))


def _open(spec: CameraSpec, settings: BaslerSettings) -> AbstractContextManager[Driver]:
    match spec.kind:
        case "simulator":
            from appliance.sources.camera.simulated import SimulatedDriver

            return nullcontext(SimulatedDriver())
        case "basler":
            try:
                from appliance.sources.camera.basler import open_basler
            except ModuleNotFoundError:
                raise CameraError("Basler cameras need pypylon: install Scopeside with its extra, [basler].") from None
            return open_basler(spec.address, settings)
        case "mjpeg":
            from appliance.sources.camera.mjpeg import open_mjpeg

            return open_mjpeg(spec.address)
        case "rtsp" | "v4l2":
            from appliance.sources.camera.video import open_rtsp, open_v4l2

            return open_rtsp(spec.address) if spec.kind == "rtsp" else open_v4l2(int(spec.address))


class _Worker:
    def __init__(self, link: Connection, pixels: socket) -> None:
        self._link = link
        self._pixels = pixels
        self._sending = Lock()
        self._newest: Queue[tuple[Shot, float]] = Queue(1)
        self._is_wanted = False
        self._fingerprint: bytes | None = None
        self._flaw: Trouble | None = None  # of the last shot developed
        self._good_s = self._complained_s = 0.0

    def run(self, open_driver: Callable[[], AbstractContextManager[Driver]]) -> None:
        Thread(target=self._deliver, daemon=True).start()
        while True:
            self._send(Opening())
            try:
                with open_driver() as driver:
                    self._drain(driver)
            except Exception as error:
                self._send(Trouble("offline", _cause(error)))
            time.sleep(RETRY_S)

    def _drain(self, driver: Driver) -> None:
        self._good_s = time.monotonic()
        while True:
            # Twice when idle: two frames far apart may be alike by chance, but not two in a row.
            if not self._look(driver) and not self._is_wanted:
                self._look(driver)
            next_look_s = time.monotonic() + random.uniform(*IDLE_LOOK_S)
            self._take_orders(driver)
            while not self._is_wanted and time.monotonic() < next_look_s:
                driver.skip()
                self._take_orders(driver)

    def _take_orders(self, driver: Driver) -> None:
        while self._link.poll():
            if isinstance(order := self._link.recv(), bool):
                self._is_wanted = order
            else:
                driver.obey(order)

    def _look(self, driver: Driver) -> bool:
        try:
            shot = driver.read()
        except BadFrameError as error:
            self._complain(Trouble("offline", str(error)))
            return False
        if shot.fingerprint == self._fingerprint:
            self._complain(self._flaw or Trouble("frozen", _FROZEN))
            return False
        self._fingerprint = shot.fingerprint
        with suppress(Empty):
            self._newest.get_nowait()
        self._newest.put((shot, time.monotonic()))
        return True

    def _deliver(self) -> None:
        while True:
            shot, captured_s = self._newest.get()
            try:
                pixels = np.ascontiguousarray(shot.develop())
                if not np.ptp(pixels[::16, ::16], axis=(0, 1)).any() and not np.ptp(pixels, axis=(0, 1)).any():
                    raise BadFrameError(_EMPTY)
            except Exception as error:
                self._flaw = Trouble("offline", _cause(error))
                self._complain(self._flaw)
                continue
            self._flaw, self._good_s = None, captured_s
            shape = pixels.shape if self._is_wanted else None
            self._send(Picture(captured_s, shot.stage, shape, pixels.dtype.str))
            if shape:
                self._pixels.sendall(pixels.data.cast("B"))

    def _complain(self, trouble: Trouble) -> None:
        now = time.monotonic()
        if now - self._good_s > PATIENCE_S and now - self._complained_s > REPEAT_TROUBLE_S:
            self._complained_s = now
            self._send(trouble)

    def _send(self, message: Message) -> None:
        with self._sending:
            self._link.send(message)


def _cause(error: Exception) -> str:
    """Another's message could hold the address, so only its type is told."""
    return str(error) if isinstance(error, CameraError) else f"The camera's driver failed ({type(error).__name__})."
