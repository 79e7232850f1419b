"""Trains the `paper` method's classifier, or compares the paper's descriptors and classifiers."""

import argparse
import logging
from pathlib import Path

import numpy as np
import onnx

from appliance.assays.hemocytometer.paper.detector import MODEL_NAME
from appliance.vision.network import MODELS
from models.training.paper.classifiers import GRIDS
from models.training.paper.comparison import comparison_table
from models.training.paper.fields import noise_fields, read_fields
from models.training.paper.training import FEATURE_GRIDS, Plan, train

# One frame in so many: the SVM's size and time grow with its training set.
_EVERY = {"blood-neubauer": 1, "trypan-insect": 3, "livedead-tiles": 14}
_NOISE_FIELDS = 12


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.training.paper", description=__doc__)
    parser.add_argument("data_root", type=Path, help="the folder that holds the hemocytometer-* sets")
    parser.add_argument("--feature", choices=FEATURE_GRIDS, default="hog")
    parser.add_argument("--classifier", choices=GRIDS, default="rbf-svm")
    parser.add_argument("--folds", type=int, choices=(3, 4, 5), default=3, help="blood-neubauer has five groups")
    parser.add_argument("--mining-rounds", type=int, choices=range(10), default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=MODELS / MODEL_NAME / "model.onnx")
    parser.add_argument("--compare", action="store_true", help="print the table of all twelve pairs; write nothing")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("models").setLevel(logging.INFO)

    plan = Plan(options.feature, options.classifier, options.folds, options.mining_rounds, options.seed)
    if options.compare:
        for line in comparison_table(options.data_root, plan):
            print(line, flush=True)
        return
    fields = noise_fields(_NOISE_FIELDS, np.random.default_rng(options.seed))
    for source, every in _EVERY.items():
        fields += read_fields(options.data_root, source, "train", every)
    trained = train(fields, plan)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(trained.model, options.out)
    print(f"{options.out}: {trained.feature}, {trained.classifier}, {trained.model.ByteSize() / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
