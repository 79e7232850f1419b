"""RTSP streams and V4L2 devices, through OpenCV."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from appliance.sources.camera.driver import READ_TIMEOUT_S, BadFrameError, CameraError, Driver, Shot

OPEN_TIMEOUT_S = 4
ASKED_SIZE = 1600, 1200  # the device takes its nearest mode; unasked, it gives 640 x 480


class VideoDriver(Driver):
    def __init__(self, capture: cv2.VideoCapture, when_lost: str) -> None:
        self._capture = capture
        self._when_lost = when_lost

    def read(self) -> Shot:
        self.skip()
        is_decoded, pixels = self._capture.retrieve()
        if not is_decoded:
            raise BadFrameError("The camera's frames arrive damaged. Try another cable or port.")
        return Shot.of(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))

    def skip(self) -> None:
        if not self._capture.grab():
            raise CameraError(self._when_lost)


@contextmanager
def open_rtsp(url: str) -> Iterator[Driver]:
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_S * 1000]
    timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, int(READ_TIMEOUT_S * 1000)]
    # One thread, as each further decoding thread holds back a frame.
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
    unopened = "The stream cannot be opened. The camera may be off or in use, or its address or password wrong."
    with _released(capture, unopened):
        yield VideoDriver(capture, "The stream has stopped. Check the camera's power and the network.")


@contextmanager
def open_v4l2(number: int) -> Iterator[Driver]:
    device = Path(f"/dev/video{number}")
    if not device.exists():
        raise CameraError(f"There is no {device}. The camera is unplugged, or needs its maker's own software.")
    if not os.access(device, os.R_OK | os.W_OK):
        raise CameraError(f"This user has no permission for {device}. Add it to the group video.")
    capture = cv2.VideoCapture(number, cv2.CAP_V4L2)
    with _released(capture, f"{device} cannot be opened. It is in use by another program, or gives no pictures."):
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB 2 is too slow for large raw frames
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, ASKED_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, ASKED_SIZE[1])
        yield VideoDriver(capture, f"{device} sends no frames. It was unplugged, or is in use by another program.")


@contextmanager
def _released(capture: cv2.VideoCapture, unopened: str) -> Iterator[None]:
    try:
        if not capture.isOpened():
            raise CameraError(unopened)
        yield
    finally:
        capture.release()
