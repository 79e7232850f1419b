"""Scenes made up of drawn cells, or of real cut-out ones, on drawn or real backgrounds."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from appliance.imaging.frame import Array
from appliance.simulation.cells import draw_cell, multiply_patch
from appliance.vision.flatten import BACKGROUND
from models.training.cells import clutter, looks
from models.training.cells.scene import DEAD, DIAMETER, UNKNOWN, Scene

SIDE = 256
_CUT_OUT_REACH = 0.8  # of a diameter, from the centre


@dataclass(frozen=True)
class CutOut:
    light: Array
    diameter: float
    dead: float
    size_weight: float


def cut_outs(scene: Scene) -> list[CutOut]:
    """The scene's cells that lie alone on clean background."""
    found = []
    for x, y, diameter, dead, size_weight in scene.cells:
        half = round(_CUT_OUT_REACH * diameter)
        if (
            min(x, y, scene.flat.shape[1] - x, scene.flat.shape[0] - y) <= half
            or diameter > 1.6 * scene.typical_diameter
        ):
            continue
        light = cv2.getRectSubPix(scene.flat, (2 * half + 1,) * 2, (x - 0.5, y - 0.5)).astype(np.float32)
        border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
        level = np.median(border, axis=0)
        if np.abs(border - level).mean(axis=1).max() < 0.14 * BACKGROUND:
            found.append(CutOut(light / level, diameter, dead, size_weight))
    return found


def drawn_scene(rng: Generator, backgrounds: list[Scene]) -> Scene:
    typical = rng.uniform(13, 18)
    canvas, present = _backdrop(rng, typical, backgrounds)
    live = looks.live_look(rng)
    dead = looks.dead_look(live, rng)
    dead_share = rng.choice([0, 0, 0.1, 0.3, 0.6])
    cells = _lay_out(rng, typical, present)
    for cell in cells:
        is_dead = rng.random() < dead_share
        # A cell that is dark by its optics alone cannot be told from a stained one.
        cell[DEAD] = UNKNOWN if max(live.body) < -0.2 and live.spot < 0.3 else is_dead
        draw_cell(canvas, (cell[0], cell[1]), cell[DIAMETER], looks.varied(dead if is_dead else live, rng), rng)
    return _finish(rng, canvas, np.concatenate([present, cells]), typical)


def pasted_scene(rng: Generator, backgrounds: list[Scene], stock: list[CutOut]) -> Scene:
    typical = rng.uniform(13, 18)
    canvas, present = _backdrop(rng, typical, backgrounds)
    under, opaque = canvas.copy(), rng.random() < 0.6
    cells = _lay_out(rng, typical, present)
    reach = rng.uniform(0.48, 0.66)
    for cell in cells[rng.permutation(len(cells))]:
        cut_out = stock[rng.integers(len(stock))]
        _paste(canvas, under if opaque else None, cut_out, cell, reach, rng)
        cells[(cells[:, :2] == cell[:2]).all(axis=1), DEAD:] = cut_out.dead, cut_out.size_weight
    if rng.random() < 0.5:
        _soften_walls(canvas, under, cells, rng.uniform(0.3, 0.8))
    return _finish(rng, canvas, np.concatenate([present, cells]), typical)


def empty_ruling_scene(rng: Generator) -> Scene:
    canvas = np.ones((SIDE, SIDE, 3), np.float32)
    clutter.add_ruling(canvas, 14, rng, any_scale=True)
    canvas = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.3, 2))
    canvas /= np.median(canvas) ** rng.uniform(0, 1)  # dense lines shift what is taken for background
    return Scene((canvas * BACKGROUND).clip(0, 255).astype(np.uint8), np.zeros((0, 5)), 14.0, debris=np.zeros((0, 3)))


def noise_scene(rng: Generator) -> Scene:
    """A camera that sees nothing."""
    grains = int(SIDE / rng.uniform(1, 3))
    noise = rng.standard_normal((grains, grains, rng.choice([1, 3])), np.float32) * np.exp(rng.uniform(0, 4.3))
    noise = cv2.resize(noise, (SIDE, SIDE)).reshape(SIDE, SIDE, -1) + np.full(3, BACKGROUND)
    return Scene(noise.clip(0, 255).astype(np.uint8), np.zeros((0, 5)), 13.0, debris=np.zeros((0, 3)))


