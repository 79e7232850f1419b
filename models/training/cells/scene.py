"""A flattened picture with its answers: what training crops are cut from."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from appliance.imaging.frame import Array

X, Y, DIAMETER, DEAD, SIZE_WEIGHT = range(5)  # the columns of `Scene.cells`
UNKNOWN = -1  # in the DEAD column


@dataclass
class Scene:
    """`debris` is (n, 3), or None where nobody labelled it. `ignored` masks where cells may lack a label.

    `lures` are (n, 2) places that are no cell but catch the eye; crops are drawn to them.
    """

    flat: Array
    cells: Array
    typical_diameter: float
    debris: Array | None = None
    ignored: Array | None = None
    lures: Array = field(default_factory=lambda: np.zeros((0, 2)))
    _halvings: list[Array] = field(default_factory=list)

    def at_zoom(self, zoom: float) -> Array:
        """The picture halved as often as the product halves it on the way to `zoom`."""
        self._halvings = self._halvings or [self.flat]
        level = max(0, int(np.floor(np.log2(1 / (1.7 * zoom)))) + 1)
        while len(self._halvings) <= level:
            height, width = self._halvings[-1].shape[:2]
            self._halvings.append(cv2.resize(self._halvings[-1], ((width + 1) // 2, (height + 1) // 2)))
        return self._halvings[level]
