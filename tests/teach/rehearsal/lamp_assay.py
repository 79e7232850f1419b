"""An assay whose network is a threshold, so that an upgrade can be a better or a worse one."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.assays.declaration import Method
from appliance.imaging.frame import Frame
from appliance.vision import network
from tests.spots import SPOTS

VARIABLE = "LAMPS_MODELS"
INPUT_SCALE = 1.0

if VARIABLE in os.environ:  # in the daemon's own processes
    network.MODELS = Path(os.environ[VARIABLE])


def _find(frame, settings, networks):
    lit = networks[0](frame.eight_bit.astype(np.float32) * np.float32(INPUT_SCALE))[0]
    return SPOTS.methods["threshold"].find(Frame(lit.astype(np.uint8) * 200), settings, ())


def _half_blind(frame, settings, networks):
    found = SPOTS.methods["threshold"].find(frame, settings, ())
    return replace(found, objects=found.objects[::2])


LAMPS = replace(
    SPOTS,
    name="lamps",
    title="Lamps",
    methods={"net": Method("A threshold.", ("lamp-net",), _find), "paper": Method("Misses half.", (), _half_blind)},
)
