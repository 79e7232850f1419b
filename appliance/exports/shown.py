"""A field in the 8 bits that a person sees."""

import cv2
import numpy as np

from appliance.assays.findings import FULL_SCALE, Findings
from appliance.imaging.frame import Frame
from appliance.vision.raw_levels import clipping_level, raw_values


def as_shown(frame: Frame, findings: Findings | None) -> Frame:
    """Deep samples are scaled by their content, unless brightness is a finding: then a dark field must look dark."""
    scale = findings.context.get(FULL_SCALE) if findings else None
    if scale is None or frame.pixels.dtype == np.uint8:
        return Frame(frame.eight_bit)
    values = raw_values(frame)
    darkest = float(values.min())
    offset = 0 if darkest >= clipping_level(values.reshape(len(values), -1), scale) else darkest  # flooded is not black
    return Frame(cv2.convertScaleAbs(values, alpha=255 / scale, beta=-offset * 255 / scale))
