"""k-means with two clusters."""

import cv2
import numpy as np

from appliance.imaging.frame import Array

_UNTIL = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 50, 0.05)


def two_means(points: Array, in_second: Array) -> Array:
    """The two centres of (n, features) points. A first division, `in_second`, stands in for a random start."""
    labels = in_second.astype(np.int32)[:, None]
    return cv2.kmeans(points.astype(np.float32), 2, labels, _UNTIL, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]


def way_to_second(points: Array, centres: Array) -> Array:
    """0 at the first centre and 1 at the second. The second cluster is all above a half."""
    step = centres[1] - centres[0]
    way: Array = (points @ step - centres[0] @ step) / max(float(step @ step), 1e-12)
    return way
