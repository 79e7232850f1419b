"""Kernel ridge regression on a close-up's description, as a module that can be exported."""

import numpy as np
import torch
from torch import Tensor, nn

from appliance.imaging.frame import Array
from models.training.sperm_heads.describer import Describer

_COMPONENTS = 96
_RIDGE = 1.0
_SHARPNESS = 6.0  # turns the regression's scores into chances


class Embedding(nn.Module):
    """Weighs the groups of features, so that two examples lie about 1 apart, and keeps their principal components."""

    def __init__(self, groups: list[Tensor], weights: tuple[float, ...], components: int = _COMPONENTS) -> None:
        super().__init__()
        scales = [
            torch.full((group.shape[1],), (weight / sum(weights) / 2 / float(group.var(0).sum())) ** 0.5)
            for group, weight in zip(groups, weights, strict=True)
        ]
        scale, features = torch.cat(scales), torch.cat(groups, 1)
        self.register_buffer("mean", features.mean(0))
        axes = torch.svd_lowrank((features - self.mean) * scale, components + 20, niter=3)[2][:, :components]
        self.register_buffer("axes", scale[:, None] * axes)

    def forward(self, groups: list[Tensor]) -> Tensor:
        return (torch.cat(groups, 1) - self.mean) @ self.axes


def kernel(points: Tensor, centres: Tensor) -> Tensor:
    squared = points.square().sum(1, keepdim=True) + centres.square().sum(1) - 2 * points @ centres.T
    return torch.exp(-squared)


class Regression(nn.Module):
    """Scores each class. Far from every example, all scores are 0."""

    def __init__(self, embedding: Embedding, groups: list[Tensor], classes: Array, most_centres: int = 600) -> None:
        super().__init__()
        self.embedding = embedding
        points = embedding(groups).double()
        centres = points[torch.randperm(len(points))[:most_centres]]
        answers = torch.eye(classes.max() + 1, dtype=torch.float64)[classes]
        balance = torch.from_numpy((np.bincount(classes).mean() / np.bincount(classes))[classes])[:, None]
        seen = kernel(points, centres)
        normal = seen.T @ (balance * seen) + _RIDGE * kernel(centres, centres) + 1e-5 * torch.eye(len(centres))
        weights = torch.linalg.solve(normal, seen.T @ (balance * (answers - 1 / answers.shape[1])))
        self.register_buffer("centres", centres.float())
        self.register_buffer("weights", weights.float())

    def forward(self, groups: list[Tensor]) -> Tensor:
        return torch.softmax(_SHARPNESS * kernel(self.embedding(groups), self.centres) @ self.weights, 1)


class HeadClassifier(nn.Module):
    """Close-ups to the chance of each shape, and the chance of being no sperm head."""

    def __init__(self, describer: Describer, shape: Regression, foreign: Regression) -> None:
        super().__init__()
        self.describer, self.shape, self.foreign = describer, shape, foreign

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        groups = list(self.describer(planes))
        return self.shape(groups), self.foreign(groups)[:, 1]
