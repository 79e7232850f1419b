"""Tuning by grouped k-fold cross-validation, and mining the windows that a classifier gets wrong."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from appliance.assays.findings import FoundObject
from appliance.assays.hemocytometer.paper.detector import surest_windows, window_scores
from appliance.assays.hemocytometer.paper.features import Feature
from appliance.assays.hemocytometer.paper.search import Level, search_levels
from appliance.assays.hemocytometer.paper.suppression import suppress
from appliance.evaluation.detection import Tally, detection_scores, tally
from appliance.imaging.frame import Array
from appliance.vision.network import Network
from models.training.paper.classifiers import GRIDS, Classifier
from models.training.paper.fields import NOISE, Field, random_view
from models.training.paper.windows import Windows, describe, joined, label_windows

logger = logging.getLogger(__name__)

FEATURE_GRIDS: dict[str, list[dict[str, int]]] = {
    "hog": [{"cell_px": side} for side in (6, 9, 12)],
    "lbp": [{"neighbours": 8, "radius_px": radius} for radius in (1, 2, 4)],
    "lpq": [{"window_px": side} for side in (3, 5, 9)],
}
_F1_TIE = 0.01  # closer scores differ by chance
_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)

# What one level of one field adds to the training set, at most.
_FIRST_CELLS = 30
_FIRST_BACKGROUND = 8
_HARD_CELLS = 15
_HARD_BACKGROUND = 8
# A window is hard when it gets less than this probability of being what it is.
_HARD_BELOW = 0.9


@dataclass(frozen=True)
class Plan:
    feature: str
    classifier: str
    folds: int
    mining_rounds: int
    seed: int


@dataclass(frozen=True)
class Trained:
    """`f1` is the detection F1 of each source's fields, each field scanned by a model that never learnt its group."""

    model: onnx.ModelProto
    feature: Feature
    classifier: Classifier
    threshold: float
    f1: dict[str, float]
    windows: int


def train(fields: Sequence[Field], plan: Plan) -> Trained:
    rng = np.random.default_rng(plan.seed)
    folds = grouped_folds(fields, plan.folds)
    feature, windows = _tune_feature(fields, folds, plan)
    classifier = _tune_classifier(windows, plan)
    hard: list[Windows] = []
    # The last scan's hard windows are not learnt, so the threshold is chosen for the windows that ship.
    for mined in range(plan.mining_rounds + 1):
        windows = joined([windows, *hard])
        hard, finds = [], []
        for fold in range(plan.folds):
            network = load(classifier.to_model(windows[windows.folds != fold], plan.seed, feature, min(_THRESHOLDS)))
            for index in np.flatnonzero(folds == fold).tolist():
                view = random_view(fields[index], rng)
                levels = search_levels(view.frame, view.typical_diameter_px)
                scores = [window_scores(level, network) for level in levels]
                finds.append((view, surest_windows(levels, scores, min(_THRESHOLDS))))
                for level, level_scores in zip(levels, scores, strict=True):
                    hard += describe(feature, level, *_hard_windows(view, level, level_scores, rng), fold)
        threshold, f1 = _tune_threshold(finds)
        scored = ", ".join(f"{source} {score:.3f}" for source, score in f1.items())
        logger.info("mined %d times: %d windows, threshold %s, F1 %s", mined, len(windows.rows), threshold, scored)
    model = classifier.to_model(windows, plan.seed, feature, threshold)
    return Trained(model, feature, classifier, threshold, f1, len(windows.rows))


def load(model: onnx.ModelProto) -> Network:
    """Through a file, so that what is scored is what would ship."""
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "model.onnx"))
        return Network(Path(folder, "model.onnx"), threads=1)


def tally_field(field: Field, cells: Sequence[FoundObject]) -> Tally:
    return tally(cells, field.boxes, ["cell"] * len(field.boxes))


