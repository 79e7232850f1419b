"""A nucleus's granules at the five sensitivity levels, and their measures."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.findings import Summary
from appliance.imaging.frame import Array

LEVELS = range(1, 6)
USUAL_LEVEL = 4


@dataclass(frozen=True)
class Granules:
    """`ids` numbers the granules from 1, without gaps. Granule n is seen from level `first_levels[n - 1]` upwards."""

    ids: Array
    first_levels: Array

    def level_bits(self) -> Array:
        """As in a `levels_mask`."""
        every_level = 2 ** len(LEVELS) - 1
        bits: Array = np.append(0, every_level << (self.first_levels - 1) & every_level).astype(np.uint8)[self.ids]
        return bits

    def measures(self) -> Summary:
        """In pixels. A mean needs one granule and a distance two; with fewer they are None."""
        areas, centres, eccentricities = self._shapes()
        measures: Summary = {}
        for level in LEVELS:
            seen = self.first_levels <= level
            count, area = int(seen.sum()), int(areas[seen].sum())
            measures |= {
                f"granules_{level}": count,
                f"granule_area_px_{level}": area,
                f"mean_granule_area_px_{level}": round(area / count, 3) if count else None,
                f"nearest_px_{level}": round(_mean_nearest(centres[seen]), 3) if count > 1 else None,
                f"eccentricity_{level}": round(float(eccentricities[seen].sum()) / count, 3) if count else None,
            }
        return measures

    def _shapes(self) -> tuple[Array, Array, Array]:
        y, x = np.nonzero(self.ids)
        owner = self.ids[y, x] - 1
        areas = np.bincount(owner, minlength=len(self.first_levels))
        mean_x, mean_y, xx, yy, xy = (np.bincount(owner, each) / areas for each in (x, y, x * x, y * y, x * y))
        across, down = xx - mean_x**2 + 1 / 12, yy - mean_y**2 + 1 / 12  # a pixel has its own spread
        spread = np.hypot(across - down, 2 * (xy - mean_x * mean_y))
        centres = np.column_stack([mean_x, mean_y]).astype(np.float32)
        return areas, centres, np.sqrt(2 * spread / (across + down + spread))


def _mean_nearest(centres: Array) -> float:
    distances, _ = cv2.batchDistance(centres, centres, cv2.CV_32F, K=2)
    return float(distances[:, 1].sum()) / len(centres)
