"""Trains hemocytometer-net. models/hemocytometer-net/README.md gives the commands."""

import argparse

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from appliance.assays.hemocytometer.net.maps import ANY_CELL, DEAD, LOG_DIAMETER, MAPS
from models.training.cells.batches import Batches
from models.training.cells.lab import lab_scenes
from models.training.command import start_recipe
from models.training.lab_folders import add_lab_options
from models.training.loop import load_average, train
from models.training.network import QuarterUNet

_TERM_WEIGHTS = torch.tensor([{LOG_DIAMETER: 6.0, DEAD: 4.0}.get(kind, 1.0) for kind in range(MAPS)])
_FOCUS = torch.tensor([float(kind != LOG_DIAMETER) for kind in range(MAPS)])


def cell_network() -> nn.Module:
    body = QuarterUNet(4 * MAPS)
    nn.init.constant_(body.head.bias[: 4 * (ANY_CELL + 1)], -4)  # centres are rare
    return nn.Sequential(body, nn.PixelShuffle(2))


def loss_of(maps: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    maps = maps.contiguous()
    errors = functional.binary_cross_entropy_with_logits(maps, targets, reduction="none")
    # Gross mistakes change a count; a peak's exact shape does not.
    weights = weights * (0.5 + 2 * (maps.detach().sigmoid() - targets).abs() * _FOCUS.to(maps)[:, None, None])
    errors[:, LOG_DIAMETER] = functional.smooth_l1_loss(
        maps[:, LOG_DIAMETER], targets[:, LOG_DIAMETER], beta=0.05, reduction="none"
    )
    return (errors * weights).sum(dim=(0, 2, 3)) * _TERM_WEIGHTS.to(maps) / (50 * len(maps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-back", action="store_true", help="leave out some groups, to choose thresholds on")
    add_lab_options(parser)
    options = start_recipe(parser, rate=4e-3)
    lab = lab_scenes(options.also)

    network = cell_network()
    if options.start_from:
        load_average(network, options.start_from)
    teacher = options.start_from and options.start_from / "model.onnx"
    rng = np.random.default_rng(options.seed)
    batches = Batches(
        options.data, options.hold_back, teacher, options.run / "model.onnx", rng, lab, options.also_share
    )
    train(network, batches, loss_of, run=options.run, steps=options.steps, rate=options.rate, seed=options.seed)


if __name__ == "__main__":
    main()
