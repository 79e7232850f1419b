"""The daemon counting from a 1600 x 1200 MJPEG stream of real pictures: speed, delay, idling and memory."""

import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean, median
from urllib.parse import urlsplit

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.bench import Bench, read_pixels
from benchmarks.figures import MEGABYTES, MILLISECONDS, SHARE, Figure, Table
from benchmarks.streaming import FRAMES_A_SECOND, Daemon, daemon_on, stream_of

SET, SIZE = "trypan-insect", (1600, 1200)
SPAN_S = 10
SAMPLE_S = 30  # then the next one starts
FLAT_MB = 20
RATE = "{:.1f} a second"
# A frame's age when the daemon answered, and the time from there until it is painted.
IN_BROWSER = """async (seconds) => {
    const { viewer } = await import("/static/shared/field-view.js");
    const [fetchFirst, showFirst, delays] = [window.fetch, viewer.showFrame, []];
    let capturedAt;
    window.fetch = async (address, options) => {
        const response = await fetchFirst(address, options);
        if (!address.includes("live/frame")) return response;
        const [answeredAt, frame] = [performance.now(), await response.json()];
        capturedAt = answeredAt - 1000 * frame?.age_s;
        return { ok: true, json: async () => frame };
    };
    viewer.showFrame = (...given) => {
        const since = capturedAt;
        showFirst.apply(viewer, given);
        requestAnimationFrame(() => since && delays.push(performance.now() - since));
    };
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return delays;
}"""


def measure(bench: Bench) -> list[Table]:
    pictures = [cv2.resize(read_pixels(image.path), SIZE, interpolation=cv2.INTER_CUBIC) for image in bench.images(SET)]
    with stream_of(pictures) as stream, daemon_on(stream) as daemon:
        figures = [_idle(daemon), *_watched(daemon, "")]
        with _stalled_browser(daemon):
            figures += _watched(daemon, ", beside a stalled browser")
        figures += [_in_chromium(daemon), *_memory(daemon, 60 * bench.live_minutes)]
    return [
        Table(f"Live, from real pictures ({SET}, val, enlarged to 1600 x 1200), {FRAMES_A_SECOND} a second", figures)
    ]


def _idle(daemon: Daemon) -> Figure:
    cpu_s = daemon.cpu_s()
    time.sleep(SPAN_S)
    return Figure("idle, of one core", (daemon.cpu_s() - cpu_s) / SPAN_S, SHARE, at_most=0.05, note="all processes")


def _watched(daemon: Daemon, when: str) -> list[Figure]:
    _view(daemon, 2)
    frames, cpu_s, started_s = daemon.analysed(), daemon.cpu_s(), time.monotonic()
    ages_ms = _view(daemon, SPAN_S)
    frames, cpu_s, seconds = daemon.analysed() - frames, daemon.cpu_s() - cpu_s, time.monotonic() - started_s
    note = f"{1000 * cpu_s / frames:.0f} ms of CPU a frame, in all processes, with a viewer"
    return [
        Figure(f"analysed frames{when}", frames / seconds, RATE, at_least=25, note=note),
        _delay(f"frame to answer{when}", ages_ms),
    ]


def _view(daemon: Daemon, seconds: float) -> list[float]:
    """Fetches frames as the page does. Gives their ages, in milliseconds."""
    ages_ms, number, until_s = [], 0, time.monotonic() + seconds
    while time.monotonic() < until_s:
        if frame := daemon.api.get("/live/frame", params={"after": number}).json():
            number = frame["number"]
            ages_ms.append(1000 * frame["age_s"])
    return ages_ms


def _delay(what: str, delays_ms: list[float]) -> Figure:
    if not delays_ms:
        return Figure(what, None, MILLISECONDS, note="no frame came")
    note = f"median of {len(delays_ms)}; 95% within {np.quantile(delays_ms, 0.95):.0f} ms"
    return Figure(what, median(delays_ms), MILLISECONDS, at_most=150, note=note)


@contextmanager
def _stalled_browser(daemon: Daemon) -> Iterator[None]:
    """It asks for more frames than the connection holds, and reads none."""
    with socket.create_connection(("127.0.0.1", urlsplit(daemon.url).port)) as connection:
        connection.sendall(b"GET /api/live/frame HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" * 100)
        yield


def _in_chromium(daemon: Daemon) -> Figure:
    what = "frame to overlay, in Chromium on the same cores"
    if not (chromium := shutil.which("chromium")):
        return Figure(what, None, MILLISECONDS, note="chromium is not installed")
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page()
        page.goto(f"{daemon.url}live")
        page.wait_for_selector("#legend span")
        return _delay(what, page.evaluate(IN_BROWSER, SPAN_S))


def _memory(daemon: Daemon, seconds: float) -> list[Figure]:
    """With a viewer, and sample after sample counted hands-free. Each is deleted again, to spare the disk."""
    daemon.api.patch("/live", json={"precision": 0.01})
    readings, captured, until_s = [], 0, time.monotonic() + seconds
    while (now_s := time.monotonic()) < until_s:
        path = f"/samples/{daemon.api.post('/samples', json={'name': 'Long run', 'collect': True}).json()['id']}"
        while time.monotonic() < min(until_s, now_s + SAMPLE_S):
            _view(daemon, 0.5)
            readings.append(daemon.resident_mb())
        sample = daemon.api.post(f"{path}/collect", json={"collecting": False}).json()
        captured += len(sample["fields"])
        daemon.api.post(f"{path}/delete", json={"revision": sample["revision"]})
    _, early, _, late = map(mean, np.array_split(readings, 4))
    note = f"the sum of each process's resident set; {seconds / 60:g} min, {captured} fields captured"
    return [
        Figure("most memory", max(readings), MEGABYTES, at_most=400, note=note),
        Figure(
            "growth", late - early, MEGABYTES, at_most=FLAT_MB, note=f"second quarter {early:.0f} MB, last {late:.0f}"
        ),
    ]
