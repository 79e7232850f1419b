"""The command line that every network's recipe shares."""

import argparse
from pathlib import Path

import cv2
import torch


def start_recipe(parser: argparse.ArgumentParser, *, rate: float) -> argparse.Namespace:
    """Adds the common options to a recipe's own, parses them, and sets the threads and the seed."""
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("run", type=Path, help="where the checkpoint goes")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=rate)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--start-from", type=Path, help="an earlier run")
    options = parser.parse_args()

    cv2.setNumThreads(1)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    return options
