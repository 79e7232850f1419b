"""What the two fluorescence networks share: their recipe, and scenes without nuclei."""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from appliance.vision.fluorescence import WORKING_DIAMETER, contrast_planes, span_of
from appliance.vision.maps import COMMON_MAPS
from models.training.outlines.crops import Recipe
from models.training.outlines.looks import refocused, smooth_noise
from models.training.outlines.scene import Scene, scene_of


def _read(pixels: Array, level: Array) -> Array:
    black, span = level
    return ((pixels - black) / span).astype(np.float32)


def _vary(plane: Array, rng: Generator) -> Array:
    if rng.random() < 0.4:
        plane = np.maximum(plane + np.float32(0.03), 0) ** np.float32(np.exp(rng.normal(0, 0.3)))
    if rng.random() < 0.4:
        plane = plane * np.exp(np.float32(0.3) * smooth_noise(rng, plane.shape, 4))
    if rng.random() < 0.25:
        plane = plane + np.float32(rng.uniform(0, 0.08)) * smooth_noise(rng, plane.shape, 2.5)
    if rng.random() < 0.15:
        plane = np.minimum(plane * np.float32(rng.uniform(1.3, 5)), 1)
    plane = refocused(plane, rng)
    if rng.random() < 0.35:
        noise = rng.standard_normal(plane.shape, np.float32)
        noise = cv2.GaussianBlur(noise, (0, 0), 0.7) * 2 if rng.random() < 0.4 else noise
        plane = plane + noise * np.float32(np.exp(rng.uniform(-5, -2.2)))
    # Something brighter elsewhere in the picture, such as dust or a scale bar, widens its span.
    span = np.exp(rng.uniform(0, 2.8) if rng.random() < 0.15 else rng.normal(0, 0.25))
    return contrast_planes(plane, float(span))


RECIPE = Recipe(
    inputs=2,
    maps=COMMON_MAPS,
    working_diameter=WORKING_DIAMETER,
    side=96,
    spread=0.22,
    terms=(4, 2.5, 1.5),
    read=_read,
    vary=_vary,
)


def fluorescent_scene(pixels: Array, ids: Array, diameter: float | None = None) -> Scene:
    plane = (pixels[..., 1] if pixels.ndim == 3 else pixels).astype(np.float32)
    level = np.array([np.percentile(plane[::3, ::3], 2), span_of(plane)])
    return scene_of(plane, level, ids, COMMON_MAPS, diameter)


def empty_scene(rng: Generator) -> Scene:
    """A camera's noise, with uneven light, hot pixels, scratches, a scale bar or a JPEG's blocks."""
    shape = (256, 256)
    plane = 20 + rng.standard_normal(shape, np.float32) * rng.uniform(0.3, 4)
    plane += smooth_noise(rng, shape, rng.uniform(2, 4)) * rng.choice([0, 1, 5])
    if rng.random() < 0.4:
        plane[*rng.integers(256, size=(2, rng.integers(1, 30)))] += rng.uniform(20, 200)
    if rng.random() < 0.3:
        (x, y), light = rng.integers(10, 120, 2).tolist(), rng.uniform(60, 255)
        cv2.rectangle(plane, (x, y), (x + int(rng.integers(60, 130)), y + int(rng.integers(3, 16))), light, cv2.FILLED)
    plane = plane.clip(0, 255).round().astype(np.uint8)
    if rng.random() < 0.25:
        cv2.putText(
            plane, f"{rng.integers(1, 20) * 10} um", rng.integers(20, 160, 2).tolist(), 0, rng.uniform(0.4, 1), 255, 2
        )
    if rng.random() < 0.4:
        plane = cv2.imdecode(cv2.imencode(".jpg", plane, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1], 0)
    return fluorescent_scene(plane, np.zeros(shape, np.uint8), rng.uniform(10, 40))
