"""An MJPEG camera on loopback that plays pictures, and the daemon as a process that counts from it."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread

import cv2
import httpx
import numpy as np
import psutil

from appliance.imaging.frame import Array
from benchmarks.bench import UnavailableError

FRAMES_A_SECOND = 30
HELD_S = 2  # each picture, as a person holds a field
TAKES = 3  # of each, with other noise, or the camera would pass for frozen
STARTING_S = 60
SETTINGS = ["--set", "chamber=improved-neubauer", "--set", "dilution=2"]


@contextmanager
def stream_of(pictures: Sequence[Array]) -> Iterator[str]:
    """Gives its address. The frames are encoded beforehand, so that the camera costs the machine little."""
    rng = np.random.default_rng(0)
    noise = [rng.integers(0, 3, pictures[0].shape, np.uint8) for _ in range(TAKES)]
    takes = [
        [
            cv2.imencode(".jpg", cv2.add(each, grain)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
            for grain in noise
        ]
        for each in pictures
    ]

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
            with suppress(ConnectionError):
                for number in count():
                    time.sleep(-time.monotonic() % (1 / FRAMES_A_SECOND))
                    jpeg = takes[int(time.monotonic() / HELD_S) % len(takes)][number % TAKES]
                    self.wfile.write(b"--frame\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg))

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@dataclass(frozen=True)
class Daemon:
    """Its figures are of all its processes together."""

    url: str
    api: httpx.Client
    process: psutil.Process

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def analysed(self) -> int:
        return int(self.api.get("/status").json()["camera"]["analysed"])

    def cpu_s(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self.processes)

    def resident_mb(self) -> float:
        return sum(each.memory_info().rss for each in self.processes) / 1e6


@contextmanager
def daemon_on(stream: str) -> Iterator[Daemon]:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "appliance", "run", "--camera", stream, "--data", data, "--port", "0"]
        with subprocess.Popen([*command, *SETTINGS], stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                if not (printed := re.search(r"http://\S+/", process.stdout.readline())):
                    raise UnavailableError("scopeside run did not start")
                with httpx.Client(base_url=f"{printed[0]}api", trust_env=False, timeout=STARTING_S) as api:
                    deadline = time.monotonic() + STARTING_S
                    while (camera := api.get("/status").json()["camera"])["state"] != "live":
                        if time.monotonic() > deadline:
                            raise UnavailableError(camera["cause"])
                        time.sleep(0.1)
                    yield Daemon(printed[0], api, psutil.Process(process.pid))
            finally:
                process.terminate()
