"""Muon (Jordan et al. 2024) for convolutions. PyTorch's own takes only matrices, in a type that CPUs are slow at."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.93
_DECAY = 0.05
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weight in self.param_groups[0]["params"]:
            gradient = weight.grad.flatten(1)
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(gradient))
            direction = _orthogonal(gradient.lerp(velocity.lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM))
            size = 0.2 * max(direction.shape) ** 0.5  # that of an AdamW step, so that one rate serves both
            weight.mul_(1 - rate * _DECAY).sub_(direction.view(weight.shape), alpha=rate * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    first, third, fifth = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
