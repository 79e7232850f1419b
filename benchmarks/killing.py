"""Kills the real daemon at random moments under load, and compares what it acknowledged with what it has."""

import hashlib
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Event

import cv2
import httpx

from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.store import soundness
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading_as_stored
from appliance.store.verifying import verify_folder

LONGEST_LOAD_S = 0.7
SHARE_KILLED_WHILE_STARTING = 0.15
MOST_WAITING = 6  # so that a slow machine can catch up at the end
PATIENCE_S = 120
SETTINGS = ("--set", "chamber=improved-neubauer", "--set", "dilution=2", "--um-per-px", "1")


@dataclass
class Promises:
    """What the daemon was given in its folder, and what it answered with success."""

    watched: dict[str, str] = field(default_factory=dict)  # hashes by name
    uploaded: dict[str, str] = field(default_factory=dict)
    shown: dict[int, str] = field(default_factory=dict)  # the names of results that were listed, by id
    edited: list[int] = field(default_factory=list)
    signed: dict[int, int] = field(default_factory=dict)  # counts by sample


@dataclass
class Outcome:
    promises: Promises
    lost: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def kill_repeatedly(scratch: Path, kills: int, seed: int = 0) -> Outcome:
    trial = _Trial(scratch, seed)
    for number in range(kills):
        if number and trial.chance.random() < SHARE_KILLED_WHILE_STARTING:
            with trial.daemon():
                time.sleep(trial.chance.uniform(0.5, 1.1) * trial.start_s)
        else:
            trial.kill_under_load()
        with reading_as_stored(trial.folder) as db:
            trial.outcome.faults += soundness.faults_of(db)
    trial.compare()
    return trial.outcome


