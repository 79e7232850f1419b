"""Germ cells, layers and suggested stages inside tubules whose outlines are given. Real and simulated stay apart."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from appliance.assays.testis import steps
from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.germ_net import WORKING_UM_PER_PX, Tissue
from appliance.assays.testis.report import CELLS
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.stages import GROUP_OF, STAGES
from appliance.evaluation.table import Row, read_rows
from appliance.imaging.frame import Array, Frame, PixelSize
from appliance.simulation.testis import EPIDIDYMIS, SERTOLI_ONLY, Look, draw_tubule
from appliance.vision.binary import biggest_piece, fill_holes
from appliance.vision.network import shipped_network
from benchmarks.bench import Bench, UnavailableError, read_pixels
from benchmarks.figures import COUNT, SCORE, SECONDS, SHARE, Figure, Table

_EACH_STAGE = 16
_KINDS = (Kind.SPERMATOGONIUM, Kind.SPERMATOCYTE, Kind.ROUND_SPERMATID, Kind.ELONGATED_SPERMATID, Kind.SERTOLI)
_GERM_CELLS = (Kind.ROUND_SPERMATID, Kind.SPERMATOCYTE, Kind.SPERMATOGONIUM)


def measure(bench: Bench) -> list[Table]:
    return [
        Table("Real H&E tubules, one of each (val)", [*_real_cells(bench), *_real_layers(bench)]),
        Table("Suggested stages of real DAPI tubules, recoloured as H&E", list(_dapi(bench))),
        Table("Simulated tubules, each with its own stain", list(_simulated())),
    ]


def cut_out(pixels: Array) -> Array:
    """The parts mask of a tubule on white: all of it epithelium."""
    stained = cv2.morphologyEx((pixels.min(axis=2) < 235).view(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    return fill_holes(biggest_piece(stained))


def recoloured(dapi: Array) -> tuple[Array, Array]:
    """DAPI as haematoxylin, on even eosin, and the tubule's parts mask."""
    grey = dapi if dapi.ndim == 2 else dapi.max(axis=2)
    tubule = fill_holes(biggest_piece((cv2.medianBlur(grey, 5) > 2).view(np.uint8)))
    dark, bright = np.percentile(grey[tubule > 0], (10, 99))
    blue = np.clip((grey - dark) / (bright - dark), 0, 1.3)[..., None]
    return (255 * np.exp(-blue * Look.haematoxylin - tubule[..., None] * np.array(Look.eosin))).astype(np.uint8), tubule


def _val(bench: Bench, name: str) -> Iterator[tuple[Row, Path]]:
    folder = bench.shared / "data" / name
    if not folder.is_dir():
        raise UnavailableError(f"{folder} is missing")
    for row in read_rows(folder / "index.csv", ["image"]):
        if row.text("split") == "val":
            yield row, folder / "images" / row.text("image")


def _measured(frame: Frame, parts: Array) -> dict:
    return steps.measure(frame, parts, TestisSettings(), [None, shipped_network("germ-net")])[0]


def _masks(frame: Frame, parts: Array) -> tuple[Array, Array]:
    """The kinds of nuclei and the layers, at the picture's size."""
    tissue = steps.tissue_of(frame, parts, shipped_network("germ-net"))
    assert isinstance(tissue, Tissue), tissue
    kinds = np.r_[0, tissue.kinds].astype(np.uint8)[tissue.nuclei.ids]
    size = frame.width, frame.height
    return tuple(cv2.resize(each, size, interpolation=cv2.INTER_NEAREST_EXACT) for each in (kinds, tissue.layers))


def _labelled(bench: Bench, name: str) -> tuple[tuple[Array, Array], Array]:
    ((_, path),) = _val(bench, name)
    pixels = read_pixels(path)
    return _masks(Frame(pixels), cut_out(pixels)), read_pixels(path.parents[1] / "parts" / f"{path.stem}.png")


def _germ_cells(kinds: Array) -> Array:
    return kinds * np.isin(kinds, _GERM_CELLS)


def _dice(found: Array, truth: Array) -> float:
    return float(2 * (found & truth).sum() / (found.sum() + truth.sum()))


