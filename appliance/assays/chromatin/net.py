"""Nuclei of Pap-stained cells, and which are white cells', by chromatin-net."""

from appliance.imaging.frame import Array, Frame
from appliance.vision.density import density_curves, white_of
from appliance.vision.maps import COMMON_MAPS
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.outlining import Outliner

WORKING_DIAMETER = 13
CROP_SIZE = 2.2  # one cell can be afforded a closer look
IS_LEUKOCYTE = COMMON_MAPS
_USUAL_DIAMETER_UM = 8


def find_nuclei(frame: Frame, network: Network, *, crop: bool) -> tuple[Outlines, Array]:
    """All nuclei, and for each whether it is a leukocyte's."""
    prepare = density_curves(white_of(frame.eight_bit))
    outliner = Outliner(
        network, WORKING_DIAMETER, lambda _: prepare, lowest_score=0.75, crop_size=CROP_SIZE, sizes=(0.9, 1.0)
    )
    likely_px = _USUAL_DIAMETER_UM / frame.pixel_size.um_per_px if frame.pixel_size else None
    nuclei, blobs = outliner.outline(frame.eight_bit, crop=crop, likely_px=likely_px)
    return nuclei, blobs.mean(IS_LEUKOCYTE) > 127
