"""Fields of bright dots for the rig's assay, which finds them. Their colour is their class."""

import cv2
import numpy as np

from appliance.assays.findings import FoundObject
from appliance.imaging.frame import Frame
from appliance.teach.labelled import LabelledField, pixels_sha256
from tests.daemon.rig import HEIGHT, WIDTH

COLOURS = {"live": (230, 230, 230), "dead": (60, 200, 240), "budding": (240, 220, 60), "dust": (200, 255, 120)}
USUAL = ("live", "live", "budding", "dead") * 3  # the assay takes every fourth for dead
RADIUS = 7


def centre(index):
    return 60 + 24 * index, 50 + 18 * index


def picture(kinds, seed):
    rng = np.random.default_rng(seed)
    pixels = np.full((HEIGHT, WIDTH, 3), 50, np.uint8)
    for index, kind in enumerate(kinds):
        cv2.circle(pixels, centre(index), RADIUS, COLOURS[kind], -1)
    return (pixels + rng.integers(-8, 9, pixels.shape)).clip(0, 255).astype(np.uint8)


def encoded(kinds, seed):
    return cv2.imencode(".png", picture(kinds, seed)[..., ::-1])[1].tobytes()


def field(seed, kinds=USUAL, labels=None):
    frame, side = Frame(picture(kinds, seed)), 2 * RADIUS + 1
    corners = (np.subtract(centre(index), RADIUS).tolist() for index in range(len(kinds)))
    labelled = enumerate(zip(corners, kinds if labels is None else labels, strict=True), start=1)
    objects = [FoundObject(number, *corner, side, side, label, 1) for number, (corner, label) in labelled]
    return LabelledField(f"{seed}.png", str(seed), pixels_sha256(frame), objects, True, {}, lambda: frame, lambda: None)
