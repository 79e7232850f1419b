"""What testis-net learns from."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.testis.net import IS_LUMEN, LARGEST, WORKING_DIAMETER
from appliance.imaging.frame import Array
from appliance.simulation.testis import Section
from appliance.vision.binary import grown
from appliance.vision.density import density_planes, white_of
from appliance.vision.maps import SIZE
from appliance.vision.network import Network
from models.training.outlines.crops import Recipe, Source
from models.training.outlines.lab import PARTS_WEIGHT, LabField
from models.training.outlines.looks import restained
from models.training.outlines.scene import FULL_WEIGHT, Example, Scene, examples, scene_of, teach

RECIPE = Recipe(
    inputs=3,
    maps=IS_LUMEN + 1,
    working_diameter=WORKING_DIAMETER,
    side=160,
    spread=0.2,
    terms=(2.5, 0.8, 2, 2),
    read=density_planes,
    vary=partial(restained, wild=0.45, offset=0.08, noise=0.04),
)


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    others = [*examples(data, "histology-nuinsseg-spleen"), *examples(data, "chromatin-liquid-fields")[::3]]
    return [
        Source([_outlined(each) for each in examples(data, "testis-mink-epithelium")], 0.34, LARGEST, on_spots=0.3),
        Source([_outlined(each) for each in examples(data, "testis-bear-epithelium")], 0.22, LARGEST, on_spots=0.3),
        Source([_central(each) for each in examples(data, "testis-mouse-camera")], 0.06, LARGEST),
        Source([_simulated(12, 1.5, seed) for seed in rng.integers(2**30, size=50).tolist()], 0.12, 1.4, on_spots=0.6),
        Source([_upper_half(each) for each in examples(data, "testis-css-section", "val")], 0.13, 1.1, on_spots=0.6),
        Source([_empty(each.pixels(), rng.uniform(80, 250)) for each in others], 0.03),
    ]


def lab_scene(field: LabField) -> Scene:
    scene = _scene(field.frame.eight_bit, field.ids, field.diameter)
    if field.parts is not None:
        teach(scene, IS_LUMEN, field.parts == 2, field.ids > 0, PARTS_WEIGHT)
    return scene


def _scene(pixels: Array, ids: Array, diameter: float | None = None) -> Scene:
    # A deep core would move the border between a small tubule and a large one.
    return scene_of(pixels, white_of(pixels), ids, RECIPE.maps, diameter, core_depth=0.16)


def _outlined(example: Example) -> Scene:
    ids, parts = example.mask("masks"), example.mask("parts")
    # A lumen that the frame cuts is often marked as outside: it is a deep bay of one tubule, open to the frame.
    rim = np.pad(np.zeros(np.subtract(ids.shape, 2), bool), 1, constant_values=True)
    for number in np.unique(ids[rim & (ids > 0)]):
        hull = cv2.convexHull(cv2.findNonZero((ids == number).view(np.uint8)))
        bays = cv2.fillConvexPoly(np.zeros(ids.shape, np.uint8), hull, 1) * (ids != number)
        _, pieces = cv2.connectedComponents(bays, connectivity=4)
        for piece in np.unique(pieces[rim & (pieces > 0)]):
            bay = pieces == piece
            if (bay & rim).sum() > 15 and not ids[bay].any():
                ids[bay], parts[bay] = number, 2
    areas = np.sort(np.bincount(ids.ravel())[1:])[::-1]
    scene = _scene(example.pixels(), ids, 2 * np.sqrt(np.median(areas[:4]) / np.pi))
    teach(scene, IS_LUMEN, parts == 2, ids > 0)
    scene.weights[(ids > 0) & (scene.weights[..., SIZE] == 0), SIZE] = FULL_WEIGHT // 2  # most tubules are cut
    return scene


def _central(example: Example) -> Scene:
    """Only the middle tubule is outlined, and its lumen is marked far into the epithelium."""
    pixels, parts = example.pixels(), example.mask("parts")
    tubule = cv2.morphologyEx((parts > 0).view(np.uint8), cv2.MORPH_OPEN, np.ones((15, 15), np.uint8))
    scene = _scene(pixels, tubule)
    bare = cv2.blur(density_planes(pixels, scene.level).mean(axis=0), (15, 15)) < 0.2
    teach(scene, IS_LUMEN, parts == 2, (parts == 1) | ((parts == 2) & bare))
    scene.weights[~grown(tubule > 0, 8) & ~bare] = 0
    return scene


def _upper_half(example: Example) -> Scene:
    """The one outlined section. Its lower half is kept for the score."""
    pixels, ids = example.pixels(), example.mask("masks")
    return _scene(pixels[: len(ids) // 2], ids[: len(ids) // 2])


def _simulated(tubules: int, um_per_px: float, seed: int) -> Scene:
    section = Section(tubules, um_per_px, seed)
    whole = 0, 0, section.width, section.height
    ids, parts = section.truth(*whole)
    scene = _scene(section.region(*whole), ids)
    teach(scene, IS_LUMEN, parts == 2, ids > 0, weight=1.5)
    return scene


def _empty(pixels: Array, diameter: float) -> Scene:
    return _scene(pixels, np.zeros(pixels.shape[:2], np.uint8), diameter)
