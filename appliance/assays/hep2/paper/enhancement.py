"""Background subtraction (the paper's section 4.1) and each texture's normalisation (section 4.3)."""

import cv2
import numpy as np
from skimage.morphology import reconstruction

from appliance.imaging.frame import Array
from appliance.vision.binary import disc

_BINS_AN_OCTAVE = 64
_MOST_IN_AN_OCTAVE = 0.4  # of the greys, for each doubling of the light
_NOISE_FLOOR = 0.5  # noise levels
_DIMMEST_LIT = 24  # the background's share of the greys; with none, a nucleus's texture outweighs its edge


def subtract_background(levels: Array, kernel: int) -> Array:
    above: Array = np.maximum(levels - cv2.blur(levels, (kernel, kernel)), 0)
    return above


def normalise_smooth(enhanced: Array, diameter: float) -> Array:
    return cv2.morphologyEx(equalised(enhanced), cv2.MORPH_OPEN, disc(diameter / 16))


def normalise_rough(enhanced: Array, diameter: float) -> Array:
    """The reconstruction sinks the dilated picture onto the eroded one, which fills the dark parts of a cell."""
    square = np.ones((2 * round(diameter) + 1,) * 2, np.uint8)
    top_hat = cv2.morphologyEx(enhanced, cv2.MORPH_TOPHAT, square)
    marker, mask = cv2.dilate(top_hat, disc(diameter / 4)), cv2.erode(top_hat, disc(1))
    return equalised(reconstruction(marker, mask, method="erosion"))  # type: ignore[no-untyped-call]


def equalised(image: Array) -> Array:
    """Histogram equalisation, as uint8, limited so that it does not tear even nuclei apart. Noise stays black."""
    bins = np.ceil(_BINS_AN_OCTAVE * np.log2(np.maximum(image / _NOISE_FLOOR, 1))).astype(np.intp)
    counts = np.bincount(bins.ravel())[1:]
    shares = np.minimum(counts / max(counts.sum(), 1), _MOST_IN_AN_OCTAVE / _BINS_AN_OCTAVE)
    greys = 255 - (255 - _DIMMEST_LIT) * (shares.sum() - shares.cumsum())
    return np.asarray(np.append(0, greys).round().astype(np.uint8)[bins])
