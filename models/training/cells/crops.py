"""Cuts a turned, scaled and degraded crop from a scene, with the maps that the network should give for it."""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.hemocytometer.net.maps import (
    ANY_CELL,
    CELL,
    DEAD,
    DEBRIS,
    LOG_DIAMETER,
    MAPS,
    STRIDE,
    WORKING_DIAMETER,
)
from appliance.imaging.frame import Array
from appliance.vision.flatten import BACKGROUND, CONTRAST
from models.training.cells.scene import UNKNOWN, Scene

SIDE = 96
MAP_SIDE = SIDE // STRIDE
_MAP_CENTRES = (np.arange(MAP_SIDE, dtype=np.float32) + 0.5) * STRIDE
_WORKING_SHARE, _TOO_CLOSE_SHARE = 0.8, 0.07
_NOISE = np.random.default_rng(0).standard_normal((4 * SIDE, 4 * SIDE, 3), np.float32)


def training_crop(scene: Scene, place: Array | None, rng: Generator) -> tuple[Array, Array, Array]:
    """The network's input, its target maps, and the weight of each of their pixels."""
    at_working_scale = rng.random() < (_WORKING_SHARE if place is None else 0.95)
    # Far too close, specks take on the size of cells, and must still be none.
    too_close = place is None and scene.debris is None and len(scene.lures) > 0 and rng.random() < _TOO_CLOSE_SHARE
    if too_close:
        at_working_scale, place = True, scene.lures[rng.integers(len(scene.lures))]
    zoom = (rng.uniform(24, 42) if too_close else _diameter(at_working_scale, rng)) / scene.typical_diameter
    move = _placement(scene, _somewhere(scene, rng) if place is None else place, zoom, rng)
    source = scene.at_zoom(zoom)
    image = _warp(source, move, scene, SIDE, cv2.INTER_LINEAR, BACKGROUND)
    targets, weights = np.zeros((2, MAPS, MAP_SIDE, MAP_SIDE), np.float32)
    weights[CELL, 2:-2, 2:-2] = 1  # cells cut by the crop's own edge say nothing
    if scene.ignored is not None:
        weights[CELL] *= 1 - _warp(scene.ignored, move / STRIDE, scene, MAP_SIDE, cv2.INTER_NEAREST, 0)
    # Real debris has no labels. A faint pull towards none keeps the map quiet on clean glass.
    weights[DEBRIS] = weights[CELL] * (0.02 if scene.debris is None else 0.5)

    for kind, things in ((CELL, scene.cells), (DEBRIS, scene.debris)):
        if things is not None and len(things):
            _mark(targets, weights, kind, things[:, :2] @ move[:, :2].T + move[:, 2], things[:, 2] * zoom, things)
    # Crowded made-up scenes hold most of the cells, and would drown the real ones' finer points.
    crowd = float(np.count_nonzero(targets[CELL] > 0.25)) / MAP_SIDE**2
    weights *= (1.4 if scene.debris is None else 0.65) / np.sqrt(1 + 25 * crowd)
    # Only at the working scale can a cell be told from a speck by its size.
    targets[ANY_CELL], weights[ANY_CELL] = (
        targets[CELL],
        weights[CELL] * (0.12 if at_working_scale and not too_close else 0.5),
    )
    weights[[CELL, DEBRIS]] *= at_working_scale
    if too_close:
        weights[CELL] *= 0.5 * (targets[CELL] < 0.02)
    return CONTRAST(_degrade(image, rng)), targets, weights


def _diameter(at_working_scale: bool, rng: Generator) -> float:
    if at_working_scale:
        return float(WORKING_DIAMETER * np.exp(rng.normal(0, 0.11)))
    low, high = (3, 9) if rng.random() < 0.7 else (14, 36)
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _somewhere(scene: Scene, rng: Generator) -> Array:
    chance = rng.random()
    places = scene.cells[:, :2] if chance < 0.6 else scene.lures if chance < 0.9 else ()
    return places[rng.integers(len(places))] if len(places) else rng.uniform(0, scene.flat.shape[1::-1])


def _placement(scene: Scene, place: Array, zoom: float, rng: Generator) -> Array:
    """The affine map from the scene's coordinates to those of a crop that shows `place`."""
    size = np.array(scene.flat.shape[1::-1])
    middle = place + rng.uniform(-0.36, 0.36, 2) * SIDE / zoom
    margin = np.minimum(0.36 * SIDE / zoom, size / 2)
    middle = np.clip(middle, margin, size - margin)
    turn = rng.uniform(0, 2 * np.pi) if rng.random() < 0.4 else rng.integers(4) * np.pi / 2
    stretch = np.exp(rng.normal(0, 0.04))
    linear = zoom * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = linear * (stretch * rng.choice([-1, 1]), 1 / stretch)
    return np.column_stack([linear, SIDE / 2 - linear @ middle])


