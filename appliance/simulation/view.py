"""Where a simulated camera looks."""

import math
from dataclasses import dataclass

import numpy as np

from appliance.imaging.frame import Array


@dataclass(frozen=True)
class View:
    """`centre_um` is the stage's position: the point of the chamber in the middle of the picture.

    The default shows the first corner square of a Neubauer chamber whole, as a 10x objective does.
    """

    centre_um: tuple[float, float] = (500.0, 500.0)
    um_per_px: float = 1.0
    rotation_deg: float = 0.0  # of the ruling, clockwise on the screen
    width: int = 1600
    height: int = 1200
    defocus_um: float = 0.0

    @property
    def matrix(self) -> Array:
        """The (2, 3) affine map from the chamber's micrometres to pixels. Pixel 0 spans 0 to 1."""
        cos, sin = math.cos(math.radians(self.rotation_deg)), math.sin(math.radians(self.rotation_deg))
        linear = np.array([[cos, -sin], [sin, cos]]) / self.um_per_px
        return np.column_stack([linear, np.array([self.width, self.height]) / 2 - linear @ self.centre_um])

    def to_pixels(self, points_um: Array) -> Array:
        matrix = self.matrix
        pixels: Array = points_um @ matrix[:, :2].T + matrix[:, 2]
        return pixels

    def to_chamber(self, pixels: Array) -> Array:
        matrix = self.matrix
        points_um: Array = (pixels - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T
        return points_um
