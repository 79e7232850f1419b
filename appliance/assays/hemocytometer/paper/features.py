"""The paper's three descriptors, for many overlapping patches of one image at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.assays.hemocytometer.paper.search import PATCH_PX
from appliance.imaging.frame import Array

_BATCH = 1024
_BAND_ROWS = 256
_REACH_PX = 8  # no descriptor looks further than this beyond its patch

_ORIENTATIONS = 8  # over the full circle: a dark rim round a bright centre is not a bright rim round a dark one
_HOG_CLIP = 0.2
# Added to a block's mean gradient before dividing by it, so that faint smudges do not look like sharp cells.
_HOG_FAINT_GRADIENT = 3.0


def hog(image: Array, corners: Array, cell_px: int) -> Array:
    """Dalal and Triggs: overlapping blocks of 2 x 2 cells, L2-Hys.

    scikit-image's would compute every cell again for each patch that holds it, a hundred times over.
    """
    dx, dy = cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)
    magnitude, angle = (each.ravel() for each in cv2.cartToPolar(dx, dy))
    position = angle * np.float32(_ORIENTATIONS / (2 * np.pi))
    lower = position.astype(np.uint8)
    upper_vote = magnitude * (position - np.floor(position))
    votes = np.zeros((image.size, _ORIENTATIONS), np.float32)
    pixel = np.arange(image.size)
    votes[pixel, lower % _ORIENTATIONS] = magnitude - upper_vote
    votes[pixel, (lower + 1) % _ORIENTATIONS] = upper_vote
    histograms = cv2.blur(votes.reshape(*image.shape, -1), (cell_px, cell_px), anchor=(0, 0))

    width = image.shape[1]
    starts = PATCH_PX % cell_px // 2 + cell_px * np.arange(PATCH_PX // cell_px)
    block_offsets = (starts[:-1, None] * width + starts[:-1]).ravel()
    # Neighbouring patches share most of their blocks.
    distinct, which = np.unique((corners[:, :1] * width + corners[:, 1:]) + block_offsets, return_inverse=True)
    cells = distinct[:, None] + cell_px * np.array([0, 1, width, width + 1])
    blocks = histograms.reshape(-1, _ORIENTATIONS).take(cells, axis=0).reshape(len(distinct), -1)
    length = _lengths(blocks)
    np.minimum(blocks, _HOG_CLIP * length, out=blocks)
    blocks *= length / ((length + _HOG_FAINT_GRADIENT) * (_lengths(blocks) + 1e-6))
    rows: Array = blocks.take(which, axis=0).reshape(len(corners), -1)
    return rows


def lbp(image: Array, corners: Array, neighbours: int, radius_px: int) -> Array:
    """Ojala's uniform local binary patterns."""
    from skimage.feature import local_binary_pattern  # slow to import, and the shipped model does not need it

    codes = local_binary_pattern(image, neighbours, radius_px, "nri_uniform")  # type: ignore[no-untyped-call]
    return _code_histograms(codes.astype(np.intp), corners, neighbours * (neighbours - 1) + 3)


def lpq(image: Array, corners: Array, window_px: int) -> Array:
    """Ojansivu and Heikkilä's local phase quantisation: the signs of four low frequencies, on a uniform window."""
    wave = np.exp(-2j * np.pi * (np.arange(window_px) - window_px // 2) / window_px)
    flat = np.ones(window_px)
    codes = np.zeros(image.shape, np.intp)
    for down, across in ((flat, wave), (wave, flat), (wave, wave), (wave, wave.conj())):
        kernel = np.outer(down, across)
        for part in (kernel.real, kernel.imag):
            # Not zero: on flat ground the sign would be that of the rounding error.
            codes = 2 * codes + (cv2.filter2D(image, cv2.CV_32F, part.astype(np.float32)) > 0.01)
    return _code_histograms(codes, corners, 256)


def _lengths(rows: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return lengths


def _code_histograms(codes: Array, corners: Array, bins: int) -> Array:
    """The square root of each patch's share of each code: a vector of length one."""
    patches = sliding_window_view(codes, (PATCH_PX, PATCH_PX))[corners[:, 0], corners[:, 1]]
    offset = bins * np.arange(len(corners))[:, None, None]
    counts = np.bincount((patches + offset).ravel(), minlength=bins * len(corners))
    return np.sqrt(counts.reshape(-1, bins) / PATCH_PX**2, dtype=np.float32)


DESCRIPTORS: dict[str, Callable[..., Array]] = {"hog": hog, "lbp": lbp, "lpq": lpq}


@dataclass(frozen=True)
class Feature:
    """A descriptor's name and its keyword arguments."""

    name: str
    parameters: dict[str, int]

    def batches(self, image: Array, corners: Array) -> Iterator[Array]:
        """float32 rows for `corners`, which are sorted by row. A band at a time, so that memory stays bounded."""
        start = 0
        while start < len(corners):
            stop = min(start + _BATCH, int(np.searchsorted(corners[:, 0], corners[start, 0] + _BAND_ROWS)))
            top = max(0, corners[start, 0] - _REACH_PX)
            band = image[top : corners[stop - 1, 0] + PATCH_PX + _REACH_PX]
            yield DESCRIPTORS[self.name](band, corners[start:stop] - (top, 0), **self.parameters)
            start = stop
