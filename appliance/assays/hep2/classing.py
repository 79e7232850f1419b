"""The pattern network's chances for each class."""

import math

import numpy as np

from appliance.assays.hep2.close_ups import close_up, network_input, turned
from appliance.assays.hep2.labels import CLASSES, DEBRIS, MITOTIC
from appliance.imaging.frame import Array
from appliance.vision.network import Network

_BATCH = 16  # more would leave the processor's cache
_TURNS = 8
# A cell that someone cut out to be classed is seldom mitotic, and is no debris.
_CUT_OUT_PRIOR = np.array([{MITOTIC: 0.1, DEBRIS: 0.0}.get(label, 1.0) for label in CLASSES])


def chances_of(close_ups: list[Array], network: Network) -> Array:
    batches = (network_input(close_ups[start : start + _BATCH]) for start in range(0, len(close_ups), _BATCH))
    logits = np.concatenate([network(batch)[0] for batch in batches]).reshape(len(close_ups), -1).astype(float)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Array = odds / odds.sum(axis=1, keepdims=True)
    return chances


def chances_of_cut_out(plane: Array, centre: tuple[float, float], diameter: float, network: Network) -> Array:
    """One cell has no others to outvote a mistake, so it is looked at from all sides."""
    turns = [turned(2 * math.pi * step / _TURNS, mirrored=step % 4 > 1) for step in range(_TURNS)]
    chances = chances_of([close_up(plane, centre, diameter, turn) for turn in turns], network).mean(axis=0)
    weighed: Array = chances * _CUT_OUT_PRIOR / (chances @ _CUT_OUT_PRIOR)
    return weighed
