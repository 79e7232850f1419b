"""The shape class of heads, from their close-ups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.assays.sperm.close_up import CloseUp
from appliance.assays.sperm.criteria import AMORPHOUS, NORMAL, PYRIFORM, TAPERED
from appliance.imaging.frame import Array
from appliance.vision.network import Network

SHAPES = (NORMAL, TAPERED, PYRIFORM, AMORPHOUS)
_BATCH = 16  # bounds the memory that the session keeps


@dataclass(frozen=True)
class Look:
    """`score` is the chance of `shape`, and `foreign` the chance that this is no stained sperm head at all."""

    shape: str
    score: float
    foreign: float


def planes_of(views: Sequence[CloseUp]) -> Array:
    """All that the classifier sees."""
    return np.array([(view.stain.clip(-0.5, 1.5), view.head) for view in views], np.float32)


def looks_of(views: Sequence[CloseUp], classifier: Network) -> list[Look]:
    looks = []
    for first in range(0, len(views), _BATCH):
        chances, foreign = classifier(planes_of(views[first : first + _BATCH]))
        looks += [
            Look(SHAPES[each.argmax()], float(each.max()), float(odd))
            for each, odd in zip(chances, foreign, strict=True)
        ]
    return looks
