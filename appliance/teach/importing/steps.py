"""A tensor's axes, and the steps before and after a network. Planes are (channel, y, x)."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, softmax

from appliance.imaging.frame import Array
from appliance.teach.importing.description import MisfitError, Step, shape_in_words

_NAMES = {"1": "1", "c": "channels", "y": "height", "x": "width"}


def as_planes(tensor: Array, axes: str) -> Array:
    """A tensor may leave out an axis of one channel."""
    held = axes.replace("c", "") if tensor.ndim == len(axes) - 1 else axes
    if tensor.ndim != len(held) or any(
        length != 1 for length, axis in zip(tensor.shape, held, strict=True) if axis == "1"
    ):
        expected = shape_in_words(tuple(_NAMES[each] for each in axes))
        raise MisfitError("output", f"expected a map of {expected}, found {shape_in_words(tensor.shape)}")
    kept = held.replace("1", "")
    planes = tensor.squeeze(tuple(place for place, axis in enumerate(held) if axis == "1"))
    planes = planes.transpose([kept.index(axis) for axis in "cyx" if axis in kept])
    return planes if "c" in kept else planes[None]


def as_tensor(planes: Array, axes: str, dtype: str) -> Array:
    kept = axes.replace("1", "")
    tensor = planes.transpose(["cyx".index(axis) for axis in kept]) if "c" in kept else as_planes(planes, f"1{kept}")[0]
    tensor = np.expand_dims(tensor, tuple(place for place, axis in enumerate(axes) if axis == "1"))
    if np.dtype(dtype).kind == "u":
        tensor = np.clip(np.rint(tensor), 0, np.iinfo(dtype).max)
    return np.ascontiguousarray(tensor, dtype)


def processed(planes: Array, steps: Iterable[Step]) -> Array:
    for step in steps:
        planes = _taken(planes.astype(np.float32, copy=False), step)
    return planes


def _taken(planes: Array, step: Step) -> Array:
    over = (0, 1, 2) if step.jointly else (1, 2)

    def each(key: str, values: tuple[float, ...]) -> Array:
        if len(values) not in (1, len(planes)):
            raise MisfitError(key, f"expected one {key} or one for each of {len(planes)} channels, found {len(values)}")
        return np.array(values, np.float32)[:, None, None]

    def percentile(at: float | None, otherwise: float) -> Array | float:
        if at is None:
            return otherwise
        return np.percentile(planes, at, over, keepdims=True, method="inverted_cdf").astype(np.float32)

    done: Array
    match step.id:
        case "scale_linear":
            done = planes * each("gain", step.gain) + each("offset", step.offset)
        case "scale_range":
            ends = [step.min_percentile or 0, step.max_percentile or 100]
            low, high = np.percentile(planes, ends, over, keepdims=True).astype(np.float32)
            done = (planes - low) / (high - low + step.eps)
        case "zero_mean_unit_variance":
            mean = each("mean", step.mean) if step.mean else planes.mean(over, np.float64, keepdims=True)
            std = each("std", step.std) if step.std else planes.std(over, np.float64, keepdims=True)
            done = (planes - mean.astype(np.float32)) / (std + step.eps).astype(np.float32)
        case "clip":
            lowest = percentile(step.min_percentile, -np.inf if step.min is None else step.min)
            done = np.clip(planes, lowest, percentile(step.max_percentile, np.inf if step.max is None else step.max))
        case "binarize":
            done = planes > each("threshold", step.threshold)
        case "ensure_dtype":
            done = planes.astype(step.dtype)
        case "sigmoid":
            done = expit(planes)
        case "softmax":
            done = softmax(planes, axis=0)
    return done
