"""Kernel ridge regression on a close-up's description, as a module that can be exported."""

import numpy as np
import torch
from torch import Tensor, nn

from appliance.imaging.frame import Array
from models.training.sperm_heads.describer import Describer

_COMPONENTS = 64
_CENTRES = 900
_NARROWNESS = 1.5  # of the kernel
_RIDGE = 1.0
_SHARPNESS = 6.0  # turns the regression's scores into chances


class Embedding(nn.Module):
    """Weighs the groups of features, so that two examples lie about 1 apart, and keeps their principal components."""

    def __init__(self, groups: list[Tensor], weights: tuple[float, ...]) -> None:
        super().__init__()
        scales = [
            torch.full((group.shape[1],), (weight / sum(weights) / 2 / float(group.var(0).sum())) ** 0.5)
            for group, weight in zip(groups, weights, strict=True)
        ]
        scale, features = torch.cat(scales), torch.cat(groups, 1)
        self.register_buffer("mean", features.mean(0))
        axes = torch.svd_lowrank((features - self.mean) * scale, _COMPONENTS + 20, niter=3)[2][:, :_COMPONENTS]
        self.register_buffer("axes", scale[:, None] * axes)

    def forward(self, groups: list[Tensor]) -> Tensor:
        return (torch.cat(groups, 1) - self.mean) @ self.axes


def kernel(points: Tensor, centres: Tensor) -> Tensor:
    squared = points.square().sum(1, keepdim=True) + centres.square().sum(1) - 2 * points @ centres.T
    return torch.exp(-_NARROWNESS * squared)


class Regression(nn.Module):
    """Scores each class. Far from every example, the scores are those of `unfamiliar`."""

    def __init__(
        self, embedding: Embedding, groups: list[Tensor], classes: Array, unfamiliar: tuple[float, ...]
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.register_buffer("unfamiliar", torch.tensor(unfamiliar))
        points = embedding(groups).double()
        centres = points[torch.randperm(len(points))[:_CENTRES]]
        answers = torch.eye(classes.max() + 1, dtype=torch.float64)[classes]
        balance = torch.from_numpy((np.bincount(classes).mean() / np.bincount(classes))[classes])[:, None]
        seen = kernel(points, centres)
        normal = seen.T @ (balance * seen) + _RIDGE * kernel(centres, centres) + 1e-5 * torch.eye(len(centres))
        weights = torch.linalg.solve(normal, seen.T @ (balance * (answers - self.unfamiliar)))
        self.register_buffer("centres", centres.float())
        self.register_buffer("weights", weights.float())

    def forward(self, groups: list[Tensor]) -> Tensor:
        scores = kernel(self.embedding(groups), self.centres) @ self.weights + self.unfamiliar
        return torch.softmax(_SHARPNESS * scores, 1)


def shape_regression(groups: list[Tensor], shapes: Array) -> Regression:
    """The class is the head's alone, not its surroundings'. A head unlike all that were seen is amorphous."""
    return Regression(Embedding(groups, (3, 1, 0)), groups, shapes, (0.05, 0.05, 0.05, 0.85))


def foreign_regression(groups: list[Tensor], is_foreign: Array) -> Regression:
    return Regression(Embedding(groups, (3, 0.5, 1)), groups, is_foreign, (0.45, 0.55))


class HeadClassifier(nn.Module):
    """Close-ups to the chance of each shape, and the chance of being no sperm head."""

    def __init__(self, describer: Describer, shape: Regression, foreign: Regression) -> None:
        super().__init__()
        self.describer, self.shape, self.foreign = describer, shape, foreign

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        groups = list(self.describer(planes))
        return self.shape(groups), self.foreign(groups)[:, 1]