class _Trial:
    def __init__(self, scratch: Path, seed: int) -> None:
        self.folder, self.inbox = DataFolder(scratch / "data"), scratch / "inbox"
        self.inbox.mkdir()
        self.chance, self.start_s = random.Random(seed), 0.0
        self.promises = Promises()
        self.outcome = Outcome(self.promises)
        self._pixels = SimulatedChamber(seed=seed).render(View())[..., ::-1]
        self._numbers = count()

    @contextmanager
    def daemon(self) -> Iterator[subprocess.Popen]:
        command = [sys.executable, "-m", "appliance", "run", "--watch", self.inbox, "--data", self.folder.root]
        with subprocess.Popen([*command, *SETTINGS, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def client(self, process: subprocess.Popen) -> Iterator[httpx.Client]:
        started = time.monotonic()
        address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
        if not address:
            raise RuntimeError("the daemon did not start again")
        with httpx.Client(base_url=f"{address[0]}api", trust_env=False, timeout=PATIENCE_S) as api:
            api.get("/status").raise_for_status()
            self.start_s = time.monotonic() - started
            yield api

    def kill_under_load(self) -> None:
        """At a random moment after the first signature, so that a slow machine is killed in mid-work too."""
        killed, signed = Event(), len(self.promises.signed)

        def repeat(step: Callable[[httpx.Client], None]) -> None:
            with suppress(httpx.TransportError):
                while not killed.is_set():
                    step(api)

        with self.daemon() as process, self.client(process) as api, ThreadPoolExecutor() as threads:
            loads = [threads.submit(repeat, each) for each in (self._save, self._look, self._review, self._review)]
            try:
                _wait_for(lambda: len(self.promises.signed) > signed or any(each.done() for each in loads))
                time.sleep(self.chance.uniform(0, LONGEST_LOAD_S))
            finally:
                process.kill()
                killed.set()
            for each in loads:
                each.result()

    def compare(self) -> None:
        promised, outcome = self.promises, self.outcome
        with self.daemon() as process, self.client(process) as api:
            _wait_for(lambda: promised.watched.keys() <= {each["image"] for each in _all_results(api)})
            _wait_for(lambda: not _waiting(api))
            results = {each["id"]: each for each in _all_results(api)}
            stored = {(each["image"], each["image_sha256"]) for each in results.values() if each["status"] == "ok"}
            outcome.lost += [name for name, _ in (promised.watched | promised.uploaded).items() - stored]
            outcome.lost += [name for key, name in promised.shown.items() if results.get(key, {}).get("image") != name]
            outcome.doubled += [
                name for name, n in Counter(each["image"] for each in results.values()).items() if n > 1
            ]
            for result_id in promised.edited:
                history = _answer(api.get(f"/results/{result_id}"))["history"] if result_id in results else []
                edits = sum(each["action"] == "edited" for each in history)
                if edits != 1:
                    (outcome.doubled if edits else outcome.lost).append(f"the edit of result {result_id}")
            for sample_id, signed_count in promised.signed.items():
                sample = api.get(f"/samples/{sample_id}").json()
                if not sample.get("signed_at") or sample["pool"]["summary"]["count"] != signed_count:
                    outcome.lost.append(f"the signature of sample {sample_id}")
            for each in results.values():  # each sample has one field, so half a transaction would show here
                pool = each["sample_id"] and _answer(api.get(f"/samples/{each['sample_id']}"))["pool"]
                if pool and pool["summary"].get("count") != each["summary"]["count"]:
                    outcome.faults.append(f"sample {each['sample_id']} does not add up")
        outcome.faults += verify_folder(self.folder).faults

    def _picture(self, kind: str) -> tuple[str, bytes, str]:
        """Its name, bytes and hash. Its first pixels spell its number, so that no two are the same."""
        number, pixels = next(self._numbers), self._pixels[:480, :640].copy()
        pixels[0, :4] = [[each] for each in number.to_bytes(4)]
        content = cv2.imencode(".png", pixels)[1].tobytes()
        return f"{kind}-{number}.png", content, hashlib.sha256(content).hexdigest()

    def _save(self, api: httpx.Client) -> None:
        if _waiting(api) < MOST_WAITING:
            name, content, sha256 = self._picture("watched")
            (self.inbox / name).write_bytes(content)
            self.promises.watched[name] = sha256
        time.sleep(0.1)

    def _look(self, api: httpx.Client) -> None:
        listed = _answer(api.get("/results", params={"limit": 20}))["results"]
        for each in listed:
            if self.promises.shown.setdefault(each["id"], each["image"]) != each["image"]:
                self.outcome.lost.append(f"result {each['id']}, whose id went to another")
        time.sleep(0.05)

    def _review(self, api: httpx.Client) -> None:
        name, content, sha256 = self._picture("uploaded")
        sample_id = _answer(api.post("/samples", json={"name": name}))["id"]
        (result,) = _answer(api.post("/uploads", params={"name": name, "sample": sample_id}, content=content))[
            "results"
        ]
        self.promises.uploaded[name] = sha256
        path = f"/results/{result['id']}"
        cell = next(each for each in _answer(api.get(path))["objects"] if each["counted"])
        edit = {"revision": result["revision"], "by": "bench", "edit": {"kind": "remove", "object_id": cell["id"]}}
        _answer(api.post(f"{path}/edits", json=edit))
        self.promises.edited.append(result["id"])
        revision = _answer(api.get(f"/samples/{sample_id}"))["revision"]
        signed = _answer(api.post(f"/samples/{sample_id}/sign", json={"revision": revision, "by": "bench"}))
        self.promises.signed[sample_id] = signed["pool"]["summary"]["count"]


def _answer(response: httpx.Response) -> dict:
    return response.raise_for_status().json()


def _waiting(api: httpx.Client) -> int:
    return _answer(api.get("/status"))["sources"][0]["waiting"]


def _all_results(api: httpx.Client) -> list[dict]:
    results, query = [], {"limit": 200}
    while page := _answer(api.get("/results", params=query))["results"]:
        results += page
        query["before"] = page[-1]["id"]
    return results


def _wait_for(condition: Callable[[], object]) -> None:
    """Gives up quietly: what never came is then counted as lost."""
    deadline = time.monotonic() + PATIENCE_S
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
