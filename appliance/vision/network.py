"""ONNX networks, loaded once and set up for a long-lived process."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from appliance.config.compute import Compute
from appliance.errors import ScopesideError, UsageError
from appliance.imaging.frame import Array
from appliance.vision.levels import STEP, as_levels

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the models inside the package; a checkout keeps them beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_compute = Compute()


def run_networks_on(compute: Compute) -> None:
    """For the whole process. It holds for the networks that are loaded from now on."""
    global _compute
    if compute.provider not in (providers := onnxruntime.get_available_providers()):
        raise UsageError(f"this onnxruntime has no provider {compute.provider}; it has {', '.join(providers)}")
    _compute = compute
    shipped_network.cache_clear()


def compute_in_use() -> Compute:
    """For a child process, which starts with the defaults."""
    return _compute


def network_threads() -> int:
    return _compute.threads or min(usable_cores(), 4)


class Network:
    """A model with one input. Safe to call from several threads.

    One with an `input_step` takes a batch of one picture, as floats or as levels that are so far apart.
    """

    def __init__(self, model: Path | bytes, threads: int | None = None) -> None:
        content = model.read_bytes() if isinstance(model, Path) else model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or network_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # else it idles hot between runs
        # The arena stays on: tiling bounds it, and without it pictures of many sizes fragment the heap.
        options.enable_mem_pattern = False  # else a plan is kept for every size of picture
        self._session = onnxruntime.InferenceSession(content, options, providers=[_compute.provider])
        self._input_name = self._session.get_inputs()[0].name
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.input_step = float(self.metadata[STEP]) if STEP in self.metadata else None

    def __call__(self, batch: Array) -> list[Array]:
        if self.input_step:
            (planes,) = batch
            levels = planes.transpose(1, 2, 0) if planes.dtype == np.uint8 else as_levels(planes, self.input_step)
            batch = levels[None]
        outputs: list[Array] = self._session.run(None, {self._input_name: batch})
        return outputs


@cache
def shipped_network(name: str) -> Network:
    path = MODELS / name / "model.onnx"
    if not path.is_file():
        raise ScopesideError(f"the model {name} is missing from {MODELS}; install Scopeside again")
    return Network(path)
