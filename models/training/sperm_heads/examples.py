"""Close-ups to learn from, cut out by the product's own outlining, so that they have its flaws."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.sperm import net
from appliance.assays.sperm.close_up import close_up
from appliance.assays.sperm.head import head_of
from appliance.assays.sperm.paper import segment
from appliance.assays.sperm.shape_class import planes_of
from appliance.evaluation.dataset import read_dataset
from appliance.imaging.frame import Array, Frame
from appliance.imaging.reading import open_image
from appliance.imaging.thumbnail import shrink
from appliance.vision.network import shipped_network
from appliance.vision.outlines import Outlines

Outliner = Callable[..., tuple[Outlines, Array]]
_MOST_A_PICTURE = 12
_FIELD = 640
_COARSE_RETAKES = 2


@dataclass(frozen=True)
class Example:
    """`is_plain` where the default method saw the picture as it is."""

    planes: Array
    label: str
    group: str
    is_plain: bool


def by_network(frame: Frame, *, crop: bool) -> tuple[Outlines, Array]:
    return net.find_cells(frame, shipped_network("sperm-net"), crop=crop)


def pictures(folder: Path, every: int = 1) -> Iterator[tuple[Array, str, str]]:
    """The pixels, label and group of a set's `train` images."""
    for image in read_dataset(folder, "train")[::every]:
        yield open_image(image.path.read_bytes()).frame(0).eight_bit, image.label, image.group


def examples_in(
    pixels: Array, label: str, group: str, outline: Outliner, *, crop: bool, is_plain: bool = False
) -> list[Example]:
    heads, parts = outline(Frame(pixels), crop=crop)
    if not len(heads):
        return []
    numbers = [heads.middle()] if crop else (np.flatnonzero(~heads.at_edge)[:_MOST_A_PICTURE] + 1).tolist()
    examples = []
    for number in numbers:
        head = head_of(heads, parts, number)
        (planes,) = planes_of([close_up(pixels, heads.ids, parts, head)])
        examples.append(Example(planes, label, group, is_plain))
    return examples


def retaken(pixels: Array, random: Generator) -> Array:
    """As another microscope might show it: turned, smaller, softer, noisier, and with another tone curve."""
    zoom = random.uniform(0.55, 1.1)
    side = round(zoom * min(pixels.shape[:2]))
    middle = np.array(pixels.shape[1::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle, random.uniform(0, 360), zoom)
    matrix[:, 2] += side / 2 - middle
    soft = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 1.2)).astype(np.float32)
    ground = np.median(soft, axis=(0, 1))
    turned = cv2.warpAffine(soft, matrix, (side, side), borderValue=ground.tolist())
    toned = (turned / ground) ** random.uniform(0.5, 1.4) * random.uniform(170, 235, 3)
    return (toned + random.normal(0, random.uniform(0, 3), toned.shape)).clip(0, 255).astype(np.uint8)


def coarser(pixels: Array, random: Generator) -> Array:
    """As a weaker objective shows a square crop."""
    side = int(random.uniform(50, 66))
    return cv2.GaussianBlur(shrink(pixels, (side, side)), (0, 0), random.uniform(0.5, 1.1))


def classed_heads(data: Path, retakes: int, random: Generator) -> list[Example]:
    examples = []
    for pixels, label, group in pictures(data / "sperm-hushem"):
        examples += examples_in(pixels, label, group, by_network, crop=True, is_plain=True)
        examples += examples_in(pixels, label, group, segment.find_cells, crop=True)
        for _ in range(retakes):
            examples += examples_in(retaken(pixels, random), label, group, by_network, crop=True)
        for _ in range(_COARSE_RETAKES):
            examples += examples_in(coarser(retaken(pixels, random), random), label, group, by_network, crop=True)
    return examples


def phone_crops(data: Path) -> list[Example]:
    """Labelled normal, abnormal or non_sperm."""
    return [
        example
        for pixels, label, group in pictures(data / "sperm-smids")
        for example in examples_in(pixels, label, group, by_network, crop=True, is_plain=True)
    ]


def finds_in_fields(folder: Path, every: int, label: str, windows: int = 0) -> list[Example]:
    """What either method takes for heads in the middle of each picture, and in so many cut-outs from it."""
    examples, random = [], np.random.default_rng(0)
    for pixels, _, group in pictures(folder, every):
        top, left = (max(0, (side - _FIELD) // 2) for side in pixels.shape[:2])
        views = [(pixels[top : top + _FIELD, left : left + _FIELD], False)]
        for side in random.integers(50, 160, windows):
            top, left = (random.integers(max(1, length - side)) for length in pixels.shape[:2])
            views.append((pixels[top : top + side, left : left + side], True))
        for (view, crop), outline in product(views, (by_network, segment.find_cells)):
            examples += examples_in(view.copy(), label, f"{folder.name} {group}", outline, crop=crop)
    return examples
