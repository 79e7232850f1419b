"""A cell's chances of each class."""

import math
from dataclasses import dataclass

import numpy as np

from appliance.assays.hep2.close_ups import close_up, network_input, turned
from appliance.assays.hep2.labels import CLASSES, DEBRIS, MITOTIC, TEXTURES
from appliance.assays.hep2.texture import texture_of
from appliance.imaging.frame import Array
from appliance.vision.network import Network

_TURNS = 8
_TEXTURED = [CLASSES.index(label) for label in TEXTURES]
_NETWORK_SAY = 0.5  # against the texture model's 1
# A cell that someone cut out is no debris and seldom mitotic, and the patterns that need its cytoplasm are rare.
_CUT_OUT_PRIOR = np.array([1 if label in TEXTURES else {MITOTIC: 0.1, DEBRIS: 0}.get(label, 0.25) for label in CLASSES])


@dataclass(frozen=True)
class Classifier:
    network: Network
    texture_model: Network

    def chances(self, close_ups: list[Array]) -> Array:
        logits = self.network(network_input(close_ups))[0].reshape(len(close_ups), -1)
        return _shares(np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float))

    def chances_of_cut_out(self, plane: Array, centre: tuple[float, float], diameter: float) -> Array:
        """One cell has no others to outvote a mistake, so it is looked at from all sides, and by both models."""
        turns = [turned(2 * math.pi * step / _TURNS, mirrored=step % 4 > 1) for step in range(_TURNS)]
        close_ups = [close_up(plane, centre, diameter, turn) for turn in turns]
        chances = _shares(self.chances(close_ups).mean(axis=0) * _CUT_OUT_PRIOR)
        _, by_texture = self.texture_model(np.stack([texture_of(each) for each in close_ups[:4]]))
        agreed = _shares(chances[_TEXTURED] ** _NETWORK_SAY * by_texture.mean(axis=0))
        chances[_TEXTURED] = chances[_TEXTURED].sum() * agreed
        return chances


def _shares(weights: Array) -> Array:
    shares: Array = weights / weights.sum(axis=-1, keepdims=True)
    return shares
