"""Which way sperm heads point, and their midpieces and tails, against what the labelled masks give."""

import cmath
import math
from collections.abc import Callable, Iterator
from statistics import median

import cv2
import numpy as np

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.sperm.paper.direction import pointing_direction
from appliance.assays.sperm.parts import ACROSOME, MIDPIECE, NUCLEUS
from appliance.assays.sperm.points import points_of
from appliance.imaging.frame import Array
from benchmarks.bench import Bench, read_pixels
from benchmarks.figures import SHARE, Figure, Table

DEGREES = "{:.0f}°"


def measure(bench: Bench) -> list[Table]:
    directions = [
        *_direction_figures(bench, "sperm-scian-seg", "net", "reported", _reported),
        *_direction_figures(bench, "sperm-scian-seg", "paper", "reported", _reported),
        *_direction_figures(bench, "sperm-scian-seg", "paper", "algorithm 3 on its outline", _by_outline),
        *_direction_figures(bench, "sperm-parsing", "net", "reported", _reported),
    ]
    return [
        Table("Sperm heads' direction, against the labelled nucleus-to-acrosome line (val)", directions),
        Table("Midpieces and tails of sperm-parsing, against their labelled masks (val)", _flagellum_figures(bench)),
    ]


def _matches(bench: Bench, name: str, method: str) -> Iterator[tuple[FoundObject, Findings, Array]]:
    """Each counted head whose centre lies on a labelled cell, with that cell's own parts."""
    analyser = bench.analyser(name, method)
    for image in bench.images(name):
        if image.has_parts is False:
            continue
        cells, parts = (read_pixels(image.dataset / kind / f"{image.path.stem}.png") for kind in ("masks", "parts"))
        findings = analyser.analyse_file(image.path)[0].findings
        for found in findings.objects if findings else []:
            if found.counted and (number := cells[int(found.centre[1]), int(found.centre[0])]):
                yield found, findings, parts * (cells == number)


def _reported(found: FoundObject, _: Findings) -> float:
    return math.radians(found.measures["direction"] - 90)


def _by_outline(found: FoundObject, findings: Findings) -> float:
    return pointing_direction((findings.id_mask == found.id).view(np.uint8))


def _direction_figures(
    bench: Bench, name: str, method: str, source: str, direction: Callable[[FoundObject, Findings], float]
) -> list[Figure]:
    errors = []
    for found, findings, parts in _matches(bench, name, method):
        acrosome, nucleus = points_of(parts == ACROSOME), points_of(parts == NUCLEUS)
        if len(acrosome) and len(nucleus):
            miss = (acrosome.mean() - nucleus.mean()) / cmath.rect(1, direction(found, findings))
            errors.append(abs(math.degrees(cmath.phase(miss))))
    what, right = f"{name}, {method}, {source}", _share([error < 90 for error in errors])
    return [
        Figure(f"{what}: the right end in front", right, SHARE, note=f"{len(errors)} heads"),
        Figure(f"{what}: median error", median(errors) if errors else None, DEGREES),
    ]


def _flagellum_figures(bench: Bench) -> list[Figure]:
    widths, lengths, inside, leaving = [], [], [], []
    for found, _, parts in _matches(bench, "sperm-parsing", "net"):
        flagellum, midpiece = parts >= MIDPIECE, parts == MIDPIECE
        if (width := found.measures["midpiece_width_px"]) and midpiece.any():
            widths.append(abs(width * _length(midpiece) / midpiece.sum() - 1))
        is_inside = flagellum.any() and flagellum[10:-10, 10:-10].sum() == flagellum.sum()
        length = found.measures["tail_length_px"]
        (inside if is_inside else leaving).append(length is not None)
        if length and is_inside:
            lengths.append(abs(length / _length(flagellum) - 1))
    return [
        Figure("midpiece width: median error", median(widths) if widths else None, SHARE, note=f"{len(widths)} cells"),
        Figure("tails inside the picture that get a length", _share(inside), SHARE, note=f"{len(inside)} cells"),
        Figure("other tails that get a length", _share(leaving), SHARE, note=f"{len(leaving)} cells"),
        Figure("tail length: median error", median(lengths) if lengths else None, SHARE, note=f"{len(lengths)} cells"),
        Figure("tail lengths off by over a fifth", _share([error > 0.2 for error in lengths]), SHARE),
    ]


def _length(stroke: Array) -> float:
    """Half the outline of a thin stroke, less its ends."""
    contours, _ = cv2.findContours(stroke.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    half = max(1.0, sum(cv2.arcLength(cv2.approxPolyDP(each, 1, True), True) for each in contours) / 2)
    return max(half - stroke.sum() / half / 2, 1.0)


def _share(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
