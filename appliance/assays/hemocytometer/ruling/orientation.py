"""Which way the lines run: straight lines put their energy on one ray of the spectrum."""

import math
from functools import lru_cache

import cv2
import numpy as np

from appliance.imaging.frame import Array

STEPS = 720  # over half a turn
RINGS = np.linspace(0.03, 0.45, 72, dtype=np.float32)  # cycles a pixel
QUARTER = STEPS // 2
MOST_SKEW = 80  # steps; a squeezed picture's lines do not cross at right angles
CLEAR_RAY = 11.0  # in standard deviations of the other rays


def line_normals(detail: Array) -> tuple[float, float] | None:
    """The directions across the columns and across the rows, in radians, or None if nothing runs straight.

    `detail` is float32 with a mean of zero, clipped so that cells weigh no more than faint lines.
    """
    rays = _ray_energies(detail)
    first = int(np.argmax(rays + np.roll(rays, QUARTER)))
    if rays[(first + QUARTER) % STEPS] > rays[first]:
        first = (first + QUARTER) % STEPS
    if rays[first] < CLEAR_RAY:
        return None
    near_square = np.arange(first + QUARTER - MOST_SKEW, first + QUARTER + MOST_SKEW + 1) % STEPS
    second = int(near_square[np.argmax(rays[near_square])])
    # A scratch or the picture's own edge must not pass for the second family.
    is_skewed = rays[second] > max(CLEAR_RAY, 0.3 * rays[first], 2 * rays[near_square[MOST_SKEW]])
    angles = (
        _peak_angle(rays, first),
        _peak_angle(rays, second) if is_skewed else _peak_angle(rays, first) + math.pi / 2,
    )
    columns, rows = sorted(angles, key=lambda angle: abs(math.sin(angle)))
    return (columns + math.pi / 2) % math.pi - math.pi / 2, rows % math.pi


def _ray_energies(detail: Array) -> Array:
    height, width = (cv2.getOptimalDFTSize(side) for side in detail.shape)
    padded = cv2.copyMakeBorder(detail, 0, height - detail.shape[0], 0, width - detail.shape[1], cv2.BORDER_CONSTANT)
    spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT)
    amplitude = np.abs(spectrum[: height // 2 + 1].view(np.complex64)[..., 0])
    polar = cv2.remap(np.roll(amplitude, width // 2, axis=1), *_polar_places(width, height), cv2.INTER_LINEAR)
    rays = (1 / (polar.mean(axis=1) + 1e-6)) @ polar  # every ring counts alike
    # Texture that leans one way lifts a broad fan of rays; lines lift a few.
    around = np.concatenate([rays[-40:], rays, rays[:40]])
    rays = rays - np.convolve(around, np.full(81, 1 / 81), "valid")
    quartiles = np.sort(rays)[[STEPS // 4, STEPS // 2, 3 * STEPS // 4]]
    energies: Array = (rays - quartiles[1]) / (0.74 * (quartiles[2] - quartiles[0]) + 1e-6)
    return energies


@lru_cache(maxsize=4)
def _polar_places(width: int, height: int) -> tuple[Array, Array]:
    angles = np.arange(STEPS, dtype=np.float32) * np.float32(math.pi / STEPS)
    return np.outer(RINGS * width, np.cos(angles)) + width // 2, np.outer(RINGS * height, np.sin(angles))


def _peak_angle(rays: Array, step: int) -> float:
    before, at, after = (float(rays[(step + offset) % STEPS]) for offset in (-1, 0, 1))
    curve = before - 2 * at + after
    shift = min(max((before - after) / (2 * curve), -0.5), 0.5) if curve < 0 else 0.0
    return (step + shift) * math.pi / STEPS
