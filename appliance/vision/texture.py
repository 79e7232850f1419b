"""How stain is spread over an object. Patches are float32 grey, and masks boolean."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.imaging.frame import Array

_DARKEST = 1e-3  # of white, so that black has a density
_GREYS, _GREYS_PER_DEVIATION = 16, 3
_STEPS = np.abs(np.arange(_GREYS) - np.arange(_GREYS)[:, None]).ravel()


@dataclass(frozen=True, slots=True)
class Texture:
    """Haralick's measures of pairs of pixels, in 16 greys that span the object's own spread."""

    contrast: float
    homogeneity: float
    entropy: float


def optical_density(patch: Array, white: float) -> Array:
    density: Array = -np.log10(np.maximum(patch / white, _DARKEST))
    return density


def margination(densities: Array, depths: Array) -> float:
    """The mean density of the pixels shallower than their mean depth, less that of the deeper ones."""
    is_deep = depths > depths.mean()
    return float(densities[~is_deep].mean() - densities[is_deep].mean()) if is_deep.any() else 0.0


def texture_of(patch: Array, mask: Array, step: int = 1) -> Texture:
    """Pairs lie in the mask, `step` apart, across or down."""
    mean, deviation = (each.item() for each in cv2.meanStdDev(patch, mask=mask.view(np.uint8)))
    deviations = (patch - mean) / max(deviation, 1e-6)
    greys = np.clip(deviations * _GREYS_PER_DEVIATION + _GREYS / 2, 0, _GREYS - 1).astype(np.int16)
    pairs = [
        (each[:-step] * _GREYS + each[step:])[inside[:-step] & inside[step:]]
        for each, inside in ((greys, mask), (greys.T, mask.T))
    ]
    counts = np.bincount(np.concatenate(pairs), minlength=_GREYS**2).reshape(_GREYS, _GREYS)
    shares = (counts + counts.T).ravel() / max(2 * counts.sum(), 1)
    seen = shares[shares > 0]
    return Texture(float(shares @ _STEPS**2), float(shares @ (1 / (1 + _STEPS**2))), abs(float(seen @ np.log2(seen))))
