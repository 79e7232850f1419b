"""Writes a run's network as the int8 file that ships: `python -m models.training.hep2_patterns.ship DATA RUN`."""

import argparse
from pathlib import Path

import numpy as np
import torch

from appliance.vision.network import MODELS
from models.training.hep2_patterns.batches import Batches
from models.training.hep2_patterns.classifier import Classifier
from models.training.hep2_patterns.real import cut_out_cells
from models.training.loop import load_average
from models.training.quantise import quantise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", type=Path, default=MODELS / "hep2-patterns" / "model.onnx")
    options = parser.parse_args()

    network = Classifier()
    load_average(network, options.run)
    batches, rng = Batches(cut_out_cells(options.data)), np.random.default_rng(0)
    examples = [batches(step, rng)[0] for step in range(8)]
    floats = options.run / "batched.onnx"
    torch.onnx.export(
        network.eval(),
        (examples[0],),
        floats,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "cells"}, "logits": {0: "cells"}},
        opset_version=17,
        dynamo=False,
    )
    options.out.parent.mkdir(exist_ok=True)
    quantise(floats, options.out, (each.numpy() for each in examples))


if __name__ == "__main__":
    main()
