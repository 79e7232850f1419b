"""Paints tubules and the tissue between them in haematoxylin and eosin."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.testis.anatomy import Kind
from appliance.imaging.frame import Array
from appliance.simulation.testis_anatomy import ANGLES, RAYS, Anatomy, Nucleus

_SHIFT = 4  # OpenCV draws at sixteenths of a pixel
_UNIT = 100  # a canvas's level for a usual amount of stain
_FINEST, _COARSEST, _RESOLVED = 0.36, 2.0, 1.0  # µm a pixel of a canvas


@dataclass(frozen=True)
class Look:
    """One laboratory's fixative, stain and camera. Stains are optical densities of red, green and blue."""

    haematoxylin: tuple[float, ...] = (0.95, 1.2, 0.55)
    eosin: tuple[float, ...] = (0.11, 0.33, 0.16)
    white: tuple[float, ...] = (246, 244, 247)
    blue_cytoplasm: float = 0.08
    pale_nuclei: float = 1.0  # the stain of round spermatids, against the usual
    heads: float = 0.9  # and of elongated ones
    clumping: float = 0.9  # the share of chromatin that the fixative leaves in clumps
    streaks: float = 0.3
    rim: float = 0.2
    grain: float = 0.12
    cracks: float = 0.2
    halos: float = 0.2
    shrinkage: float = 1.0
    openness: float = 1.0
    gap_um: float = 4.0
    blur_um: float = 0.3
    noise: float = 2.0

    @classmethod
    def random(cls, rng: Generator) -> "Look":
        def varied(usual: tuple[float, ...], overall: float, each: float) -> tuple[float, ...]:
            return tuple((usual * rng.lognormal(rng.normal(0, overall), each, 3)).tolist())

        return cls(
            haematoxylin=varied(cls.haematoxylin, 0.3, 0.1),
            eosin=varied(cls.eosin, 0.25, 0.14),
            white=tuple((rng.uniform(232, 252) - rng.uniform(0, 10, 3)).tolist()),
            blue_cytoplasm=rng.uniform(0.02, 0.2),
            pale_nuclei=rng.uniform(0.4, 2.2),
            heads=rng.uniform(0.6, 1.15),
            clumping=min(rng.uniform(0.2, 1.5), 1),
            streaks=rng.random() ** 1.5,
            rim=rng.uniform(0.02, 0.3),
            grain=rng.uniform(0.05, 0.3),
            cracks=rng.random() ** 2,
            halos=0.7 * rng.random() ** 2,
            shrinkage=rng.uniform(0.78, 1.1),
            openness=rng.uniform(0.7, 1.2),
            gap_um=1 + 12 * rng.random() ** 2,
            blur_um=rng.uniform(0.18, 0.5),
            noise=rng.uniform(0.5, 4),
        )


