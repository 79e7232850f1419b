"""Random optics: how live cells, dead cells and debris look in one simulated field."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from appliance.simulation.cells import DEBRIS, CellLook, Colour


def live_look(rng: Generator) -> CellLook:
    uniform = rng.uniform
    turn, relief = uniform(0, 7), uniform(0.05, 0.35) * (rng.random() < 0.3)
    common = CellLook(
        spot_radius=uniform(0.25, 0.6),
        halo_width=uniform(0.1, 0.3),
        grain=uniform(0, 0.12),
        grain_size=uniform(0.1, 0.35),
        relief=(relief * np.cos(turn), relief * np.sin(turn)),
        softness=uniform(0.04, 0.15),
        elongation=rng.choice([0.03, 0.06, 0.14]),
        roughness=rng.choice([0.005, 0.015, 0.035]),
    )
    kind = rng.choice(["lens", "thin", "phase", "dark", "bright"], p=[0.42, 0.3, 0.14, 0.09, 0.05])
    body, spot, rim, rim_width, halo = {
        "lens": (uniform(-0.3, 0.25), uniform(0, 0.7), -uniform(0.25, 1.3), uniform(0.12, 0.35), uniform(0, 0.2)),
        "thin": (uniform(-0.1, 0.15), uniform(-0.12, 0.12), -uniform(0.15, 0.8), uniform(0.05, 0.13), uniform(0, 0.2)),
        "phase": (uniform(-0.2, 0.6), uniform(-0.4, 0.4), uniform(-0.2, 0.6), uniform(0.12, 0.3), uniform(0.1, 0.4)),
        "dark": (-uniform(0.25, 0.6), uniform(0, 0.35), -uniform(0.05, 0.3), uniform(0.15, 0.3), uniform(0, 0.1)),
        "bright": (uniform(0.3, 0.8), uniform(0, 0.3), uniform(-0.1, 0.3), uniform(0.1, 0.3), uniform(0, 0.1)),
    }[kind]
    # Live cells keep the blue medium out, so they look yellow against it.
    tint = uniform(0, 0.2) * np.array([1, 0.7, -1.2]) * (rng.random() < 0.6) + rng.normal(0, 0.02, 3)
    return replace(common, body=_colour(body + tint), spot=spot, rim=rim, rim_width=rim_width, halo=halo)


def dead_look(live: CellLook, rng: Generator) -> CellLook:
    uniform = rng.uniform
    trypan, methylene, erythrosin = (1, 0.85, uniform(0.1, 0.6)), (1.5, 0.55, 0.3), (0.15, 1, 0.45)
    absorbed = np.array([trypan, methylene, erythrosin][rng.choice(3, p=[0.75, 0.18, 0.07])])
    return replace(
        live,
        body=_colour(-uniform(0.25, 1.1) * absorbed),
        spot=uniform(-0.3, 0.05),
        rim=min(live.rim, 0) * uniform(0, 0.5),
        halo=live.halo * uniform(0, 0.7),
        grain=uniform(0.03, 0.18),
        roughness=uniform(0.01, 0.05),
    )


def debris_look(rng: Generator) -> CellLook:
    body = -rng.uniform(0.2, 1.1) * np.array([(1, 1, 1), (1, 0.85, 0.4), (0.5, 0.9, 1.2)][rng.integers(3)])
    return replace(DEBRIS, body=_colour(body), rim=-rng.uniform(0, 0.5), grain=rng.uniform(0.1, 0.4))


def varied(look: CellLook, rng: Generator) -> CellLook:
    """One cell's own depth and contents."""
    strength = float(np.exp(rng.normal(0, 0.18)))
    return replace(
        look,
        body=_colour(strength * np.array(look.body)),
        spot=look.spot * rng.uniform(0.5, 1.3),
        rim=look.rim * strength,
        rim_width=look.rim_width * rng.uniform(0.8, 1.25),
        grain=look.grain * rng.uniform(0.4, 1.6),
    )


def _colour(values: np.ndarray) -> Colour:
    return float(values[0]), float(values[1]), float(values[2])
