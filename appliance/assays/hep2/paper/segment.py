"""The paper's steps in their order."""

import cv2
import numpy as np
from skimage.segmentation import watershed

from appliance.assays.hep2.paper.enhancement import normalise_rough, normalise_smooth, subtract_background
from appliance.assays.hep2.paper.foreground import foreground
from appliance.assays.hep2.paper.markers import external_markers, internal_markers
from appliance.assays.hep2.paper.noise import detail, in_noise_levels, with_detail
from appliance.assays.hep2.paper.parameters import Parameters, is_smooth
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

_WORKING_DIAMETER = 32  # pixels: larger cells are shrunk to this until the markers are found
_LEAST_SIDE = 8


def find_nuclei(plane: Array) -> Outlines:
    """`plane` is the green channel or a grey picture, of any sample type."""
    nothing = Outlines.of_mask(np.zeros(plane.shape, np.uint8))
    if min(plane.shape) < _LEAST_SIDE:
        return nothing
    levels = in_noise_levels(plane)
    real = detail(levels)
    measured = Parameters.measured(levels, real)
    if measured is None:
        return nothing
    zoom = min(1.0, _WORKING_DIAMETER / measured.diameter)
    parameters = Parameters(measured.diameter * zoom)
    small = cv2.resize(cv2.GaussianBlur(levels, (0, 0), 1), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    del levels

    enhanced = subtract_background(small, parameters.kernel)
    smooth = is_smooth(enhanced, parameters)
    normalised = (normalise_smooth if smooth else normalise_rough)(enhanced, parameters.diameter)
    regions = foreground(normalised, parameters.window, smooth=smooth)
    internal = internal_markers(regions, parameters.diameter)
    if not internal.any():
        return nothing
    markers = np.where(external_markers(internal, regions, parameters.diameter), 1, internal + (internal > 0))
    return Outlines.of_mask(with_detail(_flooded(normalised, markers, plane.shape) - 1, real))


def _flooded(normalised: Array, markers: Array, shape: tuple[int, ...]) -> Array:
    """Section 4.5: the watershed of the gradient, at the picture's own size."""
    blurred = cv2.GaussianBlur(normalised.astype(np.float32), (0, 0), 1)
    gradient = cv2.resize(cv2.magnitude(*np.gradient(blurred)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    markers = cv2.resize(markers.astype(np.int32), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    open_to_flood = cv2.dilate((markers == 0).astype(np.uint8), np.ones((3, 3), np.uint8))  # much the quicker
    # Basin by basin: the watershed takes some forty bytes for each pixel that it is shown.
    _, basins, boxes, _ = cv2.connectedComponentsWithStats(open_to_flood, connectivity=4)
    for number, (x, y, width, height, _) in enumerate(boxes[1:].tolist(), start=1):
        window = np.s_[y : y + height, x : x + width]
        basin = basins[window] == number
        flooded = watershed(gradient[window], markers[window], mask=basin)  # type: ignore[no-untyped-call]
        markers[window][basin] = flooded[basin]
    return markers
