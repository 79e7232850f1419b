"""What stands out from the camera's noise. Not in the paper, whose steps all find cells in noise too."""

import cv2
import numpy as np

from appliance.imaging.frame import Array

_MOST_SAMPLES = 100_000
_LEAST_DETAIL = 0.8  # noise levels; blurring leaves a tenth of the noise itself


def in_noise_levels(plane: Array) -> Array:
    """The plane as float32, from its darkest value and in units of its noise: bit depth and offset drop out."""
    finite = np.isfinite(plane)
    if not finite.any():
        return np.zeros(plane.shape, np.float32)
    values = np.where(finite, plane.astype(np.float64) - float(plane[finite].min()), 0)
    values = (values / (values.max() or 1)).astype(np.float32)
    rows = values[:: max(1, values.size // _MOST_SAMPLES)]
    steps = np.abs(rows[:, 2:] - rows[:, :-2])  # two apart: a colour camera's neighbours share their noise
    if not steps.any():
        return values * 0
    usual = np.minimum(steps, np.quantile(steps, 0.75)).mean()  # capped, as edges are no noise
    levels: Array = values / np.float32(max(usual, steps[steps > 0].min() / 2, 1e-5))
    return levels


def detail(levels: Array) -> Array:
    """Where an edge or a spot rises above the noise. Uneven light has none."""
    fine = cv2.GaussianBlur(cv2.medianBlur(levels, 3), (0, 0), 2)
    # Mirrored through the border's own value, so that a slope does not become a ridge there.
    padded = np.pad(fine, 16, mode="reflect", reflect_type="odd")
    rising: Array = fine - cv2.GaussianBlur(padded, (33, 33), 6)[16:-16, 16:-16] > _LEAST_DETAIL
    return rising