def _backdrop(rng: Generator, typical: float, backgrounds: list[Scene]) -> tuple[Array, Array]:
    """A canvas, and the real cells that are already on it."""
    if rng.random() < 0.25:
        scene = backgrounds[rng.integers(len(backgrounds))]
        zoom = max(typical / scene.typical_diameter * rng.uniform(0.85, 1.3), (SIDE + 1) / min(scene.flat.shape[:2]))
        flat = cv2.resize(scene.flat, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        top, left = (rng.integers(length - SIDE + 1) for length in flat.shape[:2])
        cells = scene.cells * (zoom, zoom, zoom, 1, 1) - (left, top, 0, 0, 0)
        in_view = ((cells[:, :2] > 0) & (cells[:, :2] < SIDE)).all(axis=1)
        return flat[top : top + SIDE, left : left + SIDE].astype(np.float32) / BACKGROUND, cells[in_view]
    canvas = np.ones((SIDE, SIDE, 3), np.float32)
    if rng.random() < 0.7:
        clutter.add_ruling(canvas, typical, rng)
    return canvas, np.zeros((0, 5))


def _lay_out(rng: Generator, typical: float, present: Array) -> Array:
    """Single cells, chains and close-packed clumps."""
    placed = present[:, :3]
    spread, wanted = rng.uniform(0.04, 0.22), len(present) + rng.choice([0, 6, 14, 28, 50, 100], p=[0.04, *[0.192] * 5])
    clumping = rng.choice([0.05, 0.3, 0.6])
    for _ in range(3 * wanted):
        if len(placed) >= wanted:
            break
        origin, first = rng.uniform(0, SIDE, 2), len(placed)
        members = rng.choice([2, 2, 3, 4, 5, 7, 10, 19]) if rng.random() < clumping else 1
        # In a large clump cells lie over one another, so their centres seem closer than a diameter.
        spacing = rng.uniform(0.56 if members > 3 else 0.68, 1.05)
        for member in range(members):
            diameter = typical * np.exp(np.clip(rng.normal(-0.08 * (members > 3), spread), -0.45, 0.6))
            options = origin[None]
            if member:
                anchors = placed[rng.integers(first, len(placed), 60 if members > 5 else 3)]
                turns = rng.uniform(0, 2 * np.pi, len(anchors))
                reach = spacing * (anchors[:, 2:] + diameter) / 2
                options = anchors[:, :2] + reach * np.column_stack([np.cos(turns), np.sin(turns)])
            gaps = np.linalg.norm(options[:, None] - placed[:, :2], axis=2) / ((placed[:, 2] + diameter) / 2)
            options = options[(gaps > 0.93 * spacing).all(axis=1) & ((options > 0) & (options < SIDE)).all(axis=1)]
            if len(options):
                placed = np.vstack([placed, [*options[np.linalg.norm(options - origin, axis=1).argmin()], diameter]])
            elif not member:
                break
    new = placed[len(present) :]
    return np.column_stack([new, np.zeros(len(new)), np.ones(len(new))])


def _paste(canvas: Array, under: Array | None, cut_out: CutOut, cell: Array, reach: float, rng: Generator) -> None:
    """Lay a cut-out over its neighbours, hiding them where `under`, the bare background, is given."""
    x, y, diameter = cell[:3]
    half = int(_CUT_OUT_REACH * diameter)
    zoom, middle = diameter / cut_out.diameter, cut_out.light.shape[0] // 2
    source = cv2.GaussianBlur(cut_out.light, (0, 0), 0.35 / zoom) if zoom < 0.7 else cut_out.light
    move = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), zoom)
    centre = np.array([half + x % 1 - 0.5, half + y % 1 - 0.5])
    move[:, 2] += centre - middle
    light = cv2.warpAffine(source, move, (2 * half + 1,) * 2, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    rows, columns = np.mgrid[: 2 * half + 1, : 2 * half + 1]
    cover = np.clip(0.5 + (reach * diameter - np.hypot(columns - centre[0], rows - centre[1])) / 1.5, 0, 1)[..., None]
    if under is None:
        multiply_patch(canvas, 1 + cover * (light - 1), int(x), int(y))
        return
    top, left = int(y) - half, int(x) - half
    region = np.s_[max(top, 0) : top + len(light), max(left, 0) : left + len(light)]
    part = np.s_[max(-top, 0) : SIDE - top, max(-left, 0) : SIDE - left]
    canvas[region] += cover[part] * (light[part] * under[region] - canvas[region])


def _soften_walls(canvas: Array, under: Array, cells: Array, by: float) -> None:
    """Light bends little between two cells that are stuck together, so the wall there is paler than a free rim."""
    cover = np.zeros((SIDE, SIDE), np.float32)
    for x, y, diameter in cells[:, :3]:
        cover += cv2.circle(np.zeros_like(cover), (int(x), int(y)), round(0.55 * diameter), 1, -1)
    walls = cv2.GaussianBlur(np.clip(cover - 1, 0, 1), (0, 0), 1)[..., None]
    canvas += by * walls * np.maximum(0.9 * under - canvas, 0)


def _finish(rng: Generator, canvas: Array, cells: Array, typical: float) -> Scene:
    debris = np.zeros((0, 3))
    for _ in range(rng.choice([0, 2, 5, 12])):
        piece = np.array(
            [*rng.uniform(0, SIDE, 2), typical * rng.choice([rng.uniform(0.3, 0.5), rng.uniform(0.5, 1.6)])]
        )
        if (np.linalg.norm(cells[:, :2] - piece[:2], axis=1) > 0.6 * (cells[:, DIAMETER] + piece[2])).all():
            draw_cell(canvas, (piece[0], piece[1]), piece[2], looks.debris_look(rng), rng)
            debris = np.vstack([debris, piece])
    clutter.add_dirt(canvas, typical, rng)
    if rng.random() < 0.3:
        clutter.add_lettering(canvas, cells, rng)
    if rng.random() < 0.12:
        depth = clutter.add_field_rim(canvas, rng)
        cells, debris = (each[depth[each[:, 1].astype(int), each[:, 0].astype(int)] > 0] for each in (cells, debris))
    if rng.random() < 0.5:
        canvas = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.4, 1.3))
    flat = np.clip(canvas * BACKGROUND, 0, rng.uniform(175, 330)).clip(0, 255).round().astype(np.uint8)
    return Scene(flat, cells, typical, debris=debris)
