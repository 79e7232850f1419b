"""An assay of whole slides that finds dark discs, so that every answer is known, and whose work a test can hold up."""

import os
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from appliance.assays.declaration import Method
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.testis.assay import TESTIS
from appliance.assays.whole_slides import SlideSteps

WIDTH, HEIGHT, RADIUS = 3200, 1536, 160
CENTRES = [(512, 512), (900, 560), (700, 900), (2560, 768)]  # the last is a section of its own
GATE = "BLOTS_GATE"  # names a folder. While that holds `shut`, the rightmost disc is not measured.
_LAST_GREY = 120


def blot_pixels(centres=CENTRES):
    """Each disc has a darker middle, and in that a pattern that only full resolution shows."""
    pixels = np.full((HEIGHT, WIDTH, 3), 240, np.uint8)
    for x, y in centres:
        cv2.circle(pixels, (x, y), RADIUS, (_LAST_GREY if x > WIDTH / 2 else 100,) * 3, -1)
        pixels[y - 32 : y + 32, x - 32 : x + 32] = 80 * (np.arange(64)[:, None] % 2)
    return pixels


def outline(frame, settings, networks):
    _, ids, boxes, _ = cv2.connectedComponentsWithStats((frame.pixels[..., 1] < 175).astype(np.uint8))
    objects = [
        FoundObject(number, *box[:4], "unstaged", 1, measures={"diameter_px": 2 * (box[4] / np.pi) ** 0.5})
        for number, box in enumerate(boxes[1:].tolist(), 1)
    ]
    return Findings(frame.width, frame.height, objects, id_mask=ids, parts_mask=(ids > 0).astype(np.uint8))


def measure(detail, parts, settings, networks):
    grey = float(np.median(detail.pixels[parts > 0]))
    while GATE in os.environ and grey > _LAST_GREY - 10 and (Path(os.environ[GATE]) / "shut").exists():
        (Path(os.environ[GATE]) / f"held.{os.getpid()}").touch()
        time.sleep(0.05)
    return {"grey": grey, "process": os.getpid(), "niceness": os.nice(0)}, None


BLOTS = replace(
    TESTIS,
    name="blots",
    methods={"dark": Method("Dark discs.", (), outline)},
    staging=None,
    whole_slides=SlideSteps(outline, 4, measure, 1, 0.1, "cut", (), "blots"),
)
