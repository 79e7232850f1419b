"""Random crops of scenes, turned, stretched and brought to about the working scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from appliance.vision.maps import CORE, INSIDE, SIZE
from models.training.outlines.scene import FULL_WEIGHT, LEVELS_A_FOLD, Scene


@dataclass(frozen=True)
class Source:
    """`size` is how many working diameters its objects are shown at. `paired` is the share of crops given a second."""

    scenes: Sequence[Scene]
    share: float
    size: float = 1.0
    paired: float = 0.0
    on_spots: float = 0.8


@dataclass
class Crop:
    """`pixels` is what the recipe's `read` gives. `shown` is 0 beyond the picture. Maps are (maps, h/2, w/2)."""

    pixels: Array
    shown: Array
    targets: Array
    weights: Array


@dataclass(frozen=True)
class Recipe:
    """`read` turns a scene's pixels and level into planes that add up. `vary` turns those into the network's input."""

    inputs: int
    maps: int
    working_diameter: float
    side: int
    spread: float  # of the logarithm of the objects' size, in most crops
    terms: tuple[float, ...]
    read: Callable[[Array, Array], Array]
    vary: Callable[[Array, Generator], Array]


_ANY_SCALE = 0.2  # the share of crops at far scales, which teach the search for the scale


def training_crop(source: Source, recipe: Recipe, rng: Generator) -> tuple[Array, Array, Array]:
    far = rng.random() < _ANY_SCALE
    size = (
        np.exp(rng.uniform(-1.25, 1.2 + np.log(max(source.size, 1)) / 2))
        if far
        else source.size * np.exp(rng.normal(0, recipe.spread))
    )
    if far and rng.random() < 0.25:  # so small that a whole cell, or a clump, could pass for an object
        size = np.exp(rng.uniform(-2.1, -1.25))
    diameter = size * recipe.working_diameter
    place = recipe.side / 2 + rng.uniform(-0.33, 0.33, 2) * max(recipe.side - diameter, 0)
    crop = _crop(source, recipe, diameter, place, rng)
    if not far and rng.random() < source.paired:
        for _ in range(4):
            angle = rng.uniform(0, 2 * np.pi)
            beside = place + diameter * rng.uniform(0.7, 1.15) * np.array([np.cos(angle), np.sin(angle)])
            if _lay_over(crop, _crop(source, recipe, diameter, beside, rng)):
                break
    if far:
        crop.weights[[index for index in range(recipe.maps) if index != SIZE]] *= 0.4
    return recipe.vary(crop.pixels, rng) * crop.shown, crop.targets, crop.weights


def _crop(source: Source, recipe: Recipe, diameter: float, place: Array, rng: Generator) -> Crop:
    scene = source.scenes[rng.integers(len(source.scenes))]
    zoom = diameter / scene.diameter
    if len(scene.spots) and rng.random() < source.on_spots:
        spot = scene.spots[rng.integers(len(scene.spots))]
    else:
        spot = rng.random(2) * scene.pixels.shape[1::-1]
    while zoom * scene.grain < 0.59 and min(scene.pixels.shape[:2]) > 8:
        scene = scene.halved
    linear = zoom * scene.grain * _turn_and_stretch(rng)
    matrix = np.c_[linear, place - linear @ (spot / scene.grain)]
    side = recipe.side

    def warped(planes: Array, border: int) -> Array:
        return cv2.warpAffine(planes, matrix, (side, side), borderMode=border)

    def as_maps(planes: Array, border: int) -> Array:
        halved = cv2.resize(warped(planes, border), (side // 2, side // 2), interpolation=cv2.INTER_AREA)
        return halved.transpose(2, 0, 1)[: recipe.maps].astype(np.float32)

    targets, weights = as_maps(scene.targets, cv2.BORDER_REPLICATE), as_maps(scene.weights, cv2.BORDER_CONSTANT)
    log_size = targets[SIZE] / LEVELS_A_FOLD + np.log(zoom / recipe.working_diameter)
    targets /= 255
    targets[SIZE] = log_size
    weights[SIZE] *= np.clip(recipe.working_diameter / diameter, 0.3, 3) ** 2  # small objects have few pixels
    shown = warped(np.ones(scene.pixels.shape[:2], np.uint8), cv2.BORDER_CONSTANT)
    targets[[INSIDE, CORE]] *= shown[::2, ::2]
    return Crop(
        recipe.read(warped(scene.pixels, cv2.BORDER_REPLICATE), scene.level), shown, targets, weights / FULL_WEIGHT
    )


def _turn_and_stretch(rng: Generator) -> Array:
    def turn(angle: float) -> Array:
        return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    stretch, axis = np.exp(rng.normal(0, 0.09)), rng.uniform(0, np.pi)
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.integers(4) * np.pi / 2
    return turn(angle + axis) @ np.diag([stretch, 1 / stretch]) @ turn(-axis) @ np.diag([1, rng.choice([-1, 1])])


def _lay_over(crop: Crop, other: Crop) -> bool:
    """Adds the other crop's objects, so that they touch, unless they would hide those that are there."""
    first, second = crop.targets[INSIDE], other.targets[INSIDE]
    if (first * other.targets[CORE]).sum() + (second * crop.targets[CORE]).sum() > 3:
        return False
    crop.pixels += other.pixels * other.shown
    known = (crop.weights[INSIDE] > 0) & ((other.weights[INSIDE] > 0) | (other.shown[::2, ::2] == 0))
    theirs = other.targets * other.weights > crop.targets * crop.weights
    theirs |= crop.weights == 0
    theirs[SIZE] = second > first
    crop.targets, crop.weights = (
        np.where(theirs, other.targets, crop.targets),
        np.where(theirs, other.weights, crop.weights),
    )
    kernel = np.ones((3, 3), np.uint8)
    crop.weights[CORE] += 3 * (cv2.dilate(first, kernel) * cv2.dilate(second, kernel) > 0.3)
    crop.weights *= known
    return True
