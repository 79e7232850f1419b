"""How much detail a patch of a picture holds: its noise and its blur. Patches are float32 grey."""

import math

import cv2
import numpy as np

from appliance.imaging.frame import Array

_SECOND_DIFFERENCE = np.array([1.0, -2.0, 1.0])
_CALMEST_TENTH = 0.75  # of the mean roughness, in plain noise
_COARSER = 2.2
_NOISE_MARGIN = 1.1  # so that a patch with nothing but noise never seems sharp
_SHARPEST = 0.5
_SECTORS = 48
_SPREAD_OF_SOBEL = 1 / 3  # the variance that a central difference adds


def smoothed(patch: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(patch, (0, 0), sigma)


def noise_in(patch: Array, where: Array) -> float:
    """The standard deviation of the noise from pixel to pixel (Immerkaer 1996)."""
    return cv2.mean(_roughness(patch, _SECOND_DIFFERENCE), where.view(np.uint8))[0]


def coarse_noise_in(patch: Array, scale: float) -> float:
    """That of white noise which is as rough at `scale` as the patch's calmest part.

    Demosaicing and JPEG smooth noise from pixel to pixel, but leave it at coarser scales.
    """
    gaussian = cv2.getGaussianKernel(2 * math.ceil(3 * scale) + 1, scale).ravel()
    side = int(12 * scale) | 1
    local = cv2.blur(_roughness(patch, np.convolve(gaussian, _SECOND_DIFFERENCE)), (side, side))[::2, ::2].ravel()
    return float(np.partition(local, len(local) // 10)[len(local) // 10]) / _CALMEST_TENTH


def _roughness(patch: Array, kernel: Array) -> Array:
    """Its mean is white noise's standard deviation. Straight edges add little."""
    unit = kernel / math.sqrt(kernel @ kernel)
    roughness: Array = np.abs(cv2.sepFilter2D(patch, -1, unit, math.sqrt(math.pi / 2) * unit))
    return roughness


def blur_in(patch: Array, where: Array, noise: float, scale: float) -> float:
    """The sigma of the Gaussian that would leave sharp edges as soft as those in `where`. Infinite without any.

    An edge blurred by s and seen at scale t has a Laplacian whose energy goes as (s² + t²) to the power -3/2. So two
    scales give s, whatever the contrast. `scale` is the finer one: at least 1, and near the blur that matters.
    """

    def energy(sigma: float) -> float:
        curvature = cv2.Laplacian(smoothed(patch, sigma), -1)[where]
        of_noise = _NOISE_MARGIN * noise**2 / (2 * math.pi * (sigma**2 + 1 / 8) ** 3)
        return float(curvature @ curvature) / len(curvature) - of_noise

    fine, coarse = energy(scale), energy(_COARSER * scale)
    if not fine > coarse > 0:
        return math.inf
    ratio = (fine / coarse) ** (2 / 3)
    return math.sqrt(max(scale**2 * (_COARSER**2 - ratio) / (ratio - 1), _SHARPEST**2))


def blur_of_outline(patch: Array, band: Array, scale: float) -> float:
    """The same sigma from one closed edge that runs in `band`, whatever detail lies inside it. Infinite without one.

    An edge blurred by s and seen at scale t is as steep as (s² + t²) to the power -1/2.
    """
    y, x = np.nonzero(band)
    sectors = ((np.arctan2(y - y.mean(), x - x.mean()) / (2 * np.pi) + 0.5) * _SECTORS).astype(int) % _SECTORS
    steepest = np.zeros((2, _SECTORS), np.float32)
    for row, sigma in zip(steepest, (scale, 2 * scale), strict=True):
        smooth = smoothed(patch, sigma)
        slope = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1))
        np.maximum.at(row, sectors, slope[y, x])
    ratio = float(np.sort(steepest[0] / np.maximum(steepest[1], 1e-6))[_SECTORS // 2]) ** 2
    if ratio <= 1:
        return math.inf
    return math.sqrt(max(scale**2 * (4 - ratio) / (ratio - 1) - _SPREAD_OF_SOBEL, _SHARPEST**2))


def repeats_in(patch: Array) -> float:
    """How many times over each row of pixels comes: 1, unless the patch was enlarged by repeating them."""
    return len(patch) / (1 + int((patch[1:] != patch[:-1]).any(axis=1).sum()))
