"""Tubules, with their epithelium and lumen, by testis-net."""

import cv2
import numpy as np

from appliance.assays.testis.anatomy import USUAL_DIAMETER_UM
from appliance.imaging.frame import Array
from appliance.vision.density import density_curves, white_of
from appliance.vision.maps import COMMON_MAPS, mirrored
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.outlining import Outliner

WORKING_DIAMETER = 56
LARGEST = 1.8
IS_LUMEN = COMMON_MAPS


def find_tubules(pixels: Array, network: Network, um_per_px: float | None) -> tuple[Outlines, Array]:
    """The tubules of a picture that `within_stop` gave, and the mask of parts: 1 epithelium, 2 lumen."""
    prepare = density_curves(white_of(pixels))
    outliner = Outliner(mirrored(network), WORKING_DIAMETER, lambda _: prepare, sizes=(0.9, LARGEST), lowest_score=0.6)
    tubules, blobs = outliner.outline(
        pixels, crop=False, likely_px=USUAL_DIAMETER_UM / um_per_px if um_per_px else None
    )
    return tubules, parts_of(blobs.maps, tubules.ids)


def parts_of(maps: Array, ids: Array) -> Array:
    lumen = cv2.resize(maps[IS_LUMEN], ids.shape[::-1]) > 127
    parts: Array = (ids > 0) * (lumen + np.uint8(1))
    return parts
