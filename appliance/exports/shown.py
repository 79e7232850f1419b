"""A field in the 8 bits that a person sees."""

import cv2
import numpy as np

from appliance.assays.findings import FULL_SCALE, Findings
from appliance.imaging.channels import stains_in_eight_bits
from appliance.imaging.frame import Frame
from appliance.vision.raw_levels import CHANNEL_NAMES, clipping_level, raw_values


def as_shown(frame: Frame, findings: Findings | None) -> Frame:
    """Deep samples are scaled by their content, unless brightness is a finding: then a dark field must look dark."""
    context = findings.context if findings else {}
    if (scale := context.get(FULL_SCALE)) is None:
        shows_stains = frame.channels and CHANNEL_NAMES in context
        return Frame(stains_in_eight_bits(frame.channels) if shows_stains else frame.eight_bit)
    if frame.pixels.dtype == np.uint8:
        return Frame(np.ascontiguousarray(frame.pixels))
    values = raw_values(frame)
    darkest = float(values.min())
    offset = 0 if darkest >= clipping_level(values.reshape(len(values), -1), scale) else darkest  # flooded is not black
    return Frame(cv2.convertScaleAbs(values, alpha=255 / scale, beta=-offset * 255 / scale))
