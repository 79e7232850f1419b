"""Draws cells and debris as factors on the light that passes: 1 is the background."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.imaging.frame import Array

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class CellLook:
    """How one kind of cell looks under one set of optics. Contrasts are natural logs; lengths are in radii."""

    body: Colour = (0.10, 0.10, -0.05)
    spot: float = 0.25  # a round cell is a lens, and gathers light into its middle
    spot_radius: float = 0.45
    rim: float = -0.9
    rim_width: float = 0.15
    halo: float = 0.08
    halo_width: float = 0.2
    grain: float = 0.08
    grain_size: float = 0.15
    relief: tuple[float, float] = (0.0, 0.0)  # oblique light brightens one side
    softness: float = 0.07
    elongation: float = 0.06
    roughness: float = 0.015


LIVE = CellLook()
STAINED = CellLook(body=(-1.0, -0.8, -0.3), spot=0.0, rim=-0.25, halo=0.02, grain=0.15, roughness=0.04)
DEBRIS = CellLook(body=(-0.6, -0.6, -0.45), spot=0.0, rim=-0.2, halo=0.0, grain=0.3, elongation=0.4, roughness=0.11)


def cell_contrast(look: CellLook, diameter: float, offset: tuple[float, float], rng: np.random.Generator) -> Array:
    """A square (side, side, 3) patch of log contrast, the cell `offset` pixels from its middle."""
    radius = diameter / 2
    stretch = float(np.exp(abs(rng.normal(0, look.elongation))))
    half = int(radius * stretch * (1.25 + 2 * look.halo_width + 2 * look.softness + 2 * look.roughness)) + 2
    steps = np.arange(-half, half + 1, dtype=np.float32)
    x, y = (steps[None, :] - offset[0]) / radius, (steps[:, None] - offset[1]) / radius
    turn = rng.uniform(0, np.pi)
    cos, sin = float(np.cos(turn)), float(np.sin(turn))
    along, across = (x * cos + y * sin) / stretch, (y * cos - x * sin) * stretch
    bearing = np.arctan2(across, along)
    outline = 1 + sum(look.roughness * rng.normal() * np.cos(k * bearing + rng.uniform(0, 7)) for k in (3, 4, 5))
    distance = np.hypot(along, across) / np.maximum(outline, 0.3)

    pixel = 0.45 / radius  # nothing is drawn sharper than a pixel
    inside = 0.5 - 0.5 * np.tanh((distance - 0.95) / max(look.softness, pixel))
    rim_width = float(np.hypot(look.rim_width, pixel))
    rim = look.rim * look.rim_width / rim_width * _bump(distance - 1 + look.rim_width, rim_width)
    halo = look.halo * _bump(distance - 1 - look.halo_width, max(look.halo_width, pixel))
    spot = look.spot * _bump(distance, look.spot_radius)
    grains = int(np.clip(2 * half / (radius * look.grain_size), 3, 2 * half))
    grain = cv2.resize(rng.standard_normal((grains, grains), np.float32), distance.shape, interpolation=cv2.INTER_CUBIC)
    relief = (x * look.relief[0] + y * look.relief[1]) * _bump(distance - 0.8, 0.3)
    grey = rim + halo + spot + relief + look.grain * grain * inside
    contrast: Array = (grey[..., None] + inside[..., None] * np.array(look.body, np.float32)).astype(np.float32)
    return contrast


def draw_cell(
    canvas: Array, centre: tuple[float, float], diameter: float, look: CellLook, rng: np.random.Generator
) -> None:
    """Multiply a cell into a float32 RGB `canvas`. Pixel 0 spans 0 to 1; the cell may lie partly outside."""
    column, row = int(np.floor(centre[0])), int(np.floor(centre[1]))
    contrast = cell_contrast(look, diameter, (centre[0] - column - 0.5, centre[1] - row - 0.5), rng)
    multiply_patch(canvas, np.exp(contrast), column, row)


def multiply_patch(canvas: Array, patch: Array, column: int, row: int) -> None:
    """Multiply `patch` into `canvas`, its middle pixel at (column, row)."""
    top, left = row - patch.shape[0] // 2, column - patch.shape[1] // 2
    target = canvas[max(top, 0) : max(top + patch.shape[0], 0), max(left, 0) : max(left + patch.shape[1], 0)]
    if target.size:
        target *= patch[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]


def _bump(distance: Array, width: float) -> Array:
    bump: Array = np.exp(-0.5 * np.square(distance / (0.85 * width)))
    return bump
