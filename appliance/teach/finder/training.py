"""A net in training on scenes. The result follows from the seed alone, on any number of cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np
import onnx

from appliance.assays.trunk import Trunk
from appliance.imaging.frame import Array
from appliance.teach.finder.crops import Cropper
from appliance.teach.finder.descent import Descent
from appliance.teach.finder.graph import as_int8
from appliance.teach.finder.layers import Net, Pass
from appliance.teach.finder.scenes import Scene
from appliance.teach.finder.targets import OutlineTargets, centre_targets
from appliance.teach.finder.trial import Trial, trial_of
from appliance.vision.maps import SIZE
from appliance.vision.network import Network

SHARDS = 2  # of a batch, each for a thread
SEED = 0
_PIXELS_A_SHARD = 8 * 64**2
_WARM_UP = 8  # steps
_CALIBRATION = 32  # crops
_MISTAKEN_FROM = 0.4  # a score


class Training:
    """With `outlines` the net gives the common maps of vision/maps.py, and else those of marks.py."""

    def __init__(self, net: Net, scenes: Sequence[Scene], trunk: Trunk[Any], pool: Executor, *, outlines: bool) -> None:
        self._net, self._working, self._pool, self._outlines = net, trunk.working_diameter, pool, outlines
        self._scenes = scenes
        targets = OutlineTargets(scenes) if outlines else centre_targets
        self._cropper = Cropper(scenes, targets, trunk, pastes=not outlines)
        self._descent = Descent(net)
        self.steps_done = 0

    def use(self, numbers: Sequence[int], trials: Sequence[Trial] = ()) -> None:
        """From now on it learns from these scenes, and most from where it erred in `trials`, which are of all."""
        places = [(n, x, y) for n in numbers if trials for x, y in trials[n].mistakes(_MISTAKEN_FROM).tolist()]
        self._cropper.use(numbers, places)

    def run(self, steps: int, first_rate: float, last_rate: float, after_step: Callable[[], None]) -> None:
        for step, rate in enumerate(np.linspace(first_rate, last_rate, steps, endpoint=False).tolist(), start=1):
            shards = self._pool.map(self._gradients, range(SHARDS))
            self._descent.step(
                [np.sum(each, axis=0) for each in zip(*shards, strict=True)], rate * min(step / _WARM_UP, 1)
            )
            self.steps_done += 1
            after_step()

    def tried(self) -> tuple[onnx.ModelProto, list[Trial]]:
        """The net as it would ship, and that file's trial on each scene."""
        inputs = self._cropper.batch(_CALIBRATION, np.random.default_rng(SEED)).inputs.transpose(0, 3, 1, 2)
        model = as_int8(self._net, (np.ascontiguousarray(each[None]) for each in inputs))
        network = Network(model.SerializeToString(), threads=1)
        trials = self._pool.map(
            lambda each: trial_of(network, each, self._working, outlines=self._outlines), self._scenes
        )
        return model, list(trials)

    def _gradients(self, shard: int) -> list[Array]:
        """Of the cross-entropy for chances, and of a smoothed absolute error for logarithms."""
        crops = max(2, round(_PIXELS_A_SHARD / self._cropper.side**2))
        batch = self._cropper.batch(crops, np.random.default_rng((SEED, self.steps_done, shard)))
        run = Pass(self._net, batch.inputs)
        slope = 0.5 + 0.5 * np.tanh(run.maps / 2) - batch.targets
        slope[:, SIZE:] = np.clip(1.5 * (run.maps[:, SIZE:] - batch.targets[:, SIZE:]), -0.3, 0.3)
        return run.gradients(slope * batch.weights)
