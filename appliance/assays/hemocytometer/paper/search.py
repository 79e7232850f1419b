"""The paper's first steps: a stretched grey image, and the windows on it that hold enough edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.frame import Array, Frame

# Lengths are in pixels of the rescaled image, on which the cell sought is CELL_PX across.
CELL_PX = 16
PATCH_PX = 36  # what the features see: the cell and its surroundings
_WINDOW_PX = 18  # the paper's window, which just holds a cell
_STEP_PX = 3
_LEAST_EDGE_DENSITY = 0.10

_GREY_WEIGHTS = np.array([[0.2989, 0.5870, 0.1140]], np.float32)
_SATURATED_SHARE = 0.01
_NARROWEST_STRETCHED = 16  # grey levels; with more gain the steps between levels would pass for edges
_WEAKEST_EDGE = 50.0  # Sobel magnitude
_EDGE_OVER_NOISE = 7.0  # times the lower quartile of the magnitudes, which pure noise all but never reaches
_MOST_PIXELS = 40e6

# The paper has one window. The second, twice as wide, finds the large cells of a mixed sample.
SIZES = (1.0, 2.0)


@dataclass(frozen=True)
class Level:
    """The image at one scale, drawn outwards by half a patch, and the (n, 2) row, column of each patch's corner.

    With that border a patch's corner in `image` is also its centre in the image without the border.
    """

    image: Array
    corners: Array
    frame_px_per_px: tuple[float, float]
    diameter_px: float

    @property
    def centres(self) -> Array:
        """x, y in the frame's pixels."""
        centres: Array = self.corners[:, ::-1] * np.array(self.frame_px_per_px)
        return centres


def stretched_grey(frame: Frame) -> Array:
    """Grey as uint8, with the darkest and the brightest 1% saturated."""
    pixels = frame.eight_bit
    grey = pixels if pixels.ndim == 2 else cv2.transform(pixels, _GREY_WEIGHTS)
    share_up_to = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel(), dtype=float) / grey.size
    black, white = np.searchsorted(share_up_to, [_SATURATED_SHARE, 1 - _SATURATED_SHARE])
    from_middle = (np.arange(256) - (black + white) / 2) / max(white - black, _NARROWEST_STRETCHED)
    return cv2.LUT(grey, np.clip(np.rint(255 * (0.5 + from_middle)), 0, 255).astype(np.uint8))


def search_levels(frame: Frame, typical_diameter_px: float) -> list[Level]:
    grey = stretched_grey(frame)
    return [_level(grey, size * typical_diameter_px) for size in SIZES]


def _level(grey: Array, diameter_px: float) -> Level:
    zoom = CELL_PX / diameter_px
    height, width = (max(1, round(side * zoom)) for side in grey.shape)
    if height * width > _MOST_PIXELS:
        raise RefusalError("the cells are too small for the paper's method on an image this large; crop the image")
    scaled = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    half = PATCH_PX // 2
    image = cv2.copyMakeBorder(scaled, half, half, half, half, cv2.BORDER_REPLICATE)
    density = cv2.blur(_edges(scaled), (_WINDOW_PX, _WINDOW_PX))
    # No window is centred on the frame's very edge: a find belongs inside the part of a cut cell that shows.
    on_steps = density[_STEP_PX:-1:_STEP_PX, _STEP_PX:-1:_STEP_PX]
    corners = _STEP_PX * (1 + np.argwhere(on_steps > 255 * _LEAST_EDGE_DENSITY))
    return Level(image, corners, (grey.shape[1] / width, grey.shape[0] / height), diameter_px)


def _edges(image: Array) -> Array:
    """Canny's edges. The stretch turns an empty field into loud noise, so the threshold rises with the noise."""
    smooth = cv2.GaussianBlur(image, (0, 0), 0.8)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    noise = float(np.percentile(np.hypot(dx[::3, ::3], dy[::3, ::3]), 25))
    strong = max(_WEAKEST_EDGE, _EDGE_OVER_NOISE * noise)
    return cv2.Canny(dx, dy, 0.4 * strong, strong, L2gradient=True)
