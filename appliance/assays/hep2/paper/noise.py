"""What stands out from the camera's noise. Not in the paper, whose steps all find cells in noise too."""

import cv2
import numpy as np

from appliance.imaging.frame import Array

_MOST_SAMPLES = 100_000
_COARSEST_ROUNDING = 1 / 32  # of the full scale; larger steps are edges
_FINEST_NOISE = 1e-5  # of the range, which float32 can still resolve
_LEAST_DETAIL = 0.8  # noise levels; blurring leaves a tenth of the noise itself


def in_noise_levels(plane: Array) -> Array:
    """The plane as float32, from its darkest value and in units of its noise: bit depth and offset drop out."""
    finite = np.isfinite(plane)
    if not finite.any():
        return np.zeros(plane.shape, np.float32)
    values = np.subtract(plane, plane[finite].min(), out=np.zeros(plane.shape), where=finite, dtype=np.float64)
    rows = values[:: max(1, values.size // _MOST_SAMPLES)]
    steps = np.abs(rows[:, 2:] - rows[:, :-2])  # two apart: a colour camera's neighbours share their noise
    if not steps.any():
        return np.zeros(plane.shape, np.float32)
    usual = np.minimum(steps, np.quantile(steps, 0.75)).mean()  # capped, as edges are no noise
    # Rounding and JPEG leave most steps at nothing, and the noise in the rest.
    full_scale = 256 if plane.dtype.itemsize == 1 else 4096 if plane[finite].max() > 1 else 1
    rounding = min(np.median(steps[steps > 0]), _COARSEST_ROUNDING * full_scale)
    values /= max(usual, rounding, _FINEST_NOISE * values.max())
    levels: Array = values.astype(np.float32)
    return levels


def detail(levels: Array) -> Array:
    """Where an edge or a spot rises above the noise. Uneven light has none."""
    fine = cv2.GaussianBlur(cv2.medianBlur(levels, 3), (0, 0), 2)
    # Mirrored through the border's own value, so that a slope does not become a ridge there.
    padded = np.pad(fine, 16, mode="reflect", reflect_type="odd")
    rising: Array = fine - cv2.GaussianBlur(padded, (33, 33), 6)[16:-16, 16:-16] > _LEAST_DETAIL
    return rising


def with_detail(ids: Array, detail: Array) -> Array:
    """The numbered regions that hold some detail."""
    kept: Array = ids * (np.bincount(ids[detail], minlength=ids.max() + 1) > 0)[ids]
    return kept
