"""A stained nucleus with planted granules, as a 100x oil objective shows it."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from appliance.imaging.frame import Array

_FINER = 3  # drawn this many times finer than the camera's pixels
_GLASS = 235
_CYTOPLASM, _NUCLEUS = (0.74, 0.84, 0.86), (0.46, 0.42, 0.64)  # the light that each lets through: red, green, blue
_MOST_TRIES = 50_000


@dataclass(frozen=True)
class Specimen:
    """The defaults are Tang's normal nucleus. Lengths are in micrometres, and `noise` is in grey levels.

    A granule takes `contrast` of the light at its middle. A Gaussian one's radius is where it takes half of that.
    Radii and contrasts vary by up to `variety` either way. Granules are at least `gap` apart, edge to edge.
    `membrane` darkens the nucleus's rim, and `mottling` makes its stain uneven; both are shares of the light.
    """

    granules: int = 67
    radius: float = 0.227
    contrast: float = 0.35
    profile: Literal["disc", "gaussian"] = "disc"
    variety: float = 0.15
    gap: float = 0.08
    diameter: float = 8.5
    membrane: float = 0.0
    mottling: float = 0.0
    cytoplasm: bool = True
    colour: bool = True
    um_per_px: float = 0.07
    blur: float = 0.08
    noise: float = 3.0


@dataclass(frozen=True)
class Planted:
    """The picture, the nucleus's mask, and the truth under the keys of the assay's summary."""

    pixels: Array
    mask: Array
    truth: dict[str, float]


def planted_nucleus(specimen: Specimen, seed: int = 0) -> Planted:
    random = np.random.default_rng(seed)
    side = round(1.6 * specimen.diameter / specimen.um_per_px)
    step = specimen.um_per_px / _FINER
    along = ((np.arange(side * _FINER) + 0.5 - side * _FINER / 2) * step).astype(np.float32)
    axes = specimen.diameter / 2 * random.uniform(1, 1.12) ** random.permutation([1, -1])
    depth = (1 - np.hypot(along / axes[0], along[:, None] / axes[1])) * specimen.diameter / 2

    light = np.ones(depth.shape, np.float32)
    centres, radii = _places(specimen, axes, random)
    for (x, y), radius in zip(centres, radii, strict=True):
        columns, rows = (slice(*np.searchsorted(along, (each - 3 * radius, each + 3 * radius))) for each in (x, y))
        reach = np.hypot(along[columns] - x, along[rows, None] - y) / radius
        shape = reach <= 1 if specimen.profile == "disc" else 0.5 ** (reach**2)
        light[rows, columns] *= 1 - specimen.contrast * (1 + specimen.variety * random.uniform(-1, 1)) * shape
    light *= 1 - specimen.membrane * (depth < 0.2)
    light *= 1 + specimen.mottling * cv2.resize(
        random.normal(size=(10, 10)), light.shape, interpolation=cv2.INTER_CUBIC
    )

    def seen(fine: Array) -> Array:
        coarse = cv2.resize(fine.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(coarse, (0, 0), specimen.blur / specimen.um_per_px)[..., None]

    around = _CYTOPLASM if specimen.cytoplasm else (1.0, 1.0, 1.0)
    picture = _GLASS * (seen(light * (depth > 0)) * _NUCLEUS + seen(depth <= 0) * around)
    picture = picture if specimen.colour else picture.mean(axis=2)
    pixels = np.clip(np.rint(picture + random.normal(0, specimen.noise, picture.shape)), 0, 255).astype(np.uint8)
    mask = depth[_FINER // 2 :: _FINER, _FINER // 2 :: _FINER] > 0
    return Planted(pixels, mask, _truth(centres, radii))


def _places(specimen: Specimen, axes: Array, random: np.random.Generator) -> tuple[Array, Array]:
    radii = specimen.radius * (1 + specimen.variety * random.uniform(-1, 1, specimen.granules))
    centres = np.empty((0, 2))
    for place in random.uniform(-1, 1, (_MOST_TRIES, 2)):
        if (done := len(centres)) == specimen.granules:
            return centres, radii
        centre = place * (axes - 1.5 * radii[done])
        gaps = np.hypot(*(centres - centre).T) - radii[:done] - radii[done]
        if math.hypot(*place) < 1 and (gaps >= specimen.gap).all():
            centres = np.vstack([centres, centre])
    raise ValueError(f"{specimen.granules} such granules do not fit in the nucleus")


def _truth(centres: Array, radii: Array) -> dict[str, float]:
    truth = {"granules": len(radii), "granule_area_um2": float(np.pi * radii @ radii)}
    if len(radii) > 1:
        distances = np.linalg.norm(centres[:, None] - centres, axis=2)
        truth["nearest_um"] = float(np.sort(distances)[:, 1].mean())
    return truth
