"""The paper's parameters (its table 2), at any magnification."""

from dataclasses import dataclass

from appliance.imaging.frame import Array
from appliance.vision.binary import typical_half_width

PAPER_UM_PER_PX = 0.21

_PAPER_HALF_WIDTH = 7.0  # pixels: the largest disc in a wide head of the paper's pictures
_LEAST_GUESS = 0.6  # below this, the dust on an empty slide would pass for heads


@dataclass(frozen=True)
class Sizes:
    """`zoom` is how many of the picture's pixels span one of the paper's."""

    zoom: float

    @classmethod
    def guessed(cls, cells: Array) -> "Sizes":
        """From the width of the objects in a mask."""
        half_width = typical_half_width(cells, _LEAST_GUESS * _PAPER_HALF_WIDTH)
        return cls(half_width / _PAPER_HALF_WIDTH if half_width else 1.0)

    @property
    def radius(self) -> float:
        """r."""
        return 3 * self.zoom

    @property
    def candidate_areas(self) -> tuple[float, float]:
        """minTs1 and maxTs1."""
        return 80 * self.zoom**2, 900 * self.zoom**2

    @property
    def dark_part_areas(self) -> tuple[float, float]:
        """Up to maxTc."""
        return 0, 1400 * self.zoom**2

    @property
    def head_areas(self) -> tuple[float, float]:
        """minTs2 and maxTs2."""
        return 40 * self.zoom**2, 400 * self.zoom**2
