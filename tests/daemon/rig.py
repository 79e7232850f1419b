"""A real daemon in this process, whose method counts bright discs, so that every answer is known."""

import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread

import cv2
import httpx
import numpy as np

from appliance.assays.declaration import Method
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.config.file import Config
from appliance.config.folder import Folder
from appliance.config.web import Web
from appliance.daemon.launch import folder_sources
from appliance.daemon.station import Station, open_station
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from appliance.sources.folder import FolderSource, Patience
from appliance.sources.naming import SamplePattern
from appliance.store.data_folder import DataFolder
from appliance.web.server import address_of, create_server, listen

USUAL = {"chamber": "improved-neubauer", "dilution": 2}
BRISK = Patience(settled=0.05, undecodable=0.2, blank_end=60, open_for_writing=60, unreadable=0.2)
WIDTH, HEIGHT = 400, 300
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each client loads every root certificate


def find_discs(frame: Frame, settings: object, networks: Sequence[object]) -> Findings:
    grey = frame.eight_bit if frame.eight_bit.ndim == 2 else frame.eight_bit[..., 1]
    boxes = cv2.connectedComponentsWithStats((grey > 150).astype(np.uint8))[2][1:, :4].tolist()
    objects = [
        FoundObject(number, *box, "live" if number % 4 else "dead", 1 / number) for number, box in enumerate(boxes, 1)
    ]
    return Findings(frame.width, frame.height, objects, survey(frame.eight_bit).to_json())


def disc_analyser(**settings: object) -> Analyser:
    assay = replace(HEMOCYTOMETER, methods={"discs": Method("Bright discs.", (), find_discs)})
    return Analyser(assay, settings=settings, um_per_px=1)


def discs(count: int) -> np.ndarray:
    """Up to 12, on a diagonal well inside the picture, so that half a file holds fewer."""
    pixels = np.random.default_rng(count).integers(40, 60, (HEIGHT, WIDTH), np.uint8)
    for index in range(count):
        cv2.circle(pixels, (60 + 24 * index, 50 + 18 * index), 7, 230, -1)
    return pixels


def encoded(count: int, suffix: str = ".png") -> bytes:
    return cv2.imencode(suffix, discs(count))[1].tobytes()


def half_filled(bitmap: bytes) -> bytes:
    """Its writer stopped at the end of a row, so that it passes for a picture with a black border."""
    return bitmap[: -WIDTH * HEIGHT // 2].ljust(len(bitmap), b"\0")


def eventually(
    condition: Callable[[], object], seconds: float = 60, complaint: Callable[[], str] = lambda: "it never happened"
) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, complaint()
        time.sleep(0.02)


@dataclass
class Rig:
    station: Station
    inbox: Path
    url: str
    api: httpx.Client

    def results(self) -> list[dict]:
        return self.api.get("/results").json()["results"]

    def counts(self) -> list[tuple[str, int | None]]:
        """Oldest first."""
        return [(each["image"], each["summary"].get("count")) for each in reversed(self.results())]

    def expect(self, *counts: tuple[str, int | None]) -> None:
        """Waits for exactly these, and sees that nothing follows them."""
        wanted = list(counts)
        eventually(lambda: self.counts() == wanted, complaint=lambda: self._instead_of(wanted))
        time.sleep(0.1)
        assert self.counts() == wanted, self._instead_of(wanted)

    def _instead_of(self, wanted: object) -> str:
        errors = {each["image"]: each["error"] for each in self.results() if each["error"]}
        status = {key: self.get("/status")[key] for key in ("sources", "jobs")}
        return f"wanted {wanted}, but saw {self.counts()}, with the errors {errors} and {status}"

    def save(self, name: str, content: bytes) -> None:
        """A new file, all at once: a writer that stalled for longer than `BRISK` allows would get a refusal first."""
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(".saving").write_bytes(content)
        path.with_name(".saving").replace(path)

    def add(self, name: str, content: bytes) -> dict:
        """Saves a new file, and gives its result."""
        self.save(name, content)
        eventually(lambda: name in dict(self.counts()), complaint=lambda: self._instead_of(name))
        return self.get(f"/results/{next(each['id'] for each in self.results() if each['image'] == name)}")

    def get(self, path: str, **query: object) -> dict:
        return self.api.get(path, params=query).raise_for_status().json()

    def post(self, path: str, **body: object) -> dict:
        response = self.api.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def upload(self, name: str, content: bytes, **query: object) -> dict:
        response = self.api.post("/uploads", params={"name": name, **query}, content=content)
        return response.raise_for_status().json()["results"][0]

    def sample(self, name: str, *counts: int, **details: object) -> dict:
        """A new sample with a field of each count."""
        sample_id = self.post("/samples", name=name, **{"settings": USUAL} | details)["id"]
        for count in counts:
            self.upload(f"{count}.png", encoded(count), sample=sample_id)
        return self.get(f"/samples/{sample_id}")

    def try_change(self, path: str, action: str, **body: object) -> httpx.Response:
        """With the revision that the field or sample has now. An empty `action` is a PATCH."""
        body = {"revision": self.get(path)["revision"], "by": "Ada"} | body
        return self.api.post(f"{path}/{action}", json=body) if action else self.api.patch(path, json=body)

    def change(self, path: str, action: str, **body: object) -> dict:
        response = self.try_change(path, action, **body)
        assert response.is_success, response.text
        return response.json()

    def edit(self, result_id: int, kind: str, **edit: object) -> dict:
        return self.change(f"/results/{result_id}", "edits", edit={"kind": kind, **edit})

    def source(self) -> dict:
        return self.api.get("/status").json()["sources"][0]


@contextmanager
def running(
    tmp_path: Path,
    data: str = "data",
    patience: Patience = BRISK,
    pattern: SamplePattern | None = None,
    folders: Sequence[Folder] | None = None,
    **settings: object,
) -> Iterator[Rig]:
    """It watches `inbox`, unless it is given `folders`."""
    inbox, folder = tmp_path / "inbox", DataFolder(tmp_path / data)
    inbox.mkdir(exist_ok=True)
    with listen(Web(port=0)) as listener, open_station(folder, disc_analyser(**settings)) as station:
        if folders is None:
            station.start(FolderSource(inbox, station.taken_files(), folder.images, patience, pattern))
        for source in folder_sources(Config(folder=tuple(folders)), station, patience) if folders else ():
            station.start(source)
        server, url = create_server(station), address_of(listener)
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=f"{url}api", trust_env=False, timeout=30, verify=_NO_TLS) as api:
                yield Rig(station, inbox, url, api)
        finally:
            server.should_exit = True
            thread.join()
