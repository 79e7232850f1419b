"""The mix of real, pasted and drawn crops."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import expit

from appliance.imaging.frame import Array
from appliance.vision.network import Network
from models.training.cells.composed import CutOut, cut_outs, drawn_scene, empty_ruling_scene, noise_scene, pasted_scene
from models.training.cells.crops import training_crop
from models.training.cells.mining import label_clumps, mistakes, model_labelled_scenes
from models.training.cells.real import SETS, real_scenes
from models.training.cells.scene import Scene

BATCH = 24
_COMPOSED_SHARE, _MODEL_LABELLED_SHARE = 0.32, 0.05
_MISTAKE_SHARE = 0.4  # of the real crops
_POOL, _STEPS_A_NEW_SCENE = 300, 4
_STEPS_A_SEARCH = 1000


class _Unshipped(Network):
    """A run's own file, which gives logits, with the answers of one that ships."""

    def __call__(self, batch: Array) -> list[Array]:
        return [np.round(255 * expit(super().__call__(batch)[0])).astype(np.uint8)]


class Batches:
    """`teacher` labels the unlabelled photos. `pupil` is where the run keeps its own latest model.

    `lab` are a lab's own scenes, and `lab_share` their share of the crops.
    """

    def __init__(
        self,
        data: Path,
        hold_back: bool,
        teacher: Path | None,
        pupil: Path,
        rng: Generator,
        lab: list[Scene],
        lab_share: float,
    ) -> None:
        self._lab, self._lab_share = lab, lab_share
        self._real = [real_scenes(data, name, hold_back) for name in SETS]
        self._shares = _odds([each.share for each in SETS.values()])
        # Crowded images are drawn more often, but not in proportion.
        self._scene_odds = [_odds([(len(scene.cells) + 3) ** 0.5 for scene in scenes]) for scenes in self._real]
        self._backgrounds = self._real[list(SETS).index("blood-neubauer")]
        self._lots = [_lots(scenes) for scenes in self._real]
        self._composed = [self._compose(rng) for _ in range(_POOL)]
        self._model_labelled: list[Scene] = []
        if teacher:
            network = _Unshipped(teacher, threads=1)
            self._model_labelled = model_labelled_scenes(data, network)
            for scene in self._real[list(SETS).index("trypan-insect")]:
                label_clumps(scene, network)
        self._models = [pupil, teacher]
        self._search_for_mistakes()

    def __call__(self, step: int, rng: Generator) -> tuple[torch.Tensor, ...]:
        if step % _STEPS_A_NEW_SCENE == 0:
            self._composed[step // _STEPS_A_NEW_SCENE % _POOL] = self._compose(rng)
        if step % _STEPS_A_SEARCH == 1 and step > 1:
            self._search_for_mistakes()
        crops = [training_crop(*self._choose(rng), rng) for _ in range(BATCH)]
        return tuple(torch.from_numpy(np.stack(part)) for part in zip(*crops, strict=True))

    def _choose(self, rng: Generator) -> tuple[Scene, Array | None]:
        """A scene, and the place in it that the crop must show, if any."""
        if self._lab and rng.random() < self._lab_share:
            return self._lab[rng.integers(len(self._lab))], None
        chance = rng.random()
        if chance < _COMPOSED_SHARE:
            return self._composed[rng.integers(_POOL)], None
        if chance < _COMPOSED_SHARE + _MODEL_LABELLED_SHARE and self._model_labelled:
            return self._model_labelled[rng.integers(len(self._model_labelled))], None
        which = rng.choice(len(SETS), p=self._shares)
        if rng.random() < _MISTAKE_SHARE and (places := self._mistakes[which]):
            return places[rng.integers(len(places))]
        return self._real[which][rng.choice(len(self._real[which]), p=self._scene_odds[which])], None

    def _search_for_mistakes(self) -> None:
        self._mistakes: list[list[tuple[Scene, Array]]] = [[] for _ in SETS]
        if model := next((path for path in self._models if path and path.exists()), None):
            network = _Unshipped(model, threads=1)
            for found, scenes in zip(self._mistakes, self._real, strict=True):
                found += [(scene, place) for scene in scenes for place in mistakes(scene, network)]
            print("mistakes", dict(zip(SETS, map(len, self._mistakes), strict=True)), flush=True)

    def _compose(self, rng: Generator) -> Scene:
        chance = rng.random()
        if chance < 0.03:
            return noise_scene(rng)
        if chance < 0.19:
            return empty_ruling_scene(rng)
        if chance < 0.6:
            return drawn_scene(rng, self._backgrounds)
        lots = self._lots[rng.choice(len(SETS), p=self._shares)]
        return pasted_scene(rng, self._backgrounds, lots[rng.integers(len(lots))])


def _odds(weights: list[float]) -> Array:
    return np.array(weights) / sum(weights)


def _lots(scenes: list[Scene]) -> list[list[CutOut]]:
    """Cut-outs in lots of one look each: one image's, or those of a run of sparse ones."""
    lots: list[list[CutOut]] = [[]]
    for scene in scenes:
        if len(lots[-1]) >= 20:
            lots.append([])
        lots[-1] += cut_outs(scene)
    return [lot for lot in lots if lot]
