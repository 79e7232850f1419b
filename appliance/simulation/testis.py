"""Mouse testis in H&E, with the truth: single tubules, and whole sections that are drawn a region at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.testis.anatomy import EPITHELIUM, LUMEN, Layer
from appliance.assays.testis.stages import PUBLISHED_SHARES, STAGES
from appliance.imaging.frame import Array
from appliance.simulation.testis_anatomy import (
    ANGLES,
    EPIDIDYMIS,
    RAYS,
    SERTOLI_ONLY,
    Anatomy,
    anatomy_of,
    ellipse,
    waves,
)
from appliance.simulation.testis_packing import pack
from appliance.simulation.testis_stain import Canvas, Look, draw_ellipse, fill_outline
from appliance.vision.outlines import Window

__all__ = ["EPIDIDYMIS", "SERTOLI_ONLY", "DrawnTubule", "Look", "Section", "Tubule", "draw_tubule"]

_MARGIN_UM = 160  # of glass around a section
_GROUND_UM = 4  # a pixel of the map of tissue between tubules
_REPEAT_UM = 300  # that tissue's pattern repeats


@dataclass(frozen=True)
class DrawnTubule:
    """`layers` holds `Layer`s. `nuclei` numbers them from 1, and nucleus n is of the `Kind` `kinds[n]`."""

    pixels: Array
    parts: Array
    layers: Array
    nuclei: Array
    kinds: Array


def draw_tubule(stage: str, um_per_px: float, rng: Generator, look: Look | None = None) -> DrawnTubule:
    """`stage` is one of `STAGES`, `SERTOLI_ONLY` or `EPIDIDYMIS`. Without a look, it gets a random one."""
    look = look or Look.random(rng)
    radius, stretch = rng.normal(98, 8) * (0.7 if stage == SERTOLI_ONLY else 1), rng.uniform(1, 1.13)
    wall = ellipse((radius * stretch, radius / stretch), rng.uniform(0, np.pi)) * (1 + 0.02 * waves(rng, 3, 7))
    anatomy = anatomy_of(stage, wall, rng, shrinkage=look.shrinkage, openness=look.openness)
    side = 2 * ceil((wall.max() + 12) / um_per_px)
    tubule, ground = Canvas(side, um_per_px, look, rng), Canvas(side, um_per_px, look, rng)
    tubule.tubule(anatomy)
    ground.interstitium()
    bare = 255 * (cv2.resize(rng.random((5, 5)), (side, side), interpolation=cv2.INTER_CUBIC) > 0.5).astype(np.uint8)
    fill_outline(bare, um_per_px, (wall + look.gap_um / 2)[:, None] * RAYS, 255)
    light = np.minimum(tubule.transmitted(), np.maximum(ground.transmitted(), bare[..., None]))
    pixels = _exposed(light, look, _sensor_noise(side, look, rng))

    layers, nuclei = np.zeros((side, side), np.uint8), np.zeros((side, side), np.uint16)
    for layer, depth in ((Layer.BASAL, 0), (Layer.ROUND, anatomy.basal_depth), (Layer.INNER, anatomy.round_depth)):
        fill_outline(layers, um_per_px, anatomy.at(ANGLES, depth), layer)
    for number, each in enumerate(anatomy.nuclei, 1):
        draw_ellipse(nuclei, um_per_px, each[1:6], (number,))
    kinds = np.array([0, *(each.kind for each in anatomy.nuclei)], np.uint8)
    return DrawnTubule(pixels, _parts(anatomy, side, um_per_px), layers, nuclei, kinds)


@dataclass(frozen=True)
class Tubule:
    """In the section's pixels. `radii` are the long and the short one, before neighbours flatten it."""

    centre: tuple[int, int]
    radii: tuple[float, float]
    stage: str


