"""Fields for the tests: the ruling is found in real pixels, the cells are given."""

import json

import cv2
import numpy as np

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.imaging.frame import PixelSize
from appliance.simulation.chamber import SimulatedChamber

USUAL = {"chamber": "improved-neubauer", "dilution": 2}


def findings_in(picture, cells=()):
    """The context goes through JSON, as it does through the database."""
    context = json.loads(json.dumps(survey(picture).to_json(), allow_nan=False))
    return Findings(picture.shape[1], picture.shape[0], list(cells), context)


def simulated(view, **filling):
    chamber = SimulatedChamber(**filling)
    return findings_in(chamber.render(view), chamber.truth(view))


def empty_picture(view, **filling):
    return SimulatedChamber(cells_per_ml=0, **filling).render(view)


def cells_at(centres, diameter, label="live"):
    return [
        FoundObject(number, x - diameter / 2, y - diameter / 2, diameter, diameter, label, 1.0)
        for number, (x, y) in enumerate(np.asarray(centres).tolist(), start=1)
    ]


def plain_grid(pitch, line_width=3, size=(800, 600)):
    picture = np.full(size[::-1], 150, np.uint8)
    for stroke in range(line_width):
        picture[:, 60 + stroke :: pitch] = picture[45 + stroke :: pitch] = 220
    return cv2.GaussianBlur(picture, (0, 0), 0.7)


def reported(findings, um_per_px=None, **settings):
    given = PixelSize(um_per_px, "user") if um_per_px else None
    return HEMOCYTOMETER.report(findings, HEMOCYTOMETER.parse_settings(settings), given)
