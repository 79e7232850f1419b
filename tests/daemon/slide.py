"""A slide of bright discs under an MJPEG camera on loopback, with a daemon that counts from it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import cv2
import numpy as np

from appliance.sources.camera import parse_spec
from tests.daemon.rig import HEIGHT, USUAL, WIDTH, Rig, eventually
from tests.sources.camera.peers import Mjpeg, Peer, jpeg, serving

DISCS = 10


def field(seed: int) -> np.ndarray:
    """Scattered discs, none touching another or the edge."""
    rng, pixels = np.random.default_rng(seed), np.full((HEIGHT, WIDTH, 3), 60, np.uint8)
    for place in rng.choice(35, DISCS, replace=False):
        x, y = np.array([place % 7, place // 7]) * 45 + 60 + rng.integers(-12, 13, 2)
        cv2.circle(pixels, (int(x), int(y)), 7, (230, 230, 230), -1)
    return pixels


@contextmanager
def streaming() -> Iterator[Peer]:
    """The peer shows its `picture`, with a sensor's noise unless its `mode` is repeat."""
    with serving(Mjpeg) as peer:

        def frames():
            for number in count():
                time.sleep(0.05)
                mode, picture = peer.mode, peer.picture  # which the test may change at any moment
                if mode in ("busy", "closed"):
                    return
                noise = np.random.default_rng(number * (mode != "repeat")).integers(0, 4, picture.shape[:2])
                yield jpeg(cv2.add(picture, np.dstack([noise.astype(np.uint8)] * 3)))

        peer.picture, peer.frames = field(1), frames
        yield peer


def connect(rig: Rig, peer: Peer, **options: bool) -> None:
    rig.station.start_camera(parse_spec(peer.url), **options)
    eventually(lambda: rig.get("/status")["camera"]["state"] == "live")


@contextmanager
def camera_on(rig: Rig, **options: bool) -> Iterator[Peer]:
    with streaming() as peer:
        connect(rig, peer, **options)
        yield peer


def start_sample(rig: Rig, name: str = "HeLa", **details: object) -> str:
    """Gives its path in the API."""
    return f"/samples/{rig.post('/samples', name=name, settings=USUAL, collect=True, **details)['id']}"


def wait_until_told(rig: Rig, words: str) -> dict:
    frames = [{"number": 0}]

    def is_told() -> bool:
        frames.append(rig.get("/live/frame", after=frames[-1]["number"]) or frames[-1])
        return "outcome" in frames[-1] and words in frames[-1]["outcome"]["message"]

    eventually(is_told, complaint=lambda: f"wanted {words!r}, but the last word was {frames[-1].get('outcome')}")
    return frames[-1]
