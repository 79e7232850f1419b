"""Trains hep2-texture: `python -m models.training.hep2_patterns.texture DATA`."""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from appliance.assays.hep2.close_ups import close_up, turned
from appliance.assays.hep2.labels import TEXTURES
from appliance.assays.hep2.texture import texture_of
from appliance.imaging.frame import Array
from appliance.vision.network import MODELS
from models.training.hep2_patterns.drawn import CANVAS, DIAMETER, drawn_cell
from models.training.hep2_patterns.looks import degraded, seen, through_optics
from models.training.hep2_patterns.real import Cell, cut_out_cells, masked_cells, outlined_cells

_CELLS_A_FIELD, _DRAWN_A_PATTERN, _FOLDS = 25, 60, 6
_FIELD_WEIGHT, _DRAWN_WEIGHT = 0.7, 0.3  # against a cut-out cell


@dataclass(frozen=True)
class Examples:
    textures: Array
    classes: Array
    groups: Array
    is_cut_out: Array
    is_unaltered: Array


def _texture(cell: Cell, rng: Generator, *, altered: bool) -> Array:
    picture = degraded(cell.picture, cell.diameter, rng).astype(np.float32) if altered else cell.picture
    centre = cell.centre + rng.normal(0, 0.02 * cell.diameter, 2)
    return texture_of(close_up(picture, centre, cell.diameter * rng.lognormal(0, 0.06), turned(rng.uniform(0, 7))))


def examples_in(data: Path) -> Examples:
    rng, rows, fields = np.random.default_rng(0), [], defaultdict(list)
    for cell in cut_out_cells(data):
        rows += [(_texture(cell, rng, altered=n == 2), cell.label, cell.group, True, n < 2) for n in range(3)]
    for cell in (*masked_cells(data), *outlined_cells(data)):
        if cell.label in TEXTURES:
            fields[cell.group].append(cell)
    for cells in fields.values():
        for n, index in enumerate(rng.permutation(len(cells))[:_CELLS_A_FIELD]):
            cell = cells[index]
            rows.append((_texture(cell, rng, altered=n % 3 == 0), cell.label, cell.group, False, n % 3 > 0))
    for label in TEXTURES * _DRAWN_A_PATTERN:
        view = seen(through_optics(drawn_cell(label, rng), rng), (CANVAS / 2,) * 2, DIAMETER, rng, may_cut=True)
        rows.append((texture_of(view), label, "", False, False))
    textures, labels, *rest = zip(*rows, strict=True)
    return Examples(np.array(textures), np.array([TEXTURES.index(each) for each in labels]), *map(np.array, rest))


def fitted(examples: Examples, used: Array) -> Pipeline:
    classes = examples.classes[used]
    weights = np.select([examples.is_cut_out, examples.groups == ""], [1, _DRAWN_WEIGHT], _FIELD_WEIGHT)[used]
    weights /= np.bincount(classes, weights)[classes]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.03, max_iter=300, tol=1e-3))
    return model.fit(examples.textures[used], classes, logisticregression__sample_weight=weights / weights.mean())


def cross_validate(examples: Examples) -> None:
    groups = [each for each in dict.fromkeys(examples.groups) if each]
    guesses = np.zeros_like(examples.classes)
    for fold in range(_FOLDS):
        held = np.isin(examples.groups, groups[fold::_FOLDS])
        guesses[held] = fitted(examples, ~held).predict(examples.textures[held])
    for name, part in (("cut-out cells", examples.is_cut_out), ("cells of fields", ~examples.is_cut_out)):
        truth, guess = (each[part & examples.is_unaltered] for each in (examples.classes, guesses))
        recalls = recall_score(truth, guess, labels=np.unique(truth), average=None)
        print(f"{name}: class accuracy {recalls.mean():.3f}", recalls.round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the hep2-* sets")
    parser.add_argument("--out", type=Path, default=MODELS / "hep2-texture" / "model.onnx")
    parser.add_argument("--cross-validate", action="store_true", help="also print scores on groups left out")
    options = parser.parse_args()

    cv2.setNumThreads(1)
    examples = examples_in(options.data)
    if options.cross_validate:
        cross_validate(examples)
    model = fitted(examples, np.ones(len(examples.classes), bool))
    graph = to_onnx(model, examples.textures[:1], options={"zipmap": False}, target_opset=17)
    options.out.parent.mkdir(exist_ok=True)
    options.out.write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    main()
