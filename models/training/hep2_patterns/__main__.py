"""Trains hep2-patterns. models/hep2-patterns/README.md gives the commands."""

import argparse

from torch import Tensor
from torch.nn import functional

from models.training.command import start_recipe
from models.training.hep2_patterns.batches import Batches
from models.training.hep2_patterns.classifier import Classifier
from models.training.hep2_patterns.real import cut_out_cells, masked_cells, outlined_cells
from models.training.loop import load_average, train


def loss_of(logits: Tensor, classes: Tensor) -> Tensor:
    # Smoothed, because a cell bears its specimen's label whether it shows the pattern or not.
    return functional.cross_entropy(logits.flatten(1), classes, label_smoothing=0.08)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outlined", action="store_true", help="add hep2-agh-fields, outlined by hep2-net")
    parser.add_argument("--muon", action="store_true", help="for the inner layers, in place of AdamW")
    parser.add_argument("--hold-back", nargs="*", default=[], metavar="GROUP", help="groups to leave out")
    options = start_recipe(parser, rate=1.5e-3)

    network = Classifier()
    if options.start_from:
        load_average(network, options.start_from)
        for stem in (network.conv1, network.bn1):  # settled by now, and dear to train
            stem.requires_grad_(False)
    else:
        network.load_pretrained()
    sources = [cut_out_cells, masked_cells, *([outlined_cells] if options.outlined else [])]
    batches = Batches(
        cell for source in sources for cell in source(options.data) if cell.group not in options.hold_back
    )
    schedule = {"steps": options.steps, "rate": options.rate, "seed": options.seed}
    train(network, batches, loss_of, run=options.run, orthogonal=options.muon, **schedule)


if __name__ == "__main__":
    main()