def _warp(source: Array, move: Array, scene: Scene, side: int, interpolation: int, outside: int) -> Array:
    linear = move[:, :2] * (np.array(scene.flat.shape[1::-1]) / source.shape[1::-1])
    # OpenCV counts from the first pixel's centre, scenes from its corner.
    shift = move[:, 2] + linear.sum(axis=1) / 2 - 0.5
    return cv2.warpAffine(
        source, np.column_stack([linear, shift]), (side, side), flags=interpolation, borderValue=(outside,) * 3
    )


def _mark(targets: Array, weights: Array, kind: int, centres: Array, diameters: Array, things: Array) -> None:
    near = ((centres > -4) & (centres < SIDE + 4)).all(axis=1)
    if not near.any():
        return
    centres, diameters, things = centres[near].astype(np.float32), diameters[near].astype(np.float32), things[near]
    spread = np.clip(0.19 * diameters, 1.5, 5)[:, None]
    across, down = (np.exp(-0.5 * np.square((_MAP_CENTRES - centres[:, axis, None]) / spread)) for axis in (0, 1))
    # Raised and clipped, so that the nearest map pixel reaches 1 wherever the centre falls.
    bumps = down[:, :, None] * across[:, None, :]
    owner, heat = bumps.argmax(axis=0), np.minimum(1.25 * bumps.max(axis=0), 1)
    targets[kind] = heat
    core = heat > 0.25
    owner = owner[core]
    each = heat[core] / spread[owner, 0] ** 2  # about the same sum for a small cell as for a large one
    weights[kind][core] = np.clip(4.4 / spread[owner, 0] ** 2, 0.6, 1) * (1 if kind == CELL else 0.5)
    targets[LOG_DIAMETER][core] = np.log(diameters[owner] / WORKING_DIAMETER)
    if kind == CELL:
        dead, size_weight = things[owner, 3], things[owner, 4]
        targets[DEAD][core] = dead == 1
        weights[DEAD][core] = each * (dead != UNKNOWN) * (diameters[owner] > 6)
        weights[LOG_DIAMETER][core] = each * size_weight
        weights[DEBRIS][core] = 0.5
    else:
        weights[LOG_DIAMETER][core] = 0.3 * each


def _degrade(image: Array, rng: Generator) -> Array:
    contrast = image.astype(np.float32) - BACKGROUND
    grey = np.tile(np.float32([0.299, 0.587, 0.114]), (3, 1))
    chance = rng.random()
    saturation = 0 if chance < 0.12 else 1 if chance < 0.55 else rng.uniform(0.5, 1.5)
    mix = grey + saturation * (np.eye(3) - grey)
    if saturation and rng.random() < 0.5:
        mix = mix * np.exp(rng.normal(0, 0.12, (3, 1))) + rng.normal(0, 0.04, (3, 3))
    if rng.random() < 0.02:  # a colour filter leaves a channel empty
        mix[rng.choice([0, 2])] *= 0.1
    contrast = cv2.transform(contrast, mix * np.exp(rng.normal(-0.04, 0.2)))
    chance = rng.random()
    if chance < 0.17:
        contrast = cv2.GaussianBlur(contrast, (0, 0), rng.uniform(0.4, 1.1))
    elif chance < 0.28:
        contrast += rng.uniform(0.3, 1.2) * (contrast - cv2.GaussianBlur(contrast, (0, 0), rng.uniform(0.8, 2)))
    elif chance < 0.36:  # cells of five to eight pixels, which the product enlarges
        coarse = cv2.resize(contrast, (int(SIDE * rng.uniform(0.45, 0.75)),) * 2, interpolation=cv2.INTER_AREA)
        contrast = cv2.resize(coarse, (SIDE, SIDE))
    if rng.random() < 0.45:
        top, left = rng.integers(3 * SIDE, size=2)
        noise = _NOISE[top : top + SIDE, left : left + SIDE, : 1 if not saturation or rng.random() < 0.5 else 3]
        contrast += noise * np.float32(np.exp(rng.uniform(-0.7, 1.6)))
    image = (contrast + np.float32(BACKGROUND + 0.5 + rng.normal(0, 1.5))).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.12:
        _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 95))])
        image = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return image
