"""Tubules, with their epithelium and lumen, by testis-net."""

from functools import partial

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.density import density_planes, white_of
from appliance.vision.maps import COMMON_MAPS
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.outlining import Outliner

WORKING_DIAMETER = 56
LARGEST = 1.8
IS_LUMEN = COMMON_MAPS
_USUAL_DIAMETER_UM = 200


def find_tubules(pixels: Array, network: Network, um_per_px: float | None) -> tuple[Outlines, Array]:
    """The tubules of an 8-bit picture, and the mask of parts: 1 epithelium, 2 lumen."""
    prepare = partial(density_planes, white=white_of(pixels))
    outliner = Outliner(network, WORKING_DIAMETER, lambda _: prepare, sizes=(0.9, LARGEST), lowest_score=0.6)
    tubules, blobs = outliner.outline(
        pixels, crop=False, likely_px=_USUAL_DIAMETER_UM / um_per_px if um_per_px else None
    )
    lumen = cv2.resize(blobs.maps[IS_LUMEN], pixels.shape[1::-1]) > 127
    return tubules, (tubules.ids > 0) * (lumen + np.uint8(1))