def grouped_folds(fields: Sequence[Field], count: int) -> Array:
    """Each field's fold. Every source is spread over all folds, and no group is split."""
    folds = np.zeros(len(fields), int)
    for source in {field.source for field in fields}:
        members = np.flatnonzero([field.source == source for field in fields])
        splits = GroupKFold(count).split(members, groups=[fields[index].group for index in members.tolist()])
        for fold, (_, held_out) in enumerate(splits):
            folds[members[held_out]] = fold
    return folds


def _tune_feature(fields: Sequence[Field], folds: Array, plan: Plan) -> tuple[Feature, Windows]:
    features = [Feature(plan.feature, parameters) for parameters in FEATURE_GRIDS[plan.feature]]
    parts: list[list[Windows]] = [[] for _ in features]
    for level, cells, background, fold in _first_windows(fields, folds, np.random.default_rng([plan.seed, 1])):
        for feature, part in zip(features, parts, strict=True):
            part += describe(feature, level, cells, background, fold)
    grid = GRIDS[plan.classifier]
    classifier = Classifier(plan.classifier, grid[len(grid) // 2])
    candidates = [(feature, joined(part)) for feature, part in zip(features, parts, strict=True)]
    return candidates[_first_near_best([_window_f1(classifier, windows, plan.seed) for _, windows in candidates])]


def _tune_classifier(windows: Windows, plan: Plan) -> Classifier:
    candidates = [Classifier(plan.classifier, parameters) for parameters in GRIDS[plan.classifier]]
    if len(candidates) == 1:
        return candidates[0]
    return candidates[_first_near_best([_window_f1(each, windows, plan.seed) for each in candidates])]


def _first_near_best(scores: Sequence[float]) -> int:
    """Grids start with the finest descriptor and the softest margin, which bear the mined windows best."""
    return next(index for index, score in enumerate(scores) if score >= max(scores) - _F1_TIE)


def _window_f1(classifier: Classifier, windows: Windows, seed: int) -> float:
    predicted = np.zeros(len(windows.rows), bool)
    for fold in np.unique(windows.folds):
        held_out = windows.folds == fold
        predicted[held_out] = classifier.fit(windows[~held_out], seed, probabilities=False).predict(
            windows.rows[held_out]
        )
    f1 = float(f1_score(windows.is_cell, predicted))
    logger.info(
        "%s %s on %d features: F1 %.3f of windows", classifier.name, classifier.parameters, windows.rows.shape[1], f1
    )
    return f1


def _tune_threshold(finds: Sequence[tuple[Field, list[FoundObject]]]) -> tuple[float, dict[str, float]]:
    def f1(source: str, threshold: float) -> float:
        tallies = [
            tally_field(field, [cell for cell in cells if cell.score >= threshold])
            for field, cells in finds
            if field.source == source
        ]
        return detection_scores(tallies)["f1"] or 0.0

    sources = sorted({field.source for field, _ in finds} - {NOISE})
    tried = [(threshold, {source: f1(source, threshold) for source in sources}) for threshold in _THRESHOLDS]
    return max(tried, key=lambda each: sum(each[1].values()))


def _first_windows(
    fields: Sequence[Field], folds: Array, rng: np.random.Generator
) -> Iterator[tuple[Level, Array, Array, int]]:
    for field, fold in zip(fields, folds, strict=True):
        view = random_view(field, rng)
        for level in search_levels(view.frame, view.typical_diameter_px):
            cells, background = label_windows(view, level)
            yield level, rng.permutation(cells)[:_FIRST_CELLS], rng.permutation(background)[:_FIRST_BACKGROUND], fold


def _hard_windows(field: Field, level: Level, scores: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    cells, background = label_windows(field, level)
    cells = cells[scores[cells] < _HARD_BELOW]
    background = background[1 - scores[background] < _HARD_BELOW]
    # One window for each mistake: its neighbours would teach nothing more.
    apart = suppress(level.centres[background], np.full(len(background), level.diameter_px), scores[background])
    # The worst mistakes are much alike, so half of those taken are drawn from the rest.
    half = _HARD_BACKGROUND // 2
    taken = [*apart[:half], *rng.permutation(apart[half:])[:half]]
    return rng.permutation(cells)[:_HARD_CELLS], background[np.array(taken, int)]
