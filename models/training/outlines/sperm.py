"""What sperm-net learns from."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.sperm import net
from appliance.assays.sperm.net import FLAGELLUM, IS_ACROSOME, IS_MIDPIECE, IS_VACUOLE, WHITE, flattened
from appliance.imaging.frame import Array
from appliance.vision.density import density_planes
from appliance.vision.flatten import BACKGROUND
from appliance.vision.network import Network
from models.training.outlines.crops import Recipe, Source
from models.training.outlines.looks import restained
from models.training.outlines.scene import Example, Scene, examples, grown, scene_of, teach

RECIPE = Recipe(
    inputs=3,
    maps=IS_MIDPIECE + 1,
    working_diameter=net.WORKING_DIAMETER,
    side=96,
    spread=0.16,
    terms=(14, 5, 4, 5, 5, 6, 3),
    read=density_planes,
    vary=partial(restained, wild=0.45, offset=0.03),
)
_OTHER_THINGS = ("hemocytometer-livedead-tiles", "chromatin-liquid-fields", "testis-mink-epithelium")


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    non_sperm = [each for each in examples(data, "sperm-smids") if each.row.text("label") == "non_sperm"]
    others = [each for name in _OTHER_THINGS for each in rng.permutation(examples(data, name))[:12]]
    return [
        Source([_parsed(each) for each in examples(data, "sperm-parsing")], 0.6, paired=0.2, on_spots=0.92),
        Source([_heads_only(each) for each in examples(data, "sperm-scian-seg")], 0.3, paired=0.1, on_spots=0.92),
        Source([_debris(each) for each in non_sperm], 0.05, on_spots=1),
        Source([_empty(flattened(each.pixels()), rng.uniform(12, 40)) for each in others], 0.04),
    ]


def _parsed(example: Example) -> Scene:
    parts, flat = example.mask("parts"), flattened(example.pixels())
    head, flagellum = (parts >= 1) & (parts <= 3), parts >= 4
    scene = scene_of(flat, WHITE, example.mask("masks") * head, RECIPE.maps)
    _teach_split(scene, IS_ACROSOME, parts == 1, parts == 2)
    teach(scene, IS_VACUOLE, parts == 3, head)
    teach(scene, FLAGELLUM, flagellum, True)
    _teach_split(scene, IS_MIDPIECE, parts == 4, parts == 5)
    # Heads that the edge cuts are outlined only sometimes.
    rim = np.pad(np.zeros(np.subtract(head.shape, 30), bool), 15, constant_values=True)
    scene.weights[grown(_stained(flat, 0.8, 7) & rim & ~grown(head | flagellum, 4), 14) & ~head] = 0
    along_tails = np.argwhere(flagellum)[:, ::-1]
    extra = along_tails[np.linspace(0, len(along_tails) - 1, min(len(scene.spots) // 2, len(along_tails)), dtype=int)]
    return replace(scene, spots=np.r_[scene.spots, extra, _blobs(_stained(flat, 0.8, 5) & ~grown(head, 6))[:2]])


def _heads_only(example: Example) -> Scene:
    ids, flat = example.mask("masks"), flattened(example.pixels())
    scene = scene_of(flat, WHITE, ids, RECIPE.maps)
    if example.row.text("has_parts") == "1":
        acrosome, nucleus = example.mask("acrosome") > 0, example.mask("nucleus") > 0
        _teach_split(scene, IS_ACROSOME, acrosome & ~nucleus, nucleus & ~acrosome, weight=1.5)
    stained = _stained(flat, 0.68, 4) & ~grown(ids > 0, 2)
    teach(scene, FLAGELLUM, np.False_, (ids > 0) | ~grown(flat[..., 1] < 0.95 * BACKGROUND, 2), weight=0.3)
    # Many real heads have no outline. Haematoxylin makes them bluer than the debris, which takes only eosin.
    blue = cv2.blur(flat[..., 0].astype(np.float32) - flat[..., 2], (3, 3)) < 7
    _, pieces, facts, _ = cv2.connectedComponentsWithStats((stained & blue).view(np.uint8))
    scene.weights[grown(np.isin(pieces, 1 + np.flatnonzero(facts[1:, cv2.CC_STAT_AREA] >= 40)), 9) & (ids == 0)] = 0
    return replace(scene, spots=np.r_[scene.spots, scene.spots, _blobs(stained & ~grown(blue & stained, 3))])


def _debris(example: Example) -> Scene:
    """Only the thing in the middle is known to be no sperm."""
    scene = _empty(flattened(example.pixels()), 36)
    height, width = scene.pixels.shape[:2]
    scene.weights[np.hypot(*np.ogrid[-height / 2 : height / 2, -width / 2 : width / 2]) > min(height, width) / 4] = 0
    return replace(scene, spots=np.array([[width / 2, height / 2]]))


def _empty(flat: Array, diameter: float) -> Scene:
    scene = scene_of(flat, WHITE, np.zeros(flat.shape[:2], np.uint8), RECIPE.maps, diameter)
    teach(scene, FLAGELLUM, np.False_, True, weight=0.3)
    return scene


def _teach_split(scene: Scene, index: int, first: Array, second: Array, weight: float = 1) -> None:
    """Which of two parts is nearer, also a little beyond them, so that the answer holds up to any outline."""
    away = [cv2.distanceTransform((~part).view(np.uint8), cv2.DIST_L2, 3) for part in (first, second)]
    teach(scene, index, away[0] < away[1], np.minimum(*away) < 2, weight)


def _stained(flat: Array, light: float, width: int) -> Array:
    dark = (flat[..., 1] < light * BACKGROUND).view(np.uint8)
    return cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((width, width), np.uint8)).view(bool)


def _blobs(mask: Array) -> Array:
    return cv2.connectedComponentsWithStats(mask.view(np.uint8))[3][1:]
