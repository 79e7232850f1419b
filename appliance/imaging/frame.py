"""One picture in memory, and what is known of its scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LIKE_PIXEL_SIZES = 1.05  # two calibrations of one objective lie closer than this


@dataclass(frozen=True)
class PixelSize:
    um_per_px: float
    source: Literal["user", "objective", "file", "ruling"]


@dataclass(frozen=True)
class Frame:
    """`pixels` is (height, width) grey or (height, width, 3) RGB, in the file's own sample type.

    In a stream, `earlier` is the context found in the frame before. A method may start its search from that, so such
    a result is for showing only: one that is kept must follow from the pixels alone.
    """

    pixels: Array
    pixel_size: PixelSize | None = None
    earlier: Mapping[str, Any] | None = None

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @cached_property
    def eight_bit(self) -> Array:
        """The pixels as uint8. Deeper samples are scaled by their content: 12 bits often come in 16."""
        if self.pixels.dtype == np.uint8:
            return np.ascontiguousarray(self.pixels)
        values = np.nan_to_num(self.pixels.astype(np.float32), posinf=0, neginf=0)
        sample = values[:: max(1, self.height // 256), :: max(1, self.width // 256)]
        black = min(float(sample.min()), 0.0)
        # A percentile, so that hot pixels do not darken the rest; the headroom keeps highlights.
        white = min(float(values.max()), 1.3 * float(np.percentile(sample, 99.9))) or float(values.max())
        gain = 255 / (white - black) if white > black else 0.0
        eight_bit: Array = cv2.convertScaleAbs(np.maximum(values - black, 0), alpha=gain)
        return eight_bit
