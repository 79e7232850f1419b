"""Özkan's pipeline, from a frame to cells. docs/paper-method.md sets it beside the paper."""

import json
from collections.abc import Sequence

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.assays.hemocytometer.paper.features import Feature
from appliance.assays.hemocytometer.paper.search import Level, search_levels
from appliance.assays.hemocytometer.paper.suppression import suppress
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network

MODEL_NAME = "hemocytometer-paper"


def find_cells(frame: Frame, classifier: Network, typical_diameter_px: float) -> list[FoundObject]:
    """Cells, surest first. A box is the window that found the cell, not a measurement of its size."""
    levels = search_levels(frame, typical_diameter_px)
    scores = [window_scores(level, classifier) for level in levels]
    return surest_windows(levels, scores, float(classifier.metadata["threshold"]))


def window_scores(level: Level, classifier: Network) -> Array:
    """For each window of the level, the probability that it is centred on a cell."""
    feature = Feature(classifier.metadata["feature"], json.loads(classifier.metadata["feature_parameters"]))
    batches = [classifier(rows)[-1][:, -1] for rows in feature.batches(level.image, level.corners)]
    return np.concatenate(batches) if batches else np.zeros(0, np.float32)


def surest_windows(levels: Sequence[Level], level_scores: Sequence[Array], threshold: float) -> list[FoundObject]:
    scores = np.concatenate(level_scores)
    sure = scores >= threshold
    scores = scores[sure]
    centres = np.concatenate([level.centres for level in levels])[sure]
    sides = np.concatenate([np.full(len(level.corners), level.diameter_px) for level in levels])[sure]
    cells = []
    for number, index in enumerate(suppress(centres, sides, scores), start=1):
        side = float(sides[index])
        x, y = (centres[index] - side / 2).tolist()
        cells.append(FoundObject(number, x, y, side, side, "cell", float(scores[index])))
    return cells
