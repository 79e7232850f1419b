"""Where a tubule's cells lie at each point of the cycle, after table 2 of Xu et al. (2021). Lengths are in µm.

A phase runs from 1 to 13, and its whole part is the stage.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.stages import STAGES
from appliance.imaging.frame import Array

SERTOLI_ONLY, EPIDIDYMIS = "Sertoli only", "epididymis"
ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
RAYS = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
_PHASES = dict(zip(STAGES, ((1, 6), (6, 7), (7, 8.3), (8.3, 9), (9, 13)), strict=True))
_OVERLAP = 0.05  # of a stage, by which a tubule may look older or younger than it is called


class Nucleus(NamedTuple):
    """Stain is relative to the look's: `fill` is even, `clumps` are coarse, and `dot` is a nucleolus's radius."""

    kind: Kind
    x: float
    y: float
    long: float
    short: float
    angle: float
    fill: float
    clumps: float = 0
    dot: float = 0


@dataclass
class Anatomy:
    """`wall` and `lumen` are radii at `ANGLES`. Depths run from 0 at the wall to 1 at the lumen, `height` in."""

    wall: Array
    lumen: Array
    height: float
    basal_depth: float = 1
    round_depth: float = 1
    tails: int = 0
    residual_bodies: int = 0
    nuclei: list[Nucleus] = field(default_factory=list)

    def at(self, angles: Array, depths: Array | float) -> Array:
        wall, lumen = (np.interp(angles, ANGLES, each, period=2 * np.pi) for each in (self.wall, self.lumen))
        points: Array = np.maximum(wall + depths * (lumen - wall), 0)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        return points

    def around(self, count: int, rng: Generator) -> Array:
        """Random angles, even along the wall."""
        rays: Array = rng.choice(ANGLES, count, p=self.wall / self.wall.sum())
        return rays + rng.uniform(0, ANGLES[1], count)


def waves(rng: Generator, lowest: int, highest: int) -> Array:
    """A smooth closed wiggle of unit spread."""
    orders = np.arange(lowest, highest + 1)[:, None]
    sizes, shifts = rng.normal(size=orders.shape) / orders, rng.uniform(0, 2 * np.pi, orders.shape)
    wiggle: Array = (sizes * np.cos(orders * ANGLES + shifts)).sum(axis=0)
    return np.asarray(wiggle / wiggle.std())


def ellipse(radii: tuple[float, float], angle: float) -> Array:
    reach: Array = 1 / np.hypot(np.cos(ANGLES - angle) / radii[0], np.sin(ANGLES - angle) / radii[1])
    return reach


def anatomy_of(stage: str, wall: Array, rng: Generator, *, shrinkage: float, openness: float) -> Anatomy:
    """`shrinkage` scales the nuclei, as fixatives do, and `openness` the lumen."""
    phase = (rng.uniform(*_PHASES[stage]) + rng.normal(0, _OVERLAP) - 1) % 12 + 1 if stage in _PHASES else 0
    share = np.interp(phase, (0, 1, 5.5, 7.2, 9, 11, 13), (0.5, 0.24, 0.27, 0.36, 0.39, 0.35, 0.28))
    across = np.maximum(wall.mean() + 0.5 * (wall - wall.mean()), 1)
    height = float(across.min() * (1 - np.clip(share * openness * rng.lognormal(0, 0.11), 0.04, 0.62)))
    lumen = np.maximum(wall - height * np.sqrt(wall / across.min()), 0.06 * wall)
    lumen *= 1 + 0.06 * waves(rng, 2, 6) + (stage != EPIDIDYMIS) * rng.uniform(0.01, 0.05) * waves(rng, 9, 40)
    anatomy = Anatomy(wall, np.minimum(lumen, 0.8 * wall), height)
    filling = _Filling(anatomy, rng, shrinkage)
    if stage == EPIDIDYMIS:
        filling.duct()
    elif stage == SERTOLI_ONLY:
        filling.sertoli(rng.uniform(4, 8), rng.uniform(7, 20))
    else:
        filling.germ_cells(phase)
    return anatomy


class _Filling:
    def __init__(self, anatomy: Anatomy, rng: Generator, shrinkage: float) -> None:
        self._anatomy, self._rng, self._shrinkage = anatomy, rng, shrinkage
        self._hundreds = float(anatomy.wall.mean()) * 2 * np.pi / 100  # of µm of wall

    def sertoli(self, density: float, deepest: float) -> None:
        self._scatter(Kind.SERTOLI, density, (4.5, deepest), 4.1, stretch=1.25, fill=0.14, clumps=0.05, dot=1.25)

    def duct(self) -> None:
        rng, height = self._rng, self._anatomy.height
        stretch, fill = rng.uniform(1.05, 2.1), rng.uniform(0.25, 0.8)
        depths = 8, max(9, height * rng.uniform(0.2, 0.5))
        self._scatter(Kind.OTHER, 45, depths, rng.uniform(2.6, 4), stretch, fill, 0.25, 0.5, turn=0, room=1 / stretch)
        self._scatter(Kind.OTHER, 5, (2, 4), 2.6, 1.4, fill, 0.2)
        count = int(rng.choice([0, 150, 500]))
        self._heads(self._anatomy.around(count, rng), 1.2 + rng.random(count) ** 2, 3, 2.4, 0.9)
        self._anatomy.tails = count // 5

    def germ_cells(self, phase: float) -> None:
        def by_phase(*knots: tuple[float, float], spread: float = 0.0) -> float:
            phases, values = np.array(knots).T
            return float(np.interp(phase, phases, values) * self._rng.lognormal(0, spread))

        anatomy, rng = self._anatomy, self._rng
        self.sertoli(rng.uniform(1.5, 3), 7)
        self._scatter(
            Kind.SPERMATOGONIUM if phase < 11 else Kind.SPERMATOCYTE,
            by_phase((1, 0.7), (4, 1.4), (5.8, 2.4), (6.2, 3.4), (6.9, 4), (7.1, 7.5), (13, 7.5), spread=0.15),
            (4, 6.5),
            by_phase((1, 3.1), (5.8, 3), (6.2, 3.6), (6.9, 3.6), (7.1, 2.95), (8.3, 3.05), (9, 3.3), (13, 3.6)),
            stretch=1.15 if phase < 7 else 1.03,
            fill=by_phase((1, 0.5), (6.9, 0.55), (7.1, 0.68), (8.2, 0.68), (8.6, 0.58), (13, 0.55), spread=0.2),
            clumps=by_phase((1, 0.25), (7, 0.35), (8.2, 0.4), (9, 0.55), (13, 0.7), spread=0.3),
        )
        radius = by_phase((1, 3.6), (5.5, 4.1), (7, 4.8), (9, 5.2), (12, 5.8), spread=0.03)
        nearest = by_phase((1, 5.5), (5, 7), (7, 10), (9, 12))
        furthest = by_phase((1, 11), (5, 15), (7, 21), (9, 25), (11, 32), spread=0.08)
        furthest = max(furthest * min(anatomy.height / 64, 1), nearest + 3)
        dividing = rng.uniform(0.3, 0.9) if phase >= 12 else 0
        fill, clumps = by_phase((1, 0.42), (6, 0.28), (11, 0.14), spread=0.2), by_phase((1, 0.9), (11, 0.65))
        self._scatter(Kind.SPERMATOCYTE, 3 * dividing, (14, max(furthest + 5, 14)), 3, 1.5, 0.8, 0.9, room=2)
        self._scatter(Kind.SPERMATOCYTE, 5 * dividing, (14, furthest + 8), 4.2, 1.02, 0.18, 0.4, 0.8)
        density = rng.uniform(7, 11) * (1 - dividing)
        self._scatter(Kind.SPERMATOCYTE, density, (nearest, furthest), radius, 1.06, fill, clumps)
        anatomy.basal_depth = anatomy.round_depth = min((furthest + 0.8 * radius) / anatomy.height, 0.8)
        if phase < 10.3:
            inmost = by_phase((1, 0.62), (5.7, 0.7), (6.3, 0.73), (7.2, 0.78), (8.4, 0.8), (9, 0.88), spread=0.05)
            anatomy.round_depth = max(min(inmost + 3.5 / anatomy.height, 0.95), anatomy.basal_depth)
            depths = furthest + 2, max(inmost * anatomy.height, furthest + 10)
            if phase < 9:
                radius = by_phase((1, 3.5), (4, 3.3), (9, 3.25), spread=0.03)
                self._scatter(
                    Kind.ROUND_SPERMATID, rng.uniform(19, 32), depths, radius, 1.03, 0.14, 0.1, 0.9, room=1.04
                )
            else:
                radius, stretch = by_phase((9, 2.7), (10.3, 2.1)), by_phase((9, 1.2), (10.3, 1.6))
                fill = by_phase((9, 0.3), (10.3, 0.55))
                self._scatter(Kind.ELONGATING_SPERMATID, 21, depths, radius, stretch, fill, 0.08, 0.6, turn=0, room=1.3)
        if not 8.7 < phase < 10.3:
            count = by_phase((8.2, 15), (8.35, 6), (8.7, 1), (10.3, 15), spread=0.25) * self._hundreds
            depth = by_phase(
                (1, 0.68), (3, 0.6), (5, 0.5), (5.8, 0.62), (6.2, 0.86), (7.1, 0.94), (8.7, 1.04), (10.3, 0.7)
            )
            scatter = by_phase((1, 0.1), (5, 0.15), (5.8, 0.14), (6.2, 0.06), (7.1, 0.055), (8.7, 0.05), (10.3, 0.08))
            bundled = not 6.2 < phase < 9
            bundle = rng.integers(0, round(count / (4.5 if bundled else 1)) + 1, round(count))
            places = rng.uniform(0, 2 * np.pi) + np.arange(round(count) + 1) * np.pi * (3 - np.sqrt(5))
            angles = places[bundle] + rng.normal(0, 0.05, len(bundle))
            head_depths = depth + scatter * (
                rng.normal(size=round(count) + 1)[bundle] + rng.normal(0, 0.6, len(bundle))
            )
            stain = by_phase((9, 1), (10.3, 0.6), (12, 0.95))
            self._heads(angles, head_depths, 0.22 if bundled else 0.45, 3.8 if bundled else 3.1, stain)
        anatomy.tails = round(by_phase((1, 25), (6, 50), (7.1, 170), (8.2, 190), (8.7, 15), (13, 15), spread=0.4))
        anatomy.residual_bodies = round(by_phase((6.7, 0), (7.5, 70), (8.6, 90), (9.6, 0), spread=0.3))

    def _heads(self, angles: Array, depths: Array, disorder: float, length: float, stain: float) -> None:
        """Heads are flat: seen from the edge they are thin and dark, from the side broad and pale."""
        rng = self._rng
        for (x, y), angle in zip(self._anatomy.at(angles, depths).tolist(), angles.tolist(), strict=True):
            side = rng.random() ** 1.5
            long, short = length * rng.uniform(0.55, 1.35) * self._shrinkage, 0.5 + 0.85 * side
            fill = stain * (1.25 - 0.7 * side) * rng.uniform(0.7, 1.15)
            self._anatomy.nuclei.append(
                Nucleus(Kind.ELONGATED_SPERMATID, x, y, long, short, angle + rng.normal(0, disorder), fill)
            )

    def _scatter(
        self,
        kind: Kind,
        density: float,
        depths: tuple[float, float],
        radius: float,
        stretch: float,
        fill: float,
        clumps: float,
        dot: float = 0,
        *,
        turn: float = np.pi / 2,
        room: float = 1.1,
    ) -> None:
        """Up to `density` nuclei to 100 µm of wall, wherever there is room. `turn` is their angle to the radius."""
        anatomy, rng, radius = self._anatomy, self._rng, radius * self._shrinkage
        wanted, middle = rng.poisson(density * self._hundreds), int(anatomy.wall.max()) + 2
        taken = np.zeros((2 * middle, 2 * middle), np.uint8)
        for each in anatomy.nuclei:
            cv2.circle(taken, (int(each.x + middle), int(each.y + middle)), round(each.short + radius), 1, -1)
        angles = anatomy.around(10 * wanted, rng)
        points = anatomy.at(angles, np.minimum(rng.uniform(*depths, len(angles)) / anatomy.height, 0.95))
        for (x, y), angle in zip(points.tolist(), angles.tolist(), strict=True):
            if not wanted or taken[int(y + middle), int(x + middle)]:
                continue
            wanted -= 1
            cv2.circle(taken, (int(x + middle), int(y + middle)), round(2 * radius * room), 1, -1)
            cut = 1 - 0.4 * rng.random() ** 4  # the section grazes some nuclei
            size, long = radius * cut * rng.lognormal(0, 0.05), stretch * rng.lognormal(0, 0.04)
            stain, own_dot = cut * rng.lognormal(0, 0.17), dot * rng.uniform(0.7, 1.25) * (rng.random() < 0.85 * cut)
            direction = angle + turn + rng.normal(0, 0.25 if stretch > 1.3 else 0.6)
            anatomy.nuclei.append(
                Nucleus(kind, x, y, size * long, size / long, direction, fill * stain, clumps * stain, own_dot)
            )
