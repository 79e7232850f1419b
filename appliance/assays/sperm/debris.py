"""Which finds are no heads. Odd heads must stay, so one sign is never enough."""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from appliance.assays.sperm.close_up import ground_of
from appliance.assays.sperm.head import Head
from appliance.assays.sperm.parts import ACROSOME
from appliance.imaging.frame import Array

_FOREIGN = 0.8  # the classifier's chance
_FAINT = 0.8  # the outline's score
_OTHER_HUE = math.cos(math.radians(12.5))  # between the densities of red, green and blue
_FEWEST_FOR_A_HUE = 4
_DROP_AREA, _DROP_ANGLE = 0.6, math.radians(30)  # of the area of the head that it hangs on, and from its axis


def is_debris(foreign: float, has_tail: bool | None, score: float, has_other_hue: bool) -> bool:
    return sum((foreign > _FOREIGN, has_tail is False, score < _FAINT, has_other_hue)) >= 2


def other_hues(heads: Sequence[Head], pixels: Array) -> list[bool]:
    """Debris takes up the counterstain, and the field's heads the nuclear one."""
    if len(heads) < _FEWEST_FOR_A_HUE or pixels.ndim < 3:
        return [False] * len(heads)
    ground = ground_of(pixels)
    colours = np.array(
        [cv2.mean(pixels[head.pixels.imag.astype(int), head.pixels.real.astype(int)][None])[:3] for head in heads]
    )
    hues = np.log((ground + 1.0) / (colours + 1)).clip(1e-3)
    hues /= np.linalg.norm(hues, axis=1, keepdims=True)
    usual = np.median(hues, axis=0)
    return list((hues @ usual < _OTHER_HUE * np.linalg.norm(usual)).tolist())


def is_drop(find: Head, heads: Sequence[Head]) -> bool:
    """A drop of cytoplasm, right behind a larger head."""
    if not find.contact or np.mean(find.parts == ACROSOME) > 0.1:
        return False
    return any(
        find.shape.area < _DROP_AREA * head.shape.area
        and abs(head.centre - find.centre) < 0.6 * (head.shape.length + find.shape.length)
        and abs(cmath.phase((head.centre - find.centre) / head.front)) < _DROP_ANGLE
        for head in heads
    )