def _real_cells(bench: Bench) -> Iterator[Figure]:
    (kinds, _), truth = _labelled(bench, "testis-css-cells")
    note = f"published 92.95% on other tubules; marking nothing scores {(_germ_cells(truth) == 0).mean():.1%}"
    yield Figure("germ cells: pixel accuracy", (_germ_cells(kinds) == _germ_cells(truth)).mean(), SHARE, note=note)
    for kind in _GERM_CELLS:
        yield Figure(f"{kind.name.lower().replace('_', ' ')}: Dice", _dice(kinds == kind, truth == kind), SCORE)


def _real_layers(bench: Bench) -> Iterator[Figure]:
    (_, layers), truth = _labelled(bench, "testis-css-layers")
    yield Figure("layers: pixel accuracy", (layers == truth).mean(), SHARE, note="published 91.08% on other tubules")
    yield Figure("layers: pixel accuracy inside the tubule", (layers == truth)[truth > 0].mean(), SHARE)


def _dapi(bench: Bench) -> Iterator[Figure]:
    outcomes = {"right group": [], "wrong group": [], "no suggestion": []}
    for row, path in _val(bench, "testis-dapi-stages"):
        pixels, parts = recoloured(read_pixels(path))
        stage = _measured(Frame(pixels), parts)["suggested_stage"]
        outcome = "right group" if GROUP_OF.get(stage) == row.text("label") else "wrong group"
        outcomes[outcome if stage else "no suggestion"].append(row.text("stage") + (f" as {stage}" if stage else ""))
    for outcome, stages in outcomes.items():
        yield Figure(outcome, len(stages), COUNT, note="; ".join(stages))


def _simulated() -> Iterator[Figure]:
    rng, size = np.random.default_rng(2021), PixelSize(WORKING_UM_PER_PX, "user")
    suggested, cells, layers, seconds, found, drawn = [], [], [], [], Counter(), Counter()
    for stage in STAGES * _EACH_STAGE:
        tubule = draw_tubule(stage, size.um_per_px, rng)
        frame, started = Frame(tubule.pixels, size), time.process_time()
        measures = _measured(frame, tubule.parts)
        seconds.append(time.process_time() - started)
        suggested.append((stage, measures["suggested_stage"]))
        own_kinds, own_layers = _masks(frame, tubule.parts)
        cells.append((_germ_cells(own_kinds) == _germ_cells(tubule.kinds[tubule.nuclei]))[tubule.parts > 0].mean())
        layers.append((own_layers == tubule.layers)[tubule.parts > 0].mean())
        for key, kind in zip(CELLS, _KINDS, strict=True):
            found[key] += measures.get(key) or 0
            drawn[key] += (tubule.kinds == kind).sum()
    yield Figure("germ cells: pixel accuracy inside tubules", np.mean(cells), SHARE, note=f"{len(cells)} tubules")
    yield Figure("layers: pixel accuracy inside tubules", np.mean(layers), SHARE)
    yield from (
        Figure(f"{title.lower()}: counted over drawn", found[key] / drawn[key], SHARE) for key, title in CELLS.items()
    )
    given = [(truth, stage) for truth, stage in suggested if stage]
    yield Figure("tubules with a suggestion", len(given) / len(suggested), SHARE)
    yield Figure("suggestions of the right group", np.mean([GROUP_OF[a] == GROUP_OF[b] for a, b in given]), SHARE)
    yield Figure("suggestions of the right stage", np.mean([a == b for a, b in given if b in STAGES]), SHARE)
    for stage in (SERTOLI_ONLY, EPIDIDYMIS):
        tubules = [draw_tubule(stage, size.um_per_px, rng) for _ in range(_EACH_STAGE)]
        stageable = sum(_measured(Frame(each.pixels, size), each.parts)["stageable"] for each in tubules)
        yield Figure(f"{stage}: taken for stageable", stageable, COUNT, at_most=0, note=f"of {len(tubules)}")
    yield Figure("processor time to measure a tubule", np.median(seconds), SECONDS, at_most=0.5)
