"""Trains hemocytometer-net. models/hemocytometer-net/README.md gives the commands."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from appliance.assays.hemocytometer.net.maps import CELL, DEAD, DEBRIS, LOG_DIAMETER
from models.training.cells.batches import Batches
from models.training.loop import load_average, train
from models.training.network import QuarterUNet


def cell_network() -> nn.Module:
    body = QuarterUNet(4 * 4)
    nn.init.constant_(body.head.bias[: 4 * (DEBRIS + 1)], -4)  # centres are rare
    return nn.Sequential(body, nn.PixelShuffle(2))


def loss_of(maps: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    def weighed(kind: int, errors: Tensor) -> Tensor:
        return (errors * weights[:, kind]).sum() / len(maps)

    def surprise(kind: int) -> Tensor:
        return weighed(
            kind, functional.binary_cross_entropy_with_logits(maps[:, kind], targets[:, kind], reduction="none")
        )

    size = functional.smooth_l1_loss(maps[:, LOG_DIAMETER], targets[:, LOG_DIAMETER], beta=0.05, reduction="none")
    return torch.stack([surprise(CELL), surprise(DEBRIS), 4 * weighed(LOG_DIAMETER, size), 2.5 * surprise(DEAD)]) / 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the hemocytometer-* sets")
    parser.add_argument("run", type=Path, help="where the checkpoint and model.onnx go")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--start-from", type=Path, help="an earlier run")
    parser.add_argument("--hold-back", action="store_true", help="leave out some groups, to choose thresholds on")
    options = parser.parse_args()

    cv2.setNumThreads(1)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    network = cell_network()
    if options.start_from:
        load_average(network, options.start_from)
    batches = Batches(options.data, options.hold_back, np.random.default_rng(options.seed))
    train(network, batches, loss_of, run=options.run, steps=options.steps, rate=options.rate, seed=options.seed)


if __name__ == "__main__":
    main()