class Canvas:
    """A square of `side` pixels whose middle is (0, 0) µm. Its planes: haematoxylin, eosin, clumps, fine grain."""

    def __init__(self, side: int, um_per_px: float, look: Look, rng: Generator) -> None:
        self._side, self._look, self._rng = side, look, rng
        own = round(side * um_per_px / np.clip(0.8 * um_per_px, _FINEST, _COARSEST))
        self._um = side * um_per_px / own
        self._planes = np.zeros((own, own, 4), np.uint8)

    def tubule(self, anatomy: Anatomy) -> None:
        look, rng, resolved = self._look, self._rng, self._um < _RESOLVED
        self._polygon(anatomy.wall[:, None] * RAYS, look.blue_cytoplasm + 0.08, 1.5)
        self._polygon((anatomy.wall - rng.uniform(0.7, 1.6))[:, None] * RAYS, look.blue_cytoplasm, 1)
        inner = anatomy.at(ANGLES, anatomy.round_depth)
        self._polygon(inner, look.blue_cytoplasm * rng.uniform(0.2, 0.9), rng.uniform(0.9, 1.3))
        if resolved:
            self._strands(anatomy, 260, (0.45, 1), 0.25, 0.02, look.blue_cytoplasm / 2, (0.7 - look.cracks / 2, 1.4))
            pinks = 1 - look.streaks, 1.2 + 1.1 * look.streaks
            self._strands(anatomy, round(350 * look.streaks), (0.4, 0.95), 0.17, 0.01, look.blue_cytoplasm, pinks, 1)
            for each in anatomy.nuclei:
                if each.kind in (Kind.ROUND_SPERMATID, Kind.SPERMATOCYTE, Kind.SPERMATOGONIUM):
                    self._cytoplasm(each)
        self._strands(anatomy, round(40 * look.cracks**2), (0.2, 0.9), 0.4, 0.04, 0, (0, 0.7), width=1.2)
        self._polygon(anatomy.lumen[:, None] * RAYS, 0, 0.02)
        if resolved:  # lobes of cytoplasm fray the lumen's edge
            for x, y in anatomy.at(anatomy.around(60, rng), rng.normal(1, 0.03, 60)).tolist():
                stain = look.blue_cytoplasm / 3, rng.uniform(0.3, 1.2), 0, 0
                self._ellipse(x, y, rng.uniform(1, 4), rng.uniform(0.7, 2), np.arctan2(y, x), stain)
        self._strands(anatomy, anatomy.tails, (0.97, 1.3), 0.4, rng.normal(0, 0.5), rng.uniform(0, 0.12), (0.3, 1.3))
        count = anatomy.residual_bodies
        for x, y in anatomy.at(anatomy.around(count, rng), rng.normal(0.94, 0.05, count)).tolist():
            size = rng.uniform(0.5, 1.4)
            self._ellipse(x, y, size, size, 0, (rng.uniform(0.05, 0.55), rng.uniform(1.3, 2.3), 0, 0))
        for each in anatomy.nuclei:
            self._nucleus(each)
        count = round(anatomy.wall.mean() / 10)
        angles = anatomy.around(count, rng)
        for (x, y), angle in zip(anatomy.at(angles, 0.01).tolist(), angles.tolist(), strict=True):
            self._ellipse(x, y, rng.uniform(3, 6), 0.8, angle + np.pi / 2, (0.6, 1, 0, 0))  # myoid cells

    def interstitium(self) -> None:
        """Leydig cells and a few red cells, all over."""
        look, rng, reach = self._look, self._rng, len(self._planes) * self._um / 2
        self._planes[:] = (_UNIT * look.blue_cytoplasm / 2, _UNIT * rng.uniform(0.6, 1.3), 0, 0)
        places = rng.uniform(-reach, reach, (round(reach**2 / 45), 2)).tolist()
        for x, y in places:
            self._ellipse(x, y, 8, 6, rng.uniform(0, 3), (look.blue_cytoplasm / 2, rng.uniform(0.8, 1.7), 0, 0))
        for x, y in places[::2]:
            long, short = rng.uniform(2.6, 3.8), rng.uniform(1.5, 3)
            self._nucleus(Nucleus(Kind.OTHER, x, y, long, short, rng.uniform(0, 3), rng.uniform(0.2, 0.6), 0.25, 0.6))
        for x, y in places[1::14]:
            self._ellipse(x, y, 2.4, 1.8, rng.uniform(0, 3), (0, 2.5, 0, 0))

    def transmitted(self) -> Array:
        """RGB, with 255 where there is no stain."""
        look = self._look
        blue, pink, clumps, fine = (each.astype(np.float32) / _UNIT for each in cv2.split(self._planes))
        mottle = 1 + look.grain * (self._noise(0.4) + 0.6 * self._noise(1.5)) + 0.05 * self._noise(12)
        if self._um < _RESOLVED:
            mottle *= np.clip(3 * (self._noise(0.8) + 3 - 1.8 * look.cracks), 0.15, 1)
            blue += clumps * np.clip(0.4 + 0.8 * self._noise(self._rng.uniform(0.35, 0.6)), 0, 1.1)
            blue += fine * self._noise(0.35)
        else:
            blue += 0.45 * clumps
        stains = cv2.merge([blue * (0.6 + 0.4 * mottle), pink * mottle])
        light = cv2.exp(cv2.transform(np.maximum(stains, 0), -np.array([look.haematoxylin, look.eosin]).T))
        light = cv2.GaussianBlur(cv2.convertScaleAbs(light, alpha=255), (0, 0), max(look.blur_um / self._um, 0.4))
        shrinking = len(light) > self._side
        return cv2.resize(light, (self._side,) * 2, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)

    def _cytoplasm(self, nucleus: Nucleus) -> None:
        look, size = self._look, nucleus.long + self._rng.uniform(1.6, 2.8)
        shade = self._rng.lognormal(0, 0.08)
        for radius, stain in ((size + 0.6, 1 - look.halos * self._rng.uniform(0.3, 1.4)), (size, shade)):
            self._ellipse(nucleus.x, nucleus.y, radius, radius, 0, (look.blue_cytoplasm * stain, stain, 0, 0))

    def _nucleus(self, nucleus: Nucleus) -> None:
        kind, x, y, long, short, angle, fill, clumps, dot = nucleus
        look, rng = self._look, self._rng
        is_pale = kind in (Kind.ROUND_SPERMATID, Kind.SERTOLI)
        fill = fill * (look.pale_nuclei if is_pale else 1) + 0.7 * look.blue_cytoplasm
        fill, clumps = fill + 0.4 * clumps * (1 - look.clumping), clumps * look.clumping
        if self._um >= _RESOLVED:
            self._ellipse(x, y, long, short, angle, (fill, 0.8, clumps, 0))
            return
        if kind == Kind.ELONGATED_SPERMATID:  # it tapers, and fades where it leaves the focus
            fill *= look.heads
            self._ellipse(x, y, long * 1.1, short * 1.15, angle, (0.55 * fill + 0.3 * look.blue_cytoplasm, 0.9, 0, 0))
            self._ellipse(x, y, long * 0.75, short * 0.8, angle + rng.normal(0, 0.1), (fill, 0.8, 0, 0))
            return
        rim = look.rim * rng.uniform(0.4, 1.3) * (0.3 if kind == Kind.SPERMATOCYTE else 1)
        self._ellipse(x, y, long, short, angle, (fill + rim, 0.9, clumps, 0.05))
        inside = fill * (1 - 0.4 * look.clumping * (kind == Kind.SPERMATOCYTE)), 0.75 - 0.4 * look.cracks, clumps, 0.07
        self._ellipse(x, y, long - 0.5, short - 0.5, angle, inside)
        for size in (dot, dot * rng.uniform(-0.8, 0.7)):
            if size > 0.25:
                across, down = rng.normal(0, short * (0.14 if size == dot else 0.35), 2)
                stain = fill + rng.uniform(0.35, 0.8), 1.8 if kind == Kind.SERTOLI else 1, 0, 0
                self._ellipse(x + across, y + down, size * 1.1, size * 0.9, angle, stain)

    def _strands(
        self,
        anatomy: Anatomy,
        count: int,
        starts: tuple[float, float],
        length: float,
        swirl: float,
        blue: float,
        pinks: tuple[float, float],
        width: float = 0.4,
    ) -> None:
        """Lines that run inwards: tails, streaks of cytoplasm and cracks."""
        rng, steps = self._rng, np.linspace(0, 1, 5)
        count = round(count * min(1, 1.5 * width / self._um))
        bends = (swirl + rng.normal(0, 0.03 + abs(swirl) / 3, (count, 1))) * steps**2
        angles = anatomy.around(count, rng)[:, None] + bends + rng.normal(0, 0.01, bends.shape)
        depths = rng.uniform(*starts, (count, 1)) + length * rng.uniform(0.3, 1.2, (count, 1)) * steps
        for line in self._fixed(anatomy.at(angles.ravel(), depths.ravel())).reshape(count, len(steps), 2):
            stain = _UNIT * blue, _UNIT * rng.uniform(*pinks), 0, 0
            cv2.polylines(self._planes, [line], False, stain, max(1, round(width / self._um)), cv2.LINE_AA, _SHIFT)

    def _polygon(self, points: Array, blue: float, pink: float) -> None:
        cv2.fillPoly(self._planes, [self._fixed(points)], (_UNIT * blue, _UNIT * pink, 0, 0), cv2.LINE_8, _SHIFT)

    def _ellipse(self, x: float, y: float, long: float, short: float, angle: float, stain: tuple[float, ...]) -> None:
        draw_ellipse(self._planes, self._um, (x, y, long, short, angle), tuple(_UNIT * each for each in stain))

    def _fixed(self, points: Array) -> Array:
        return _in_sixteenths(points, len(self._planes), self._um)

    def _noise(self, size_um: float) -> Array:
        """Of about unit spread, and less where the canvas is too coarse to show it."""
        side = len(self._planes)
        knots = int(np.clip(side * self._um / (2.2 * size_um), 2, side))
        values = self._rng.standard_normal((knots, knots), np.float32) * min(1.0, 2.2 * size_um / self._um)
        return cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)


def _in_sixteenths(points: Array, side: int, um_per_px: float) -> Array:
    fixed: Array = np.rint((points / um_per_px + (side - 1) / 2) * 2**_SHIFT).astype(np.int32)
    return fixed


def fill_outline(mask: Array, um_per_px: float, points: Array, value: int) -> None:
    cv2.fillPoly(mask, [_in_sixteenths(points, len(mask), um_per_px)], (value,), cv2.LINE_8, _SHIFT)


def draw_ellipse(square: Array, um_per_px: float, shape: tuple[float, ...], value: tuple[float, ...]) -> None:
    x, y, long, short, angle = shape
    middle = (len(square) - 1) / 2
    # OpenCV fills every pixel that the edge touches, which adds about one to each axis.
    axes = max(2 * long / um_per_px - 0.8, 0.1), max(2 * short / um_per_px - 0.8, 0.1)
    cv2.ellipse(square, ((x / um_per_px + middle, y / um_per_px + middle), axes, angle * 180 / np.pi), value, -1)
