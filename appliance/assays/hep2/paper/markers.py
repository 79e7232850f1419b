"""The watershed's markers (the paper's section 4.4.2)."""

import math

import cv2
import numpy as np

from appliance.assays.hep2.paper.hough import find_ellipses
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of

_SURELY_A_CLUMP = 0.95  # an ellipticity; where all regions are clumps, their mean says nothing
_CORE = 0.8  # of an ellipse's radius


def ellipticity(region: Array) -> float:
    shape = shape_of(region)
    return shape.area / (math.pi * shape.length * shape.width / 4)


def internal_markers(foreground: Array, diameter: float) -> Array:
    """A number for each cell: on the whole of a single cell's region, and in a clump on the middle of each ellipse."""
    regions = Outlines.of_mask(cv2.connectedComponents(foreground)[1])
    ellipticities = [ellipticity(region) for _, _, region in regions.each()]
    threshold = max(sum(ellipticities) / max(len(regions), 1), _SURELY_A_CLUMP)
    markers, highest = regions.ids.copy(), len(regions)
    for number, window, region in regions.each():
        if ellipticities[number - 1] >= threshold:
            continue
        ellipses = find_ellipses(region.astype(np.uint8), diameter)
        if len(ellipses) > 1:
            reach = np.array([ellipse.reach(np.argwhere(region)[:, ::-1]) for ellipse in ellipses])
            markers[window][region] = np.where(reach.min(axis=0) < _CORE, highest + 1 + reach.argmin(axis=0), 0)
            highest += len(ellipses)
    return markers


def external_markers(internal: Array, foreground: Array, diameter: float) -> Array:
    """The edges of the internal markers' Voronoi partition, and all that is far from a cell; never inside a clump."""
    distance, nearest = cv2.distanceTransformWithLabels(
        (internal == 0).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    zones = internal[internal > 0][nearest - 1].astype(np.float32)
    edges = zones != cv2.erode(zones, np.ones((3, 3), np.uint8))
    frame = np.ones_like(edges)  # a lone cell's zone has no other edge
    frame[1:-1, 1:-1] = False
    external: Array = (edges | (frame & (distance > diameter / 8)) | (distance > diameter / 2)) & (foreground == 0)
    return external
