"""The mix of real, pasted and drawn crops."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from models.training.cells.composed import cut_outs, drawn_scene, noise_scene, pasted_scene
from models.training.cells.crops import training_crop
from models.training.cells.real import SETS, real_scenes
from models.training.cells.scene import Scene

BATCH = 24
_REAL_SHARE = 0.66
_POOL, _STEPS_A_NEW_SCENE = 300, 4


class Batches:
    def __init__(self, data: Path, hold_back: bool, rng: Generator) -> None:
        self.real = {name: real_scenes(data, name, hold_back) for name in SETS}
        self.shares = np.array([each.share for each in SETS.values()])
        # Crowded images are drawn more often, but not in proportion.
        self.odds = {name: np.sqrt([len(scene.cells) + 3 for scene in each]) for name, each in self.real.items()}
        self.backgrounds = self.real["blood-neubauer"]
        self.stocks = [_stocks(scenes) for scenes in self.real.values()]
        self.composed = [self._compose(rng) for _ in range(_POOL)]

    def __call__(self, step: int, rng: Generator) -> tuple[torch.Tensor, ...]:
        if step % _STEPS_A_NEW_SCENE == 0:
            self.composed[step // _STEPS_A_NEW_SCENE % _POOL] = self._compose(rng)
        crops = [training_crop(self._scene(rng), rng) for _ in range(BATCH)]
        return tuple(torch.from_numpy(np.stack(part)) for part in zip(*crops, strict=True))

    def _scene(self, rng: Generator) -> Scene:
        if rng.random() > _REAL_SHARE:
            return self.composed[rng.integers(_POOL)]
        name = list(self.real)[rng.choice(len(self.shares), p=self.shares / self.shares.sum())]
        return self.real[name][rng.choice(len(self.odds[name]), p=self.odds[name] / self.odds[name].sum())]

    def _compose(self, rng: Generator) -> Scene:
        chance = rng.random()
        if chance < 0.03:
            return noise_scene(rng)
        if chance < 0.55:
            return drawn_scene(rng, self.backgrounds)
        stocks = self.stocks[rng.choice(len(self.shares), p=self.shares / self.shares.sum())]
        return pasted_scene(rng, self.backgrounds, stocks[rng.integers(len(stocks))])


def _stocks(scenes: list[Scene]) -> list[list]:
    """Cut-outs in lots of one look each: one image's, or those of a run of sparse ones."""
    lots: list[list] = [[]]
    for scene in scenes:
        if len(lots[-1]) >= 20:
            lots.append([])
        lots[-1] += cut_outs(scene)
    return [lot for lot in lots if lot]
