"""Rounds the weights of a network's first and last convolution with as little harm as can be."""

from typing import NamedTuple

import numpy as np

from appliance.imaging.frame import Array

# For the largest weight. More than 64 levels overflow on processors without VNNI.
_LEVELS_TRIED = np.linspace(40, 64, 2000)


class Rounded(NamedTuple):
    """`weights` are int8, with a step for each output. `bias` is float."""

    weights: Array
    steps: Array
    bias: Array


def rounded(weights: Array, bias: Array) -> Rounded:
    steps = np.array([_best_step(row, np.eye(len(row)) + 1) for row in weights.reshape(len(weights), -1)], np.float32)
    return Rounded((weights / steps[:, None, None, None]).round().astype(np.int8), steps, bias)


def rounded_head(weights: Array, bias: Array, features: Array) -> Rounded:
    """A 1 x 1 convolution. It errs least, and not at all on average, on rows of `features` that it is unsure of."""
    steps, biases = np.empty((2, len(bias)), np.float32)
    for index, row in enumerate(weights[:, :, 0, 0]):
        unsure = np.exp(-np.abs(features @ row + bias[index]).clip(max=20))
        steps[index] = step = _best_step(row, np.cov(features.T, aweights=unsure, ddof=0))
        biases[index] = bias[index] + (row - (row / step).round() * step) @ np.average(features, 0, unsure)
    return Rounded((weights / steps[:, None, None, None]).round().astype(np.int8), steps, biases)


def _best_step(row: Array, covariance: Array) -> float:
    """`covariance` is that of its inputs."""
    steps = max(float(np.abs(row).max()), 1e-4) / _LEVELS_TRIED[:, None]
    errors = (row / steps).round() * steps - row
    return float(steps[(errors @ covariance * errors).sum(axis=1).argmin(), 0])
