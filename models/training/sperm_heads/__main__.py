"""Trains sperm-heads on the outlines of the shipped sperm-net, and prints its cross-validated accuracy."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from sklearn.model_selection import StratifiedGroupKFold
from torch import Tensor

from appliance.assays.sperm.shape_class import SHAPES
from appliance.vision.network import MODELS
from models.training.sperm_heads.classifier import HeadClassifier, foreign_regression, shape_regression
from models.training.sperm_heads.describer import Describer
from models.training.sperm_heads.examples import Example, classed_heads, finds_in_fields, phone_crops

_RETAKES = 5
_FOREIGN = "non_sperm"
# One picture in so many.
_SMEARS = {"sperm-parsing": 8, "sperm-scian-seg": 1, "sperm-unlabelled": 1}
_OTHER_SLIDES = {
    "chromatin-liquid-fields": 1,
    "hemocytometer-blood-neubauer": 8,
    "hemocytometer-livedead-tiles": 25,
    "histology-nuinsseg-spleen": 1,
    "testis-mink-epithelium": 4,
}


def described(describer: Describer, examples: list[Example]) -> list[Tensor]:
    """The examples, and then their mirror images."""
    planes = torch.from_numpy(np.array([each.planes for each in examples]))
    batches = torch.cat([planes, planes.flip(-1)]).split(64)
    return [torch.cat(group) for group in zip(*map(describer, batches), strict=True)]


def cross_validate(
    examples: list[Example], groups: list[Tensor], classes: np.ndarray, fit: Callable, repeats: int
) -> None:
    """Whole groups are held out, and scored on the pictures as they are."""
    names = np.array([each.group for each in examples] * 2)
    scored = np.array([each.is_plain for each in examples] + [False] * len(examples))
    truths, answers = [], []
    for seed in range(repeats):
        for kept, held in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(classes, classes, names):
            known, held = [group[kept] for group in groups], held[scored[held]]
            model = fit(known, classes[kept])
            truths += classes[held].tolist()
            answers += model([group[held] for group in groups]).argmax(1).tolist()
    print(
        f"class accuracy {balanced_accuracy_score(truths, answers):.3f}\n{confusion_matrix(truths, answers) / repeats}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.training.sperm_heads", description=__doc__)
    parser.add_argument("data_root", type=Path, help="the folder that holds the image sets")
    parser.add_argument("--repeats", type=int, default=3, help="of the five-fold cross-validation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=MODELS / "sperm-heads" / "model.onnx")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    data, describer = options.data_root, Describer()

    heads = classed_heads(data, _RETAKES, np.random.default_rng(options.seed))
    groups, shapes = described(describer, heads), np.array([SHAPES.index(each.label) for each in heads] * 2)
    shape = shape_regression(groups, shapes)

    finds = heads[::4] + phone_crops(data)
    finds += [each for name, every in _SMEARS.items() for each in finds_in_fields(data / name, every, "sperm")]
    finds += [
        each for name, every in _OTHER_SLIDES.items() for each in finds_in_fields(data / name, every, _FOREIGN, 6)
    ]
    seen, is_foreign = described(describer, finds), np.array([each.label == _FOREIGN for each in finds] * 2, int)
    foreign = foreign_regression(seen, is_foreign)

    options.out.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        HeadClassifier(describer, shape, foreign).eval(),
        (torch.from_numpy(heads[0].planes[None]),),
        options.out,
        input_names=["planes"],
        output_names=["shapes", "foreign"],
        dynamic_axes={name: {0: "heads"} for name in ("planes", "shapes", "foreign")},
        opset_version=17,
        dynamo=False,
    )
    print(f"{options.out}: {len(heads)} classed heads; {len(finds)} finds, {is_foreign.sum() // 2} of them foreign")
    if options.repeats:
        cross_validate(heads, groups, shapes, shape_regression, options.repeats)
        cross_validate(finds, seen, is_foreign, foreign_regression, 1)


if __name__ == "__main__":
    main()
