"""What sperm-net learns from."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.sperm import net
from appliance.assays.sperm.net import FLAGELLUM, IS_ACROSOME, IS_MIDPIECE, IS_VACUOLE, WHITE, flattened
from appliance.imaging.frame import Array, Frame
from appliance.vision.binary import grown
from appliance.vision.density import density_planes
from appliance.vision.flatten import BACKGROUND
from appliance.vision.maps import CORE, INSIDE
from appliance.vision.network import Network
from models.training.outlines.crops import Recipe, Source
from models.training.outlines.lab import PARTS_WEIGHT, LabField
from models.training.outlines.looks import restained
from models.training.outlines.odd_sperm import deformed, littered
from models.training.outlines.scene import FULL_WEIGHT, Example, Scene, examples, scene_of, teach
from models.training.outlines.teacher import leave_doubts_untaught, leave_ground_untaught

RECIPE = Recipe(
    inputs=3,
    maps=IS_MIDPIECE + 1,
    working_diameter=net.WORKING_DIAMETER,
    side=112,
    spread=0.14,
    terms=(14, 4, 3, 6, 5, 8, 8),
    read=density_planes,
    vary=lambda density, rng: net.faint_lifted(restained(density, rng, wild=0.35, offset=0.02, noise=0.04)),
)
_OTHER_THINGS = ("hemocytometer-livedead-tiles", "chromatin-liquid-fields", "testis-mink-epithelium")


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    phone_crops = examples(data, "sperm-smids")
    others = [each for name in _OTHER_THINGS for each in rng.permutation(examples(data, name))[:12]]
    parsed = [_parsed(each, teacher) for each in examples(data, "sperm-parsing")]
    outlined = [_heads_only(each, teacher) for each in examples(data, "sperm-scian-seg")]
    labelled = [
        Source(parsed, 0.36, size=net.LARGEST, paired=0.1, on_spots=0.92),
        Source(parsed, 0.08, paired=0.5, on_spots=0.92),
        Source(outlined, 0.5, size=net.SMALLEST, paired=0.1, on_spots=0.92),
        Source([_debris(each) for each in phone_crops if each.row.text("label") == "non_sperm"], 0.03, on_spots=1),
        Source([littered(parsed[index], rng) for index in rng.permutation(len(parsed))[:80]], 0.05, size=1.1),
        Source([littered(scene, rng) for scene in outlined for _ in range(2)], 0.03, size=net.SMALLEST),
        Source([deformed(parsed[index], rng) for index in rng.permutation(len(parsed))[:150]], 0.1, 1.1, on_spots=1),
        Source([deformed(scene, rng) for scene in outlined for _ in range(4)], 0.06, net.SMALLEST, on_spots=1),
        Source([_empty(flattened(each.pixels()), rng.uniform(12, 40)) for each in others], 0.03),
    ]
    if teacher is None:
        return labelled
    cells = [each for each in phone_crops if each.row.text("label") != "non_sperm"][::2]
    return labelled + [
        Source([scene for each in found if (scene := _model_labelled(each, teacher, crop))], share, net.LARGEST)
        for found, share, crop in (
            (examples(data, "sperm-hushem"), 0.06, True),
            (cells, 0.04, True),
            (examples(data, "sperm-unlabelled"), 0.02, False),
        )
    ]


def lab_scene(field: LabField) -> Scene:
    heads = field.ids if field.parts is None else field.ids * (field.parts < 4)
    scene = scene_of(flattened(field.frame.eight_bit), WHITE, heads, RECIPE.maps, field.diameter)
    if field.parts is not None:
        _teach_parts(scene, field.parts, PARTS_WEIGHT)
    return scene


def _parsed(example: Example, teacher: Network | None) -> Scene:
    parts, flat = example.mask("parts"), flattened(example.pixels())
    head, flagellum = (parts >= 1) & (parts <= 3), parts >= 4
    scene = scene_of(flat, WHITE, example.mask("masks") * head, RECIPE.maps)
    _teach_parts(scene, parts)
    teach(scene, IS_VACUOLE, parts == 3, head * (1 + (parts == 3)))
    if teacher:  # tails whose head is out of view have no outline
        stray = (net.find_cells(Frame(flat), teacher, crop=False)[1] >= 4) & ~grown(parts > 0, 6)
        scene.weights[grown(stray, 6) & ~grown(parts > 0, 3), FLAGELLUM] = 0
    # Heads that the edge cuts are outlined only sometimes.
    rim = np.pad(np.zeros(np.subtract(head.shape, 30), bool), 15, constant_values=True)
    scene.weights[grown(_stained(flat, 0.8, 7) & rim & ~grown(head | flagellum, 4), 14) & ~head] = 0
    debris = _blobs(_stained(flat, 0.8, 5) & ~grown(head, 6))[:2]
    count = len(scene.spots)
    return replace(scene, spots=np.r_[scene.spots, _some(parts == 4, count), _some(parts == 5, count), debris])


def _heads_only(example: Example, teacher: Network | None) -> Scene:
    ids, flat = example.mask("masks"), flattened(example.pixels())
    scene = scene_of(flat, WHITE, ids, RECIPE.maps)
    stained = _stained(flat, 0.68, 4) & ~grown(ids > 0, 2)
    teach(scene, FLAGELLUM, np.False_, (ids > 0) | ~grown(flat[..., 1] < 0.96 * BACKGROUND, 3), weight=0.3)
    if teacher:
        seen = net.find_cells(Frame(flat), teacher, crop=False)[1] >= 4
        scene.targets[seen & (ids == 0), FLAGELLUM], scene.weights[seen, FLAGELLUM] = 255, FULL_WEIGHT // 3
    if example.row.text("has_parts") == "1":
        acrosome, nucleus = example.mask("acrosome") > 0, example.mask("nucleus") > 0
        _teach_split(scene, IS_ACROSOME, acrosome & ~nucleus, nucleus & ~acrosome, weight=2)
    # Many real heads have no outline. Haematoxylin makes them bluer than the debris, which takes only eosin.
    blue = cv2.blur(flat[..., 0].astype(np.float32) - flat[..., 2], (3, 3)) < 7
    _, pieces, facts, _ = cv2.connectedComponentsWithStats((stained & blue).view(np.uint8))
    areas, sides = facts[:, cv2.CC_STAT_AREA], facts[:, 2:4]
    speck = (areas < 70) & (sides.max(axis=1) < 11)
    scene.weights[grown(((areas >= 40) & ~speck)[pieces] & (pieces > 0), 9) & (ids == 0)] = 0
    debris = stained & (scene.weights[..., INSIDE] > 0)
    for index in (INSIDE, CORE):  # there is little of it, and a droplet is much like a round head
        scene.weights[debris, index] = 5 * FULL_WEIGHT
    droplets = _blobs(_stained(flat, 0.68, 6) & debris)
    return replace(scene, spots=np.r_[scene.spots, scene.spots, _blobs(debris), droplets, droplets])


def _model_labelled(example: Example, teacher: Network, crop: bool) -> Scene | None:
    """The teacher takes black heads for debris, so it is shown them paler."""
    flat = flattened(example.pixels())
    paling = min(1, np.log(0.38) / np.log(max(cv2.blur(flat[..., 1], (7, 7)).min(), 2) / BACKGROUND))
    paler = (BACKGROUND * (flat / BACKGROUND) ** paling).clip(0, 255).round().astype(np.uint8)
    heads, parts = net.find_cells(Frame(paler), teacher, crop=crop)
    if not len(heads):
        return None
    scene = scene_of(flat, WHITE, heads.ids, RECIPE.maps)
    _teach_parts(scene, parts, weight=0.3)
    scene.weights[(parts == 0) & grown(flat[..., 1] < 0.9 * BACKGROUND, 1), FLAGELLUM] = 0
    leave_doubts_untaught(scene, heads, score=0.85, solidity=0.88)
    for _, window, head in heads.each(6):
        if not crop and head.sum() > 1.5 * scene.diameter**2:  # twice the usual area: a round cell
            scene.weights[window] = 0
    leave_ground_untaught(scene, grown(_stained(flat, 0.7, 7) & ~grown(heads.ids > 0, 6), 8))
    return scene


def _teach_parts(scene: Scene, parts: Array, weight: float = 1) -> None:
    _teach_split(scene, IS_ACROSOME, parts == 1, parts == 2, weight)
    teach(scene, FLAGELLUM, parts >= 4, 1 + grown(parts == 4, 4), weight)
    _teach_split(scene, IS_MIDPIECE, parts == 4, parts == 5, weight)


def _some(mask: Array, count: int) -> Array:
    places = np.argwhere(mask)[:, ::-1]
    return places[np.linspace(0, len(places) - 1, min(count, len(places)), dtype=int)]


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
