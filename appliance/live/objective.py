"""Measures an objective's pixel size, in micrometres, from something whose size is known."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.hemocytometer.calibration import calibrate
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.assays.hemocytometer.ruling.orientation import line_normals
from appliance.chambers import Chamber
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import halved_grey

BANDS = 48
FEWEST_TICKS = 8
UNEVEN = 0.15  # of a division
NARROWEST_DIVISION = 5  # pixels
SAME_PITCH = 0.03
BAR = 0.2  # of the ticks' contrast


def pixel_size_from_ruling(frame: Frame, chamber: Chamber) -> float:
    calibration = calibrate(survey(frame.eight_bit).grid, chamber, None, None)
    if calibration.um_per_px is None:
        raise RefusalError(
            f"The picture does not show enough of a {chamber.title} ruling to be sure of the scale. "
            "Check the chamber's name, focus, and move to where lines of different kinds meet."
        )
    return calibration.um_per_px


def pixel_size_from_micrometer(frame: Frame, division_um: float = 10) -> float:
    """`division_um` is the distance between neighbouring ticks, as the slide's label gives it."""
    if not 0 < division_um < math.inf:
        raise UsageError(f"a division is a length in micrometres, such as 10, not {division_um}")
    grey, grain = halved_grey(frame.eight_bit, 3000)
    small, _ = halved_grey(grey, 1200)
    normals = line_normals(cv2.subtract(small, cv2.blur(small, (9, 9)), dtype=cv2.CV_32F))
    rows = [
        _Row(ticks, bands, index)
        for bands in (_bands(grey, angle) for angle in normals or ())
        for index, band in enumerate(bands)
        if len(ticks := _even_ticks(band))
    ]
    if not rows:
        raise RefusalError(f"No scale was found. Bring at least {FEWEST_TICKS} of its ticks into view and into focus.")
    # Every fifth and tenth tick is longer, and alone in some bands: the finest row is the one with all of them.
    finest = min(row.pitch for row in rows)
    row = max((row for row in rows if row.pitch < finest * (1 + SAME_PITCH)), key=lambda row: len(row.ticks))
    if row.pitch < NARROWEST_DIVISION or row.hides_finer_ticks:
        raise RefusalError("The scale's finest ticks run together. Focus, or measure on a chamber's ruling instead.")
    return division_um / (grain * row.pitch)


@dataclass(frozen=True)
class _Row:
    """Evenly spaced ticks in one of the bands."""

    ticks: Array
    bands: Array
    index: int

    @property
    def pitch(self) -> float:
        return float(np.polyfit(np.arange(len(self.ticks)), self.ticks, 1)[0])

    @property
    def hides_finer_ticks(self) -> bool:
        """Ticks that have merged make a grey bar between the long ones, which would pass for the divisions."""
        between = np.median(self.bands[:, np.rint((self.ticks[1:] + self.ticks[:-1]) / 2).astype(int)], axis=1)
        contrast = abs(np.median(self.bands[self.index, np.rint(self.ticks).astype(int)]) - between[self.index])
        return bool(np.ptp(between[max(self.index - 3, 0) : self.index + 4]) > BAR * contrast)


def _bands(grey: Array, angle: float) -> Array:
    """Profiles along the direction `angle`, side by side."""
    height, width = grey.shape
    side = math.ceil(math.hypot(width, height))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(angle), 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    turned = cv2.warpAffine(grey, turn, (side, side), borderValue=float(np.median(grey[::8, ::8])))
    return cv2.resize(turned.astype(np.float32), (side, BANDS), interpolation=cv2.INTER_AREA)


def _even_ticks(profile: Array) -> Array:
    """The middles of the longest run of evenly spaced ticks, dark or bright. Empty if it is short."""
    from scipy.signal import find_peaks  # slow to import

    longest = np.zeros(0)
    for sign in (-1, 1):
        _, found = find_peaks(sign * profile, prominence=max(8.0, 0.15 * float(np.ptp(profile))), width=0)
        ticks = (found["left_ips"] + found["right_ips"]) / 2
        if len(ticks) >= FEWEST_TICKS:
            gaps = np.diff(ticks)
            runs = np.split(ticks, np.flatnonzero(np.abs(gaps / np.median(gaps) - 1) > UNEVEN) + 1)
            longest = max(longest, *runs, key=len)
    return longest if len(longest) >= FEWEST_TICKS else np.zeros(0)
