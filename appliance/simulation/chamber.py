"""A filled counting chamber whose contents are known, and pictures of it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from appliance.assays.findings import FoundObject
from appliance.chambers import chamber_named
from appliance.imaging.frame import Array
from appliance.simulation.cells import DEBRIS, LIVE, STAINED, Colour, cell_contrast, multiply_patch
from appliance.simulation.ruling import BRIGHT, RulingLook, draw_ruling
from appliance.simulation.view import View
from appliance.vision.clumps import close_pairs

FILLED_BEYOND_RULING_UM = 1500
DYED_BACKGROUND: Colour = (150, 152, 178)
CLEAR_BACKGROUND: Colour = (165, 165, 158)
BLUR_PER_DEFOCUS = 0.12  # the blur's sigma over the distance from focus, about right for a 10x objective
_LOOKS = {"live": LIVE, "cell": LIVE, "dead": STAINED, "debris": DEBRIS}


@dataclass(frozen=True)
class Contents:
    """Everything in the chamber. `centres_um` is (n, 2); labels are the assay's."""

    centres_um: Array
    diameters_um: Array
    labels: Array


@dataclass(frozen=True)
class SimulatedChamber:
    """The same seed gives the same filling. `cells_per_ml` is the sample's, before `dilution`."""

    seed: int = 0
    cells_per_ml: float = 2e6
    viability: float = 0.9
    dilution: float = 2.0
    dye: bool = True
    chamber: str = "improved-neubauer"
    ruling: RulingLook | None = BRIGHT
    diameter_um: float = 15.0
    paired_share: float = 0.08  # of the cells, each lying against another
    debris_per_mm2: float = 4.0
    noise: float = 2.0  # grey levels

    @cached_property
    def contents(self) -> Contents:
        rng = np.random.default_rng(self.seed)
        chamber = chamber_named(self.chamber)
        low = -FILLED_BEYOND_RULING_UM
        high = np.array([chamber.columns.lines[-1], chamber.rows.lines[-1]]) + FILLED_BEYOND_RULING_UM
        area_mm2 = float(np.prod(high - low)) / 1e6
        cells = rng.poisson(self.cells_per_ml / self.dilution * area_mm2 * chamber.depth_mm / 1000)
        debris = rng.poisson(self.debris_per_mm2 * area_mm2)
        states = np.where(rng.random(cells) < self.viability, "live", "dead") if self.dye else np.full(cells, "cell")
        diameters = self.diameter_um * np.concatenate([rng.lognormal(0, 0.1, cells), rng.uniform(0.2, 0.45, debris)])
        centres = rng.uniform(low, high, (cells + debris, 2))
        pairs = int(cells * self.paired_share / 2)
        bearing = rng.uniform(0, 2 * np.pi, pairs)
        apart = (diameters[:pairs] + diameters[pairs : 2 * pairs]) / 2
        centres[:pairs] = centres[pairs : 2 * pairs] + (apart * np.array([np.cos(bearing), np.sin(bearing)])).T
        return Contents(_settled(centres, diameters), diameters, np.concatenate([states, np.full(debris, "debris")]))

    def truth(self, view: View) -> list[FoundObject]:
        """What a perfect detector would find: every object whose centre is in the picture."""
        indices, centres, diameters = self._in_view(view, margin_um=0)
        return [
            FoundObject(number, x - size / 2, y - size / 2, size, size, str(self.contents.labels[index]), 1.0)
            for number, (index, (x, y), size) in enumerate(
                zip(indices, centres.tolist(), diameters.tolist(), strict=True), start=1
            )
        ]

    def render(self, view: View, exposure: int = 0) -> Array:
        """The view as uint8 RGB. Pictures with different `exposure` numbers differ only in their noise."""
        if self.ruling is None:
            light: Array = np.ones((view.height, view.width, 3), np.float32)
        else:
            light = cv2.cvtColor(draw_ruling(chamber_named(self.chamber), view, self.ruling), cv2.COLOR_GRAY2RGB)
        for index, centre, diameter in zip(*self._in_view(view, margin_um=2 * self.diameter_um), strict=True):
            (column, row), quarters = np.divmod(np.floor(centre * 4).astype(int), 4)
            label = str(self.contents.labels[index])
            patch = _patch(self.seed, int(index), label, round(float(diameter), 1), *quarters.tolist())
            multiply_patch(light, patch, column, row)
        background = np.diag(DYED_BACKGROUND if self.dye else CLEAR_BACKGROUND)
        picture = cv2.convertScaleAbs(cv2.transform(light, background))
        blur = float(np.hypot(0.5, BLUR_PER_DEFOCUS * view.defocus_um / view.um_per_px))
        picture = cv2.GaussianBlur(picture, (0, 0), blur)
        # Fresh noise would take longer than all the rest, so each exposure cuts its own from one stock.
        stock = _noise_stock(picture.size, self.noise)
        start = np.random.default_rng([self.seed, exposure]).integers(len(stock) - picture.size)
        return cv2.add(picture, stock[start : start + picture.size].reshape(picture.shape), dtype=cv2.CV_8U)

    def _in_view(self, view: View, margin_um: float) -> tuple[Array, Array, Array]:
        centres, margin = view.to_pixels(self.contents.centres_um), margin_um / view.um_per_px
        inside = ((centres >= -margin) & (centres < (view.width + margin, view.height + margin))).all(axis=1)
        return np.flatnonzero(inside), centres[inside], self.contents.diameters_um[inside] / view.um_per_px


def _settled(centres: Array, diameters: Array) -> Array:
    """Push overlapping objects apart: they sink to the floor and lie side by side."""
    for _ in range(4):
        first, second = close_pairs(centres, float(diameters.max(initial=0)))
        between = centres[second] - centres[first]
        distance = np.maximum(np.hypot(*between.T), 1e-6)
        overlap = np.maximum(0.95 * (diameters[first] + diameters[second]) / 2 - distance, 0)
        push = between * (overlap / distance / 2)[:, None]
        np.subtract.at(centres, first, push)
        np.add.at(centres, second, push)
    return centres


@lru_cache(maxsize=1024)
def _patch(seed: int, index: int, label: str, diameter: float, quarter_x: int, quarter_y: int) -> Array:
    """One object's factor on the light, placed to a quarter of a pixel. It looks the same in every view."""
    offset = (quarter_x - 1.5) / 4, (quarter_y - 1.5) / 4
    factor: Array = np.exp(cell_contrast(_LOOKS[label], diameter, offset, np.random.default_rng([seed, index])))
    return factor


@lru_cache(maxsize=2)
def _noise_stock(samples: int, noise: float) -> Array:
    stock: Array = np.rint(noise * np.random.default_rng(0).standard_normal(samples + 100_000, np.float32))
    return stock.clip(-127, 127).astype(np.int8)
