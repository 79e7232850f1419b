"""Outlines that do not depend on how the camera is mounted.

A network outlines a picture and its mirror image a little differently. So it is always shown the one whose light lies
to the right and below, and its outlines are turned back.
"""

import cv2
import numpy as np

from appliance.assays.chromatin.net import find_nuclei
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines


def find_nuclei_upright(frame: Frame, network: Network, *, crop: bool) -> tuple[Outlines, Array]:
    rows = frame.eight_bit.reshape(frame.height, -1)
    columns = cv2.reduce(rows, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(frame.width, -1)
    across, down = (_is_lighter_at_start(each.sum(axis=1, dtype=np.uint32)) for each in (columns, rows))
    if not (across or down):
        return find_nuclei(frame, network, crop=crop)
    flip = -1 if across and down else int(across)  # OpenCV's code
    outlines, is_leukocyte = find_nuclei(
        Frame(cv2.flip(frame.eight_bit, flip), pixel_size=frame.pixel_size), network, crop=crop
    )
    starts, sides = outlines.boxes[:, :2], outlines.boxes[:, 2:]
    starts = np.where([across, down], [frame.width, frame.height] - starts - sides, starts)
    return Outlines(cv2.flip(outlines.ids, flip), np.hstack([starts, sides]), outlines.scores), is_leukocyte


def _is_lighter_at_start(sums: Array) -> bool:
    return bool(np.linspace(1, -1, len(sums)) @ sums > 0)
