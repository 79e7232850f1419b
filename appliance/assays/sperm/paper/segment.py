"""The paper's four algorithms in their order."""

import math

import cv2
import numpy as np

from appliance.assays.sperm.paper.detection import candidates, staining
from appliance.assays.sperm.paper.head import segment_head, with_rim
from appliance.assays.sperm.paper.morphology import erase_at_border
from appliance.assays.sperm.paper.parts import head_parts
from appliance.assays.sperm.paper.sizes import PAPER_UM_PER_PX, Sizes
from appliance.errors import RefusalError
from appliance.imaging.frame import Array, Frame
from appliance.vision.flatten import Background
from appliance.vision.outlines import Outlines

_COARSEST_UM_PER_PX = 0.6  # a head is under five pixels wide


def find_cells(frame: Frame, *, crop: bool) -> tuple[Outlines, Array]:
    """The heads, and a uint8 mask of their parts: 1 acrosome, 2 nucleus. With `crop`, cells at the border stay."""
    if frame.pixel_size and frame.pixel_size.um_per_px > _COARSEST_UM_PER_PX:
        raise RefusalError(
            f"At {frame.pixel_size.um_per_px:.3g} µm a pixel, sperm heads are too small to outline. "
            "Check the pixel size, or use a stronger objective."
        )
    ids, parts = (np.zeros((frame.height, frame.width), dtype) for dtype in (np.int32, np.uint8))
    rgb = Background(frame.eight_bit, None).flatten(frame.eight_bit)
    stain = staining(rgb, crop=crop)
    if stain is None:
        return Outlines.of_mask(ids), parts
    cells = (stain > 0.5).astype(np.uint8)
    if not crop:
        cells = erase_at_border(cells)
    sizes = Sizes(PAPER_UM_PER_PX / frame.pixel_size.um_per_px) if frame.pixel_size else Sizes.guessed(cells)
    if sizes.candidate_areas[0] > cells.sum():  # spares a disc wider than the picture
        return Outlines.of_mask(ids), parts
    regions = Outlines.of_mask(cv2.connectedComponents(candidates(cells, sizes))[1])
    for number, window, region in regions.each(margin=math.ceil(sizes.radius) + 1):
        head = segment_head(rgb[window], region.astype(np.uint8), sizes)
        if head.any():
            head = with_rim(head, stain[window], sizes) & (ids[window] == 0)
            ids[window][head > 0] = number
            parts[window] += head_parts(rgb[window][..., 0], head, sizes)
    return Outlines.of_mask(ids), parts
