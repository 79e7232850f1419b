"""The daemon's pages and lists over 100,000 results, and review of a field with 5,000 objects in Chromium."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import sync_playwright

from appliance.store.data_folder import DataFolder
from benchmarks.bench import Bench
from benchmarks.figures import MILLISECONDS, Figure, Table
from benchmarks.filled_station import CROWD, RESULTS, fill

REPEATS = 7
REQUESTS = {
    "pages": ["", "history", "culture", "samples/1", "fields/1"],
    "status, settings and choices": ["api/status", "api/settings", "api/choices", "api/deletions", "api/protocols"],
    "lists of fields": ["api/results", "api/results?before=500", "api/results?status=not+ok", "api/results?sample=9"],
    "searches of fields": [
        "api/results?q=field",
        "api/results?q=no+such+name",
        "api/results?q=culture+7",
        "api/results?operator=operator+3&since=2020-01-01T00:00:00Z",
    ],
    "lists and searches of samples": ["api/samples", "api/samples?q=no+such+name", "api/samples?q=day&status=open"],
    "a sample, its sizes and its growth curve": [
        "api/samples/1",
        "api/samples/1/sizes",
        "api/growth?culture=Culture+7",
    ],
}
# Each step waits for the frame that shows it, and reads a pixel back so that the drawing is really done.
IN_BROWSER = """async () => {
    const { viewer } = await import("/static/shared/field-view.js");
    const canvas = document.getElementById("canvas");
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    const timed = async (step) => {
        await new Promise((resolve) => setTimeout(resolve, 20));
        const started = performance.now();
        step();
        await new Promise(requestAnimationFrame);
        probe.drawImage(canvas, 0, 0);
        probe.getImageData(0, 0, 1, 1);
        return [started, performance.now() - started];
    };
    const [pans, marks, totals] = [[], [], []];
    if (!viewer.picture.src) await new Promise((resolve) => canvas.addEventListener("picture", resolve));
    viewer.zoomBy(1.05);
    for (let step = 0; step < 60; step++) pans.push((await timed(() => viewer.pan(step < 30 ? 9 : -9, 0)))[1]);
    [...document.querySelectorAll("#tools button")].find((each) => each.textContent === "Remove").click();
    for (let step = 0; step < 9; step++) {
        const followed = new Promise((resolve) =>
            new MutationObserver(resolve).observe(document.getElementById("figures"), { childList: true }));
        const [started, shown] = await timed(() => viewer.onTap({ x: 410 + 20 * step, y: 410 }));
        await followed;
        marks.push(shown);
        totals.push(performance.now() - started);
        await new Promise((resolve) => setTimeout(resolve, 600));
    }
    return [pans, marks, totals];
}"""


def measure(bench: Bench) -> list[Table]:
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        crowded_id = fill(DataFolder(Path(scratch)))
        with _daemon(scratch) as address:
            return [
                Table(f"The daemon with {RESULTS:,} results stored", _answers(address)),
                Table(f"Review of a field with {CROWD:,} objects", _review(f"{address}fields/{crowded_id}")),
            ]


@contextmanager
def _daemon(data: str) -> Iterator[str]:
    command = [sys.executable, "-m", "appliance", "run", "--data", data, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", daemon.stdout.readline())[0]
        finally:
            daemon.terminate()


def _answers(address: str) -> list[Figure]:
    def milliseconds(path: str) -> float:
        started = time.perf_counter()
        client.get(path).raise_for_status()
        return 1000 * (time.perf_counter() - started)

    figures = []
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        for what, paths in REQUESTS.items():
            slowest, path = max((median(milliseconds(path) for _ in range(REPEATS)), path) for path in paths)
            figures.append(Figure(what, slowest, MILLISECONDS, at_most=100, note=f"median of the slowest: /{path}"))
    return figures


def _review(address: str) -> list[Figure]:
    if not (chromium := shutil.which("chromium")):
        return [Figure("review", None, MILLISECONDS, note="chromium is not installed")]
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page()
        page.goto(address)
        page.wait_for_selector("#figures .value")
        pans, marks, totals = map(median, page.evaluate(IN_BROWSER))
    return [
        Figure("a step of panning", pans, MILLISECONDS, at_most=1000 / 30, note="median; 1280 x 720, no GPU"),
        Figure("click to changed mark", marks, MILLISECONDS, at_most=50, note="median"),
        Figure("click to saved edit and new totals", totals, MILLISECONDS, note="median"),
    ]
