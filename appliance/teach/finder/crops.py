"""Random crops of scenes, turned, stretched and stained a little differently, with the maps that are wanted of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.trunk import Trunk
from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink
from appliance.teach.finder.pasting import can_be_pasted, with_pasted
from appliance.teach.finder.scenes import Scene
from appliance.teach.finder.targets import Placed, Targets

_FAR_SHARE, _FAR = 0.15, 1.0  # crops at other scales, by up to this logarithm, teach the search for the scale
_SPREAD, _STRETCH = 0.09, 0.06
_HALVED_BELOW = 0.55  # a zoom
_ON_OBJECTS, _ON_MISTAKES = 0.55, 0.35  # the other crops fall anywhere
_UPRIGHT, _RULED = 0.3, 0.1
_CLUMPED, _FAINT = 0.12, 0.2  # shares of the crops that get more objects pasted in


@dataclass(frozen=True)
class Batch:
    """`inputs` is (n, side, side, channels), and the others are (n, maps, side / 2, side / 2)."""

    inputs: Array
    targets: Array
    weights: Array


class Cropper:
    def __init__(self, scenes: Sequence[Scene], targets: Targets, trunk: Trunk[Any], *, pastes: bool) -> None:
        self._scenes, self._targets = scenes, targets
        self._pastes = pastes and can_be_pasted(scenes)
        self._working, self._may_be_ruled = trunk.working_diameter, trunk.may_be_ruled
        self._halved = [shrink(each.pixels, _half(each.pixels)) for each in scenes]
        self.side = int(np.clip(16 * round(4.4 * self._working / 16), 64, 160))
        self.use(range(len(scenes)), [])

    def use(self, numbers: Sequence[int], mistakes: Sequence[tuple[int, float, float]]) -> None:
        """Crowded scenes are drawn more often, but not in proportion. A mistake is a scene's number, x and y."""
        self._mistakes = mistakes
        odds = np.zeros(len(self._scenes))
        odds[list(numbers)] = [(len(self._scenes[number].boxes) + 3) ** 0.5 for number in numbers]
        self._odds = np.cumsum(odds) / odds.sum()

    def batch(self, count: int, rng: Generator) -> Batch:
        return Batch(*(np.stack(part) for part in zip(*(self._crop(rng) for _ in range(count)), strict=True)))

    def _crop(self, rng: Generator) -> tuple[Array, Array, Array]:
        number, spot = self._spot(rng)
        scene, side = self._scenes[number], self.side
        is_far, is_upright = rng.random() < _FAR_SHARE, rng.random() < _UPRIGHT
        size = np.exp(rng.uniform(-_FAR, _FAR) if is_far else rng.normal(0, _SPREAD))
        zoom = size * self._working / scene.diameter
        pixels = self._halved[number] if zoom < _HALVED_BELOW else scene.pixels
        if self._pastes and (chance := rng.random()) < _CLUMPED + _FAINT:
            scene, spot = with_pasted(scene, spot, 1.3 * side / zoom, rng, faint=chance >= _CLUMPED)
            pixels = shrink(scene.pixels, _half(scene.pixels)) if zoom < _HALVED_BELOW else scene.pixels
        linear = zoom * _turn(rng, is_upright=is_upright)
        matrix = np.column_stack([linear, side * rng.uniform(0.2, 0.8, 2) - linear @ spot])
        placed = Placed(scene, matrix, side, self._working, is_far, is_upright)
        grain = np.array(scene.pixels.shape[1::-1]) / pixels.shape[1::-1]
        pixels = placed.warped(pixels, grain, border=cv2.BORDER_REPLICATE)
        planes = scene.prepare(_ruled(pixels, rng) if self._may_be_ruled and rng.random() < _RULED else pixels)
        return _varied(planes, rng) * placed.shown[..., None], *self._targets(placed)

    def _spot(self, rng: Generator) -> tuple[int, Array]:
        chance = rng.random()
        if chance < _ON_MISTAKES and self._mistakes:
            number, x, y = self._mistakes[int(rng.integers(len(self._mistakes)))]
            return number, np.array([x, y])
        number = int(np.searchsorted(self._odds, rng.random(), side="right"))
        scene = self._scenes[number]
        if chance > 1 - _ON_OBJECTS and len(scene.boxes):
            box = scene.boxes[rng.integers(len(scene.boxes))]
            return number, box[:2] + box[2:] / 2
        return number, rng.random(2) * scene.pixels.shape[1::-1]


def _half(pixels: Array) -> tuple[int, int]:
    return (pixels.shape[1] + 1) // 2, (pixels.shape[0] + 1) // 2


def _turn(rng: Generator, *, is_upright: bool) -> Array:
    angle = rng.integers(4) * np.pi / 2 if is_upright else rng.uniform(0, 2 * np.pi)
    cos, sin, stretch = np.cos(angle), np.sin(angle), np.exp(rng.normal(0, _STRETCH))
    turn: Array = np.array([[cos, -sin], [sin, cos]]) * (stretch, (-1, 1)[rng.integers(2)] / stretch)
    return turn


def _ruled(pixels: Array, rng: Generator) -> Array:
    """Under a made-up ruling, bright or dark, so that it takes no other chamber's lines for cells."""
    turn = np.exp(1j * (rng.normal(0, 0.03) if rng.random() < 0.5 else rng.uniform(0, np.pi)))
    places = turn * (np.arange(pixels.shape[1]) + 1j * np.arange(len(pixels))[:, None])
    spacing, sigma, contrast = np.exp(rng.uniform(np.log((5, 0.5, 0.04)), np.log((70, 1.6, 0.4))))
    apart = ((each + rng.uniform(0, spacing)) % spacing - spacing / 2 for each in (places.real, places.imag))
    across, down = (np.exp(-0.5 * (each / sigma) ** 2) for each in apart)
    lines = across + down - rng.random() * across * down
    gain = 1 + rng.choice((-1, 1)) * contrast * (lines - lines.mean())
    ruled: Array = (pixels.T * gain.T).T.clip(0, 255).astype(pixels.dtype, order="C")
    return ruled


def _varied(planes: Array, rng: Generator) -> Array:
    """With the channels last. Every network's input is 0 on the background, so a gain is a change of contrast."""
    channels = len(planes)
    mix = np.eye(channels) * np.exp(rng.normal(0, 0.07, channels)) + rng.normal(0, 0.04, (channels, channels))
    values: Array = cv2.transform(cv2.merge(list(planes)), mix * np.exp(rng.normal(0, 0.2)))
    chance = rng.random()
    if chance < 0.3:
        blurred = cv2.GaussianBlur(values, (5, 5), rng.uniform(0.4, 1.0))
        values = blurred if chance < 0.18 else 1.6 * values - 0.6 * blurred
    if rng.random() < 0.3:
        values += rng.standard_normal((*values.shape[:2], 1), np.float32) * rng.uniform(0, 0.25) * float(values.std())
    return values