class Section:
    """Tubule n of `truth` is `tubules[n - 1]`. A seed gives the same section at every pixel size.

    `size` is (width, height), with the section in the middle. `shares` says how common each stage is, and may name
    `SERTOLI_ONLY` and `EPIDIDYMIS`. `oblique` is the share of tubules that are cut at a slant.
    """

    def __init__(
        self,
        tubules: int,
        um_per_px: float,
        seed: int,
        *,
        size: tuple[int, int] | None = None,
        shares: dict[str, float] | None = None,
        oblique: float = 0.1,
        look: Look | None = None,
    ) -> None:
        rng = np.random.default_rng(seed)
        self.um_per_px, self.look, self._seed = um_per_px, look or Look.random(rng), seed
        centres, radii, self._walls = pack(tubules, self.look.gap_um, oblique, rng)
        shares = shares or {stage: PUBLISHED_SHARES[stage] for stage in STAGES}
        stages = rng.choice(list(shares), tubules, p=np.array(list(shares.values())) / sum(shares.values()))
        outlines = centres[:, None] + self._walls[..., None] * RAYS
        low, high = outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))
        self.width, self.height = map(ceil, size or (high - low + 2 * _MARGIN_UM) / um_per_px)
        places = np.rint((centres - (low + high) / 2) / um_per_px + (self.width / 2, self.height / 2)).astype(int)
        self.tubules = [
            Tubule((x, y), (long, short), str(stage))
            for (x, y), (long, short), stage in zip(places.tolist(), (radii / um_per_px).tolist(), stages, strict=True)
        ]
        self._reaches = np.ceil((self._walls.max(axis=1) + 3) / um_per_px).astype(int).tolist()
        self._grain = max(1, round(_GROUND_UM / um_per_px))
        self._anatomy = lru_cache(maxsize=512)(self._plan)
        self._light = lru_cache(maxsize=48)(self._paint)  # a row of tiles

    def region(self, x: int, y: int, width: int, height: int) -> Array:
        """RGB. Regions join without seams."""
        light: Array = np.full((height, width, 3), 255, np.uint8)
        bare = self._bare(x, y, width, height)
        if bare.min() < 255:
            light = _repeated(self._ground, x, y, width, height)
            light = cv2.add(light, cv2.multiply(~light, cv2.merge([bare] * 3), scale=1 / 255))
        for index, here, there in self._within(x, y, width, height):
            light[here] = cv2.min(light[here], self._light(index)[there])
        return _exposed(light, self.look, _repeated(self._noise, x, y, width, height))

    def truth(self, x: int, y: int, width: int, height: int) -> tuple[Array, Array]:
        """The tubules' numbers (int32), and the parts (uint8: 1 epithelium, 2 lumen)."""
        ids, parts = np.zeros((height, width), np.int32), np.zeros((height, width), np.uint8)
        for index, here, there in self._within(x, y, width, height):
            own = _parts(self._anatomy(index), 2 * self._reaches[index], self.um_per_px)[there]
            ids[here][own > 0], parts[here][own > 0] = index + 1, own[own > 0]
        return ids, parts

    def _within(self, x: int, y: int, width: int, height: int) -> Iterator[tuple[int, Window, Window]]:
        """Each tubule that reaches into a region, and where they overlap: in the region, and in the tubule's square."""
        for index, (tubule, reach) in enumerate(zip(self.tubules, self._reaches, strict=True)):
            left, top = tubule.centre[0] - reach - x, tubule.centre[1] - reach - y
            x0, y0, x1, y1 = max(left, 0), max(top, 0), min(left + 2 * reach, width), min(top + 2 * reach, height)
            if x0 < x1 and y0 < y1:
                yield index, np.s_[y0:y1, x0:x1], np.s_[y0 - top : y1 - top, x0 - left : x1 - left]

    def _plan(self, index: int) -> Anatomy:
        rng, look = np.random.default_rng([self._seed, 1, index]), self.look
        stage = self.tubules[index].stage
        return anatomy_of(stage, self._walls[index], rng, shrinkage=look.shrinkage, openness=look.openness)

    def _paint(self, index: int) -> Array:
        rng = np.random.default_rng([self._seed, 2, index])
        canvas = Canvas(2 * self._reaches[index], self.um_per_px, self.look, rng)
        canvas.tubule(self._anatomy(index))
        return canvas.transmitted()

    @cached_property
    def _ground(self) -> Array:
        rng = np.random.default_rng([self._seed, 3])
        canvas = Canvas(ceil(_REPEAT_UM / self.um_per_px), self.um_per_px, self.look, rng)
        canvas.interstitium()
        return canvas.transmitted()

    @cached_property
    def _noise(self) -> Array:
        return _sensor_noise(509, self.look, np.random.default_rng([self._seed, 4]))

    @cached_property
    def _bare_map(self) -> Array:
        """255 where there is neither capsule nor tissue between tubules. A pixel spans `_grain` of the section's."""
        rng, um = np.random.default_rng([self._seed, 5]), self._grain * self.um_per_px
        free = np.ones((ceil(self.height / self._grain), ceil(self.width / self._grain)), np.uint8)
        outlines = [
            np.rint(np.divide(tubule.centre, self._grain) - 0.5 + wall[:, None] * RAYS / um).astype(np.int32)
            for tubule, wall in zip(self.tubules, self._walls, strict=True)
        ]
        for outline in outlines:
            cv2.fillPoly(free, [outline], (0,))
        hull = cv2.convexHull(np.concatenate(outlines))
        tissue: Array = cv2.fillPoly(np.zeros_like(free), [hull], (1,))
        knots = rng.random([max(2, round(side * um / 70)) for side in free.shape], np.float32)
        tissue &= cv2.resize(knots, free.shape[::-1], interpolation=cv2.INTER_CUBIC) < rng.uniform(0.45, 1)
        tissue &= cv2.distanceTransform(free, cv2.DIST_L2, 3) * um > self.look.gap_um / 2
        cv2.polylines(tissue, [hull], True, (1,), max(1, round(24 / um)))
        bare: Array = 255 - 255 * (tissue & free)
        return bare

    def _bare(self, x: int, y: int, width: int, height: int) -> Array:
        grain, whole = self._grain, self._bare_map
        rows, columns = (np.arange(at // grain - 1, (at + span) // grain + 2) for at, span in ((y, height), (x, width)))
        coarse = whole.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        fine = cv2.resize(coarse, None, fx=grain, fy=grain, interpolation=cv2.INTER_LINEAR_EXACT)
        return np.ascontiguousarray(fine[grain + y % grain :, grain + x % grain :][:height, :width])


def _parts(anatomy: Anatomy, side: int, um_per_px: float) -> Array:
    parts = np.zeros((side, side), np.uint8)
    for part, radii in ((EPITHELIUM, anatomy.wall), (LUMEN, anatomy.lumen)):
        fill_outline(parts, um_per_px, (radii - um_per_px / 2)[:, None] * RAYS, part)
    return parts


def _repeated(pattern: Array, x: int, y: int, width: int, height: int) -> Array:
    rolled = np.roll(pattern, (-y, -x), (0, 1))[:height, :width]
    return cv2.copyMakeBorder(rolled, 0, height - rolled.shape[0], 0, width - rolled.shape[1], cv2.BORDER_WRAP)


def _sensor_noise(side: int, look: Look, rng: Generator) -> Array:
    noise: Array = np.rint(rng.standard_normal((side, side, 3), np.float32) * look.noise).astype(np.int8)
    return noise


def _exposed(light: Array, look: Look, noise: Array) -> Array:
    levels = np.rint(np.arange(256)[:, None, None] * np.divide(look.white, 255)).astype(np.uint8)
    return cv2.add(cv2.LUT(light, levels), noise, dtype=cv2.CV_8U)
