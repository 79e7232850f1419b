"""Packs tubules into an oval section, where they flatten one another. Lengths are in µm."""

import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from appliance.simulation.testis_anatomy import ANGLES, RAYS, ellipse, waves

_NEIGHBOURS = 14


def pack(count: int, gap: float, oblique: float, rng: Generator) -> tuple[Array, Array, Array]:
    """Each tubule's centre, its two radii, and its wall's distance at `ANGLES`."""
    short = rng.uniform(86, 102) * rng.lognormal(0, 0.06, count)
    long = short * np.where(rng.random(count) < oblique, rng.uniform(1.7, 2.6, count), rng.uniform(1, 1.25, count))
    walls = np.array([ellipse(radii, rng.uniform(0, np.pi)) for radii in zip(long, short, strict=True)])
    turns, oval = np.arange(count) * np.pi * (3 - np.sqrt(5)), rng.uniform(1, 1.15)  # a sunflower's seeds
    spiral = np.sqrt(np.cumsum(long * short) - long[0] * short[0] / 2)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    centres = spiral * (1 / oval, oval) + rng.normal(0, 15, (count, 2))
    near = np.argsort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1 : _NEIGHBOURS + 1]
    own = np.arange(count)[:, None]

    def contacts() -> tuple[Array, Array, Array, Array]:
        """To each neighbour: the direction, the distance, and how far each of the two reaches along it."""
        apart = centres[near] - centres[:, None]
        distances = np.linalg.norm(apart, axis=2)
        rays = np.rint(np.arctan2(apart[..., 1], apart[..., 0]) / ANGLES[1]).astype(int) % len(ANGLES)
        return apart / distances[..., None], distances, walls[own, rays], walls[near, rays]

    for _ in range(80):
        directions, distances, mine, theirs = contacts()
        centres -= 0.3 * (np.maximum(0.96 * (mine + theirs) + gap - distances, 0)[..., None] * directions).sum(axis=1)
    directions, distances, mine, theirs = contacts()
    borders = distances * mine / (mine + theirs) - gap / 2
    limits = (borders[..., None] / np.maximum(directions @ RAYS.T, 1e-3)).min(axis=1, initial=np.inf)
    flattened = np.minimum(walls * [1.04 + 0.02 * waves(rng, 3, 7) for _ in range(count)], limits)
    rounded = np.mean([np.roll(flattened, shift, axis=1) for shift in range(-4, 5)], axis=0)
    return centres, np.c_[long, short], np.minimum(rounded, limits)
