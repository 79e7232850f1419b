"""Trains an outlining network and writes the int8 file that ships. Each model's card gives the commands."""

import argparse
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from appliance.assays.registry import load_assay
from appliance.cli.options import parse_assignments
from appliance.teach.finder.streamline import streamline
from appliance.vision.maps import CORE, SIZE
from appliance.vision.network import MODELS
from models.training.command import start_recipe
from models.training.lab_folders import add_lab_options, note_learnt
from models.training.loop import export, load_average, train
from models.training.network import HalfUNet
from models.training.outlines.crops import Source, training_crop
from models.training.outlines.lab import lab_scenes
from models.training.outlines.teacher import Teacher
from models.training.quantise import quantise

_PIXELS_A_BATCH = 150_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assay", choices=["sperm", "nuclei", "hep2", "chromatin", "testis", "germ"])
    parser.add_argument("--self-train", action="store_true", help="that run also labels the images without outlines")
    parser.add_argument("--out", type=Path, help="instead of the shipped model")
    add_lab_options(parser)
    parser.add_argument("--set", action="append", metavar="KEY=VALUE", help="a setting to read those under: channel")
    options = start_recipe(parser, rate=6e-3)
    if options.also and options.assay == "germ":
        parser.error("germ cells are not reviewed, so no folder holds them")
    if options.also and not options.out:
        parser.error("--also needs --out, lest the shipped model be replaced")

    module = import_module(f"{__package__}.{options.assay}")
    recipe = module.RECIPE
    teacher = Teacher(options.start_from / "chances.onnx", options.threads) if options.self_train else None
    scenes = []
    if options.also:  # first, so that a faulty folder is told at once
        settings = load_assay(options.assay).parse_settings(parse_assignments(options.set))
        scenes = lab_scenes(options.also, settings, module.lab_scene)
    sources = module.sources(options.data, teacher, np.random.default_rng(options.seed))
    sources = [source for source in sources if source.scenes]  # a poor teacher may have labelled nothing
    if scenes:
        odds = options.also_share / (1 - options.also_share)
        sources.append(Source(scenes, odds * sum(source.share for source in sources)))
    shares = np.array([source.share for source in sources])

    def batch(_step: int, rng: Generator) -> tuple[Tensor, ...]:
        chosen = rng.choice(len(sources), _PIXELS_A_BATCH // recipe.side**2, p=shares / shares.sum())
        crops = [training_crop(sources[index], recipe, rng) for index in chosen]
        return tuple(torch.from_numpy(np.stack(part, dtype=np.float32)) for part in zip(*crops, strict=True))

    def loss_of(maps: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        maps = maps.contiguous()
        errors = functional.binary_cross_entropy_with_logits(maps, targets, reduction="none")
        errors[:, SIZE] = functional.smooth_l1_loss(maps[:, SIZE], targets[:, SIZE], beta=0.1, reduction="none")
        return (errors * weights).mean(dim=(0, 2, 3)) * torch.tensor(recipe.terms).to(maps)

    network = HalfUNet(recipe.inputs, recipe.maps)
    nn.init.constant_(network.head.bias[: CORE + 1], -2.5)
    if options.start_from:
        load_average(network, options.start_from)
    schedule = {"steps": options.steps, "rate": options.rate, "seed": options.seed}
    train(network, batch, loss_of, run=options.run, orthogonal=True, **schedule)

    load_average(network.cpu(), options.run)
    calibration = [batch(0, np.random.default_rng(seed))[0] for seed in range(12)]
    export(nn.Sequential(network, nn.Sigmoid()), calibration[0][:1], options.run / "chances.onnx")
    target = options.out or MODELS / f"{options.assay}-net" / "model.onnx"
    target.parent.mkdir(exist_ok=True)
    examples = [crop[None].numpy() for crops in calibration for crop in crops]
    quantise(options.run / "chances.onnx", target, examples)
    if options.assay != "germ":  # which gets a second output from its plain layers
        streamline(target, examples)
    note_learnt(target, options.also)


if __name__ == "__main__":
    main()
