"""Heads and parts of cells, by sperm-net."""

from math import ceil

import cv2
import numpy as np

from appliance.assays.sperm.parts import ACROSOME, MIDPIECE, NUCLEUS, TAIL, VACUOLE
from appliance.errors import RefusalError
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import shrink
from appliance.vision.density import density_curves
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
_SMALLEST_SIDE, _CROP_SIDE = 8, 136
_VACUOLE_LEVEL = 100  # under a half: chosen on sperm-parsing, where vacuoles are small and faint


def flattened(pixels: Array, *, crop: bool = False) -> Array:
    """The light of a crop is judged on a small copy, or the inside of a large head would pass for background."""
    zoom = min(1.0, _CROP_SIDE / max(pixels.shape[:2])) if crop else 1.0
    small = shrink(pixels, (ceil(pixels.shape[1] * zoom), ceil(pixels.shape[0] * zoom)))
    return Background(small, lit_field(pixels)).flatten(pixels)


def faint_lifted(density: Array) -> Array:
    """A tail has a fiftieth of a nucleus's density, and would be lost in a network of 256 levels."""
    lifted: Array = np.arcsinh(5 * density) / 2
    return lifted


PREPARE = density_curves(WHITE, faint_lifted)


def find_cells(frame: Frame, network: Network, *, crop: bool) -> tuple[Outlines, Array]:
    """The heads, and the mask of parts: 1 acrosome, 2 nucleus, 3 vacuole, 4 midpiece, 5 tail."""
    if min(frame.width, frame.height) < _SMALLEST_SIDE:
        raise RefusalError(f"the picture is {frame.width} x {frame.height} pixels, too small to hold a head")
    outliner = Outliner(network, WORKING_DIAMETER, lambda _: PREPARE, sizes=(SMALLEST, LARGEST), crop_size=LARGEST)
    heads, blobs = outliner.outline(flattened(frame.eight_bit, crop=crop), crop=crop)
    return heads, parts_of(blobs.maps, heads.ids)


def parts_of(maps: Array, ids: Array) -> Array:
    """`ids` are the heads, in the picture that the maps cover."""

    def levels(index: int) -> Array:
        return np.ravel(cv2.resize(maps[index], ids.shape[::-1]))

    flagellum, head = np.flatnonzero(levels(FLAGELLUM) > 127), np.flatnonzero(ids > 0)
    parts = np.zeros(ids.size, np.uint8)
    parts[flagellum] = np.where(levels(IS_MIDPIECE)[flagellum] > 127, MIDPIECE, TAIL)
    stained = np.where(levels(IS_ACROSOME)[head] > 127, ACROSOME, NUCLEUS)
    parts[head] = np.where(levels(IS_VACUOLE)[head] > _VACUOLE_LEVEL, VACUOLE, stained)
    return parts.reshape(ids.shape)
