"""Batches in which classes and specimens weigh about alike, however many cells they have."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from appliance.assays.hep2.close_ups import network_input
from appliance.assays.hep2.labels import CLASSES
from appliance.imaging.frame import Array
from models.training.hep2_patterns.drawn import CANVAS, DIAMETER, drawn_cell
from models.training.hep2_patterns.looks import degraded, seen, through_optics
from models.training.hep2_patterns.real import Cell

SIZE = 32
# Each class's weight in a batch, and the share of it that is drawn. Fine textures need the most examples.
_MIX = {
    "homogeneous": (4, 0.12),
    "speckled": (4.4, 0.2),
    "nucleolar": (3, 0.3),
    "centromere": (2.6, 0.3),
    "nuclear-membrane": (3, 0.3),
    "nuclear-dots": (1.2, 0.5),
    "golgi": (1.8, 0.45),
    "fibrillar": (1.2, 0.4),
    "mitochondrial": (1.1, 0.5),
    "mitotic": (1.5, 0.4),
    "debris": (0.4, 1),
}
_FIELD_WEIGHT = 0.5  # of a field against a run of cut-out cells, which holds several specimens and has surer labels


class Batches:
    def __init__(self, cells: Iterable[Cell]) -> None:
        groups: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for cell in cells:
            groups[cell.label][cell.group].append(cell)
        self._groups = {label: list(each.values()) for label, each in groups.items()}
        self._chances = {
            label: _chances([len(group) ** 0.6 / 8 if group[0].is_cut_out else _FIELD_WEIGHT for group in each])
            for label, each in self._groups.items()
        }

    def __call__(self, step: int, rng: Generator) -> tuple[Tensor, Tensor]:
        classes = rng.choice(len(CLASSES), SIZE, p=_chances([_MIX[label][0] for label in CLASSES]))
        close_ups = [self._close_up(CLASSES[each], rng) for each in classes]
        return torch.from_numpy(network_input(close_ups)), torch.from_numpy(classes)

    def _close_up(self, label: str, rng: Generator) -> Array:
        if label not in self._groups or rng.random() < _MIX[label][1]:
            picture = through_optics(drawn_cell(label, rng), rng)
            return seen(picture, (CANVAS / 2, CANVAS / 2), DIAMETER, rng, may_cut=True)
        group = self._groups[label][rng.choice(len(self._groups[label]), p=self._chances[label])]
        cell = group[rng.integers(len(group))]
        picture = degraded(cell.picture, cell.diameter, rng)
        return seen(picture, cell.centre, cell.diameter, rng, may_cut=not cell.is_cut_out)


def _chances(weights: list[float]) -> Array:
    return np.array(weights) / sum(weights)
