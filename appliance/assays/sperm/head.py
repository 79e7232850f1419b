"""One head's size, parts and pointing direction, from the masks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.findings import Value
from appliance.assays.sperm.parts import ACROSOME, MIDPIECE, NUCLEUS, VACUOLE
from appliance.assays.sperm.points import corner_of, middle_of, points_of
from appliance.imaging.frame import Array
from appliance.vision.binary import grown
from appliance.vision.outlines import Outlines
from appliance.vision.shape import Shape, shape_of

_REACH = 0.2  # of the head's size: a midpiece this near is at its neck
_ROUND = 1.15  # under this ratio the long axis is chance, and the parts alone give the direction
_SMALLEST_VACUOLE = 0.005  # of the head's area
_BEHIND = 0.15  # of the head's area: how far past the acrosome a vacuole lies to be clear of it


@dataclass(frozen=True)
class Head:
    """Points are the picture's, as in points.py. `front` has length 1.

    `pixels` are the head's points and `parts` their parts. `contact` is the share of its outline on other heads.
    """

    number: int
    shape: Shape
    centre: complex
    front: complex
    pixels: Array
    parts: Array
    contact: float


def head_of(heads: Outlines, parts: Array, number: int) -> Head:
    reach = _REACH * math.sqrt(heads.boxes[number - 1, 2:].prod())
    window = heads.window(number, math.ceil(reach) + 1)
    ids, around = heads.ids[window], parts[window]
    origin, mask = corner_of(window), ids == number
    shape, pixels, inside = shape_of(mask), points_of(mask, origin), around[mask]
    centre = origin + complex(*shape.centre) - (0.5 + 0.5j)
    neck = points_of(grown(mask, reach) & (around == MIDPIECE), origin)
    front = _front(shape, pixels - centre, inside, neck - centre)
    is_alone = np.count_nonzero(ids) == len(pixels)
    contact = 0 if is_alone else np.count_nonzero(grown((ids > 0) & ~mask, 1) & mask) / shape.perimeter
    return Head(number, shape, centre, front, pixels, inside, float(contact))


def _front(shape: Shape, pixels: Array, parts: Array, neck: Array) -> complex:
    """The acrosome is in front and the midpiece behind. With neither, the blunter end is the front."""
    axis = complex(math.cos(shape.angle), math.sin(shape.angle))
    along = (pixels / axis).real / shape.length
    pull = -float(along**2 @ along) / len(along) * axis
    acrosome, nucleus = pixels[parts == ACROSOME], pixels[parts == NUCLEUS]
    if len(acrosome) and len(nucleus):
        pull += (middle_of(acrosome) - middle_of(nucleus)) / shape.length * min(1, 5 * len(acrosome) / len(pixels))
    if len(neck):
        pull -= 0.5 * middle_of(neck) / shape.length
    if shape.length < _ROUND * shape.width and abs(pull) > 0.1:
        return complex(pull / abs(pull))
    return axis if (pull / axis).real >= 0 else -axis


def head_measures(head: Head, *, with_vacuoles: bool) -> dict[str, Value]:
    shape = head.shape
    upright = (head.pixels - head.centre) / complex(math.cos(shape.angle), math.sin(shape.angle))
    in_ellipse = np.count_nonzero((upright.real / shape.length) ** 2 + (upright.imag / shape.width) ** 2 <= 0.25)
    union = shape.area + math.pi / 4 * shape.length * shape.width - in_ellipse
    vacuoles = _vacuoles(head)
    acrosome = np.count_nonzero(head.parts == ACROSOME) / shape.area
    acrosome += sum(share for share, is_behind in vacuoles if not is_behind)
    return {
        "length_px": round(shape.length, 2),
        "width_px": round(shape.width, 2),
        "ratio": round(shape.length / shape.width, 2),
        "area_px": round(shape.area),
        "perimeter_px": round(shape.perimeter, 2),
        "ellipticity": round(min(1.0, float(in_ellipse / union)), 3),
        "direction": round(math.degrees(math.atan2(head.front.real, -head.front.imag))) % 360,
        "acrosome_share": round(float(acrosome), 3),
        "vacuoles": len(vacuoles) if with_vacuoles else None,
        "vacuole_share": round(sum(share for share, _ in vacuoles), 3) if with_vacuoles else None,
        "vacuoles_behind": sum(is_behind for _, is_behind in vacuoles) if with_vacuoles else None,
    }


def _vacuoles(head: Head) -> list[tuple[float, bool]]:
    """Each one's share of the head, and whether it lies behind the acrosome."""
    points = head.pixels[head.parts == VACUOLE]
    if not len(points):
        return []
    corner = complex(points.real.min(), points.imag.min())
    columns, rows = (points - corner).real.astype(int), (points - corner).imag.astype(int)
    mask = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    mask[rows, columns] = 1
    _, _, stats, centres = cv2.connectedComponentsWithStats(mask)
    forward = (head.pixels / head.front).real
    acrosome_ends = max(0.5, float(np.mean(head.parts != NUCLEUS)) + _BEHIND)
    return [
        (area / head.shape.area, bool(np.mean(forward > ((complex(x, y) + corner) / head.front).real) > acrosome_ends))
        for area, (x, y) in zip(stats[1:, cv2.CC_STAT_AREA].tolist(), centres[1:], strict=True)
        if area >= max(2, _SMALLEST_VACUOLE * head.shape.area)
    ]
