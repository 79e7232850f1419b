"""What chromatin-net learns from. No set marks white cells as such: they are labelled here, by rule."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.chromatin.net import CROP_SIZE, IS_LEUKOCYTE, WORKING_DIAMETER
from appliance.imaging.frame import Array
from appliance.simulation.chromatin import Specimen, planted_nucleus
from appliance.vision.binary import grown
from appliance.vision.density import density_planes, white_of
from appliance.vision.maps import SIZE
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from models.training.outlines.crops import Recipe, Source
from models.training.outlines.lab import LabField
from models.training.outlines.looks import restained, smooth_noise
from models.training.outlines.scene import Example, Scene, examples, scene_of, teach

RECIPE = Recipe(
    inputs=3,
    maps=IS_LEUKOCYTE + 1,
    working_diameter=WORKING_DIAMETER,
    side=80,
    spread=0.2,
    terms=(10, 6, 3, 3),
    read=density_planes,
    vary=partial(restained, wild=0.4, offset=0.08),
)


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    cells = [_cell(each) for each in examples(data, "chromatin-herlev")]
    squamous = [cell for cell in cells if min(cell.pixels.shape[:2]) > 4 * cell.diameter]
    return [
        Source(cells, 0.28, size=CROP_SIZE, on_spots=1),
        Source(cells, 0.04, size=1.3, on_spots=1),
        # Whole cells as a first look shows them, lest their cytoplasm pass for a nucleus.
        *(Source(squamous, 0.025, size=size, on_spots=1) for size in (0.3, 0.6, 1.1)),
        Source([_without_white_cells(each) for each in examples(data, "chromatin-isbi-fields")], 0.24, on_spots=0.65),
        Source(
            [_with_white_cells(each) for each in examples(data, "chromatin-liquid-fields")],
            0.32,
            paired=0.06,
            on_spots=0.7,
        ),
        Source([_simulated(rng) for _ in range(250)], 0.06, size=CROP_SIZE * 0.85, on_spots=1),
        Source([_bare_glass(rng) for _ in range(20)], 0.01),
    ]


def lab_scene(field: LabField) -> Scene:
    scene = _scene(field.frame.eight_bit, field.ids, field.diameter)
    if field.labels:
        is_white = np.array([False, *(label == "leukocyte" for label in field.labels)])
        teach(scene, IS_LEUKOCYTE, grown(is_white[field.ids], 1), field.ids > 0)
    return scene


def _scene(pixels: Array, ids: Array, diameter: float | None = None) -> Scene:
    return scene_of(pixels, white_of(pixels), ids, RECIPE.maps, diameter)


def _cell(example: Example) -> Scene:
    parts = example.mask("parts")
    nucleus = cv2.morphologyEx((parts == 2).view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    scene = _scene(example.pixels(), nucleus)
    teach(scene, IS_LEUKOCYTE, np.False_, nucleus > 0, weight=0.3)
    scene.weights[..., SIZE] = scene.weights[..., 0] * nucleus  # a crop that grazes its nucleus does not cut it
    scene.weights[~grown(nucleus > 0, scene.diameter / 5) & (parts != 1)] = 0  # other cells' nuclei are not marked
    return scene


def _without_white_cells(example: Example) -> Scene:
    """Small, very dark and unmarked: a white cell's lobes."""
    pixels, ids = example.pixels(), example.mask("masks")
    grey = cv2.GaussianBlur(pixels if pixels.ndim == 2 else pixels[..., 1], (0, 0), 1).astype(np.float32)
    against_surround = grey / cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    lobes = (against_surround < 0.68) & (grey < 0.5 * white_of(pixels).mean()) & ~grown(ids > 0, 4)
    joined = cv2.morphologyEx(lobes.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    _, pieces, facts, _ = cv2.connectedComponentsWithStats(joined)
    areas, longest = facts[:, cv2.CC_STAT_AREA], facts[:, 2:4].max(axis=1)
    white_cells = ((areas >= 35) & (longest <= 26))[pieces]
    scene = _scene(pixels, np.where(white_cells, pieces + ids.max(), ids), _scene(pixels, ids).diameter)
    teach(scene, IS_LEUKOCYTE, grown(white_cells, 2), (ids > 0) | white_cells, weight=2)
    scene.weights[white_cells, SIZE] = 0
    rim = np.pad(np.zeros(np.subtract(ids.shape, 24), bool), 12, constant_values=True)
    scene.weights[rim & ~grown(ids > 0, 4)] = 0  # some nuclei at the edge are unmarked
    return scene


def _with_white_cells(example: Example) -> Scene:
    """A small nucleus with bare glass around it is a white cell's. One in cytoplasm mostly is not."""
    pixels, ids = example.pixels(), example.mask("masks")
    scene = _scene(pixels, ids)
    bare = density_planes(pixels, scene.level).max(axis=0) < 0.2
    free, embedded = np.zeros((2, *ids.shape), bool)
    for _, window, mask in Outlines.of_mask(ids).each(9):
        share = bare[window][grown(mask, 8) & ~grown(mask, 4)].mean()
        free[window] |= mask & (share > 0.55) & (mask.sum() < 1.2 * scene.diameter**2)
        embedded[window] |= mask & (share < 0.1)
    teach(scene, IS_LEUKOCYTE, grown(free, 1), free | embedded)
    return scene


def _simulated(rng: Generator) -> Scene:
    """One nucleus with granules, as an oil objective shows them."""
    granules = int(np.exp(rng.uniform(0.5, 4.4)))
    specimen = Specimen(
        granules=granules,
        radius=min(0.8, rng.uniform(1.0, 1.8) / np.sqrt(granules)),
        contrast=rng.uniform(0.1, 0.65),
        profile=rng.choice(["disc", "gaussian"]),
        membrane=rng.choice([0, 0.15]),
        mottling=rng.uniform(0, 0.04),
        cytoplasm=rng.random() < 0.6,
        colour=rng.random() < 0.7,
        um_per_px=0.16,
        noise=rng.uniform(0, 4),
    )
    planted = planted_nucleus(specimen, int(rng.integers(1000, 2**30)))  # low seeds are the benchmark's
    scene = _scene(planted.pixels, planted.mask.astype(np.uint8))
    teach(scene, IS_LEUKOCYTE, np.False_, planted.mask > 0, weight=0.3)
    return scene


def _bare_glass(rng: Generator) -> Scene:
    light = rng.uniform(120, 245, 3) * (1 + rng.uniform(0, 0.04) * smooth_noise(rng, (200, 200), 3)[..., None])
    pixels = (light + rng.normal(0, rng.uniform(0, 12), light.shape)).clip(0, 255).astype(np.uint8)
    return _scene(pixels, np.zeros((200, 200), np.uint8), 20)
