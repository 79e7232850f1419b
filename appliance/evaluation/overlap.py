"""How well two masks agree. An id mask has a number for each object, and 0 between them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from appliance.imaging.frame import Array

MATCHING_IOU = 0.5


@dataclass(frozen=True)
class Matches:
    """Object `found[n]` matches object `labelled[n]`, with `dice[n]`."""

    found: Array
    labelled: Array
    dice: Array


def match(found: Array, labelled: Array) -> Matches:
    """The pairs of two id masks whose IoU is above a half. No object can have two such partners."""
    both = (found > 0) & (labelled > 0)
    stride = int(labelled.max(initial=0)) + 1
    pairs, shared = np.unique(found[both].astype(np.int64) * stride + labelled[both], return_counts=True)
    found_ids, labelled_ids = np.divmod(pairs, stride)
    summed = np.bincount(found.ravel())[found_ids] + np.bincount(labelled.ravel())[labelled_ids]
    kept = shared > MATCHING_IOU * (summed - shared)
    return Matches(found_ids[kept], labelled_ids[kept], (2 * shared / summed)[kept])


def dice(found: Array, labelled: Array) -> float | None:
    """Of two boolean masks; None where both are empty."""
    return ratio(2 * int((found & labelled).sum()), int(found.sum() + labelled.sum()))


def hausdorff(found: Array, labelled: Array) -> float | None:
    """The furthest, in pixels, that the edge of one boolean mask lies from the other's; None where one is empty."""
    if not (found.any() and labelled.any()):
        return None
    one, other = _edge_points(found), _edge_points(labelled)
    return float(max(KDTree(one).query(other)[0].max(), KDTree(other).query(one)[0].max()))


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _edge_points(mask: Array) -> Array:
    """Of the outer edges only: a pinhole is no error of the outline."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.concatenate(contours)[:, 0]
