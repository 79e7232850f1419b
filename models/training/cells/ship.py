"""Writes a run's network as the int8 file that ships: `python -m models.training.cells.ship DATA RUN`."""

import argparse
from pathlib import Path

import numpy as np

from appliance.teach.finder.streamline import streamline
from appliance.vision.network import MODELS
from models.training.cells.composed import drawn_scene
from models.training.cells.crops import training_crop
from models.training.cells.lab import lab_scenes
from models.training.cells.real import SETS, real_scene, training_images
from models.training.lab_folders import note_learnt
from models.training.quantise import quantise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", type=Path, help="instead of the shipped model")
    parser.add_argument("--also", type=Path, action="append", default=[], metavar="FOLDER", help="as in the run")
    options = parser.parse_args()
    if options.also and not options.out:
        parser.error("--also needs --out, lest the shipped model be replaced")
    target = options.out or MODELS / "hemocytometer-net" / "model.onnx"

    rng = np.random.default_rng(0)
    scenes = []
    for name, labelled in SETS.items():
        images = training_images(options.data, name, hold_back=False)
        scenes += [real_scene(images[index], labelled) for index in rng.permutation(len(images))[:8]]
    scenes = [scene for scene in scenes if scene.typical_diameter]
    large = [scene for scene in scenes if min(scene.flat.shape[:2]) > 700]
    scenes += [drawn_scene(rng, large) for _ in range(12)]
    lab = lab_scenes(options.also)
    scenes += [lab[index] for index in rng.permutation(len(lab))[:16]]
    crops = [training_crop(scene, None, rng)[0][None] for scene in scenes for _ in range(3)]
    quantise(options.run / "model.onnx", target, crops)
    streamline(target, crops, block=2)
    note_learnt(target, options.also)


if __name__ == "__main__":
    main()
