"""Trains a net a step at a time: Muon (Jordan et al. 2024) for its inner weights, and Adam for the rest."""

from collections.abc import Sequence

import numpy as np

from appliance.imaging.frame import Array
from appliance.teach.finder.layers import Net

_MOMENTUM, _MEMORY = 0.9, 0.99
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_HEAD_RATE = _BIAS_RATE = 0.3


class Descent:
    """A rate is a share of each layer's own weights, as folding in the batch normalisation left them of any size."""

    def __init__(self, net: Net) -> None:
        self._parameters = [array for each in net.convolutions for array in (each.weights, each.bias)]
        self._sizes = [float(np.sqrt(np.mean(each**2))) for each in self._parameters]
        self._velocities = [np.zeros_like(each) for each in self._parameters]
        self._squares = [np.zeros_like(each) for each in self._parameters]
        self._steps = 0

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self._steps += 1
        head = len(gradients) - 2
        columns = zip(self._parameters, gradients, self._velocities, self._squares, self._sizes, strict=True)
        for place, (parameter, gradient, velocity, square, size) in enumerate(columns):
            velocity += (1 - _MOMENTUM) * (gradient - velocity)
            if parameter.ndim > 1 and place != head:
                ahead = (gradient + _MOMENTUM * (velocity - gradient)).reshape(-1, parameter.shape[-1])
                parameter -= rate * size * max(ahead.shape) ** 0.5 * _orthogonal(ahead).reshape(parameter.shape)
            else:
                square += (1 - _MEMORY) * (gradient**2 - square)
                spread = np.sqrt(square / (1 - _MEMORY**self._steps)) + 1e-12
                parameter -= rate * (_HEAD_RATE if place == head else _BIAS_RATE) * velocity / spread


def _orthogonal(matrix: Array) -> Array:
    """The iteration runs on the small Gram matrix alone."""
    first, third, fifth = _NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    gram = matrix.T @ matrix
    product = identity = np.eye(len(gram), dtype=gram.dtype)
    for _ in range(4):
        factor = first * identity + third * gram + fifth * gram @ gram
        product, gram = product @ factor, factor @ gram @ factor
    orthogonal: Array = matrix @ product
    return orthogonal
