"""Heads and parts of cells, by sperm-net."""

from functools import partial

import cv2
import numpy as np

from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.vision.density import density_planes
from appliance.vision.flatten import BACKGROUND, Background
from appliance.vision.maps import COMMON_MAPS
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.outlining import Outliner

WORKING_DIAMETER = 22  # of a head's area as a disc, in the network's pixels
SMALLEST, LARGEST = 0.88, 1.25  # tails and vacuoles gain from more pixels, where the picture has them
# The first two hold within a head, and the last within the flagellum.
IS_ACROSOME, IS_VACUOLE, FLAGELLUM, IS_MIDPIECE = range(COMMON_MAPS, COMMON_MAPS + 4)
WHITE = np.array(BACKGROUND)
_ACROSOME, _NUCLEUS, _VACUOLE, _MIDPIECE, _TAIL = range(1, 6)
_FLAGELLUM_LEVEL = 105


def flattened(pixels: Array) -> Array:
    return Background(pixels, lit_field(pixels)).flatten(pixels)


def faint_lifted(density: Array) -> Array:
    """A tail has a fiftieth of a nucleus's density, and would be lost in a network of 256 levels."""
    lifted: Array = np.arcsinh(5 * density) / 2
    return lifted


def find_cells(frame: Frame, network: Network, *, crop: bool) -> tuple[Outlines, Array]:
    """The heads, and the mask of parts: 1 acrosome, 2 nucleus, 3 vacuole, 4 midpiece, 5 tail."""
    prepare = partial(density_planes, white=WHITE, curve=faint_lifted)
    outliner = Outliner(network, WORKING_DIAMETER, lambda _: prepare, sizes=(SMALLEST, LARGEST), crop_size=LARGEST)
    heads, blobs = outliner.outline(flattened(frame.eight_bit), crop=crop)

    def above(index: int, level: int = 127) -> Array:
        return cv2.resize(blobs.maps[index], (frame.width, frame.height)) > level

    flagellum, head = above(FLAGELLUM, _FLAGELLUM_LEVEL), heads.ids > 0
    parts = np.zeros(head.shape, np.uint8)
    parts[flagellum] = np.where(above(IS_MIDPIECE)[flagellum], _MIDPIECE, _TAIL)
    parts[head] = np.where(above(IS_VACUOLE)[head], _VACUOLE, np.where(above(IS_ACROSOME)[head], _ACROSOME, _NUCLEUS))
    return heads, parts
