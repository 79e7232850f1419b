"""A lab's own folders, in the data sets' layout, which a finding recipe learns from beside the public sets."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import onnx

from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.imaging.frame import Frame
from appliance.pipeline import pages_of_file
from appliance.teach.from_folder import images_to_learn_from
from appliance.teach.importing.family import LEARNT_FROM
from appliance.teach.labelled import pixels_sha256


def add_lab_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--also", type=Path, action="append", default=[], metavar="FOLDER", help="a lab's own set")
    parser.add_argument("--also-share", type=_share, default=0.3, metavar="X", help="their share of the crops")


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError("give more than 0 and less than 1")
    return float(text)


def lab_images(folders: Sequence[Path]) -> list[LabelledImage]:
    """Their `train` parts, but for images whose objects nobody reviewed."""
    images = []
    for folder in folders:
        usable = [each for each in images_to_learn_from(folder) if not each.only_staged]
        if not usable:
            raise UsageError(f"{folder} has only stages confirmed; mark some fields as checked, and export again")
        print(f"{folder}: {len(usable)} images", flush=True)
        images += usable
    return images


def note_learnt(network: Path, folders: Sequence[Path]) -> None:
    """Names the lab's pictures in the file, so that no rehearsal uses them."""
    if folders:
        model = onnx.load(network)
        hashes = " ".join(pixels_sha256(frame_of(each)) for each in lab_images(folders))
        model.metadata_props.add(key=LEARNT_FROM, value=hashes)
        onnx.save(model, network)


def frame_of(image: LabelledImage) -> Frame:
    frame = next(pages_of_file(image.path)).frame
    if not isinstance(frame, Frame):
        raise UsageError(f"{image.path} cannot be learnt from: {frame}")
    return frame
