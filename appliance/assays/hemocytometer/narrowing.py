"""How a person narrows a count: to a part of the picture, and to a range of sizes."""

import cv2
import numpy as np

from appliance.assays.findings import Region
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.imaging.frame import Array


def outline_within(outline: Array, region: Region | None) -> Array | None:
    """The part of the lit field inside the region, if any. Squares and frames are then sought there as usual."""
    if region is None:
        return outline
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (region.width, region.height) + (region.x, region.y)
    area_px, shared = cv2.intersectConvexConvex(outline.astype(np.float32), corners.astype(np.float32))
    # The hull drops repeated corners, whose sides would have no direction.
    return cv2.convexHull(shared.round(1)).reshape(-1, 2).astype(float) if area_px >= 1 else None


def inside_region(centres: Array, region: Region | None) -> Array:
    if region is None:
        return np.ones(len(centres), bool)
    offsets = centres - (region.x, region.y)
    return np.asarray(((offsets >= 0) & (offsets < (region.width, region.height))).all(axis=1))


def inside_gates(diameters_um: Array | None, settings: HemocytometerSettings) -> Array | None:
    """None if there are gates but no diameters to hold against them."""
    low, high = settings.min_diameter_um, settings.max_diameter_um
    if diameters_um is None:
        return None if low or high else np.array(True)
    return (diameters_um >= (low or 0)) & (diameters_um <= (high or np.inf))
