"""Chromatin granules through the whole analysis: how steady, when withheld, and how near to planted ones."""

from collections.abc import Iterable

import cv2
import numpy as np

from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser
from appliance.simulation.chromatin import Specimen, planted_nucleus
from benchmarks.bench import Bench, read_pixels
from benchmarks.figures import COUNT, SHARE, Figure, Table

_SEEDS = range(5)
_SPECIMENS = {
    "like Tang's": Specimen(),
    "0.05 µm a pixel, grey, on bare glass": Specimen(um_per_px=0.05, colour=False, cytoplasm=False),
    "0.1 µm a pixel, more blur": Specimen(um_per_px=0.1, blur=0.12),
    "touching and noisy": Specimen(gap=0, diameter=7.5, noise=7),
    "dark membrane, uneven stain": Specimen(membrane=0.25, mottling=0.03, variety=0.3),
    "15 large faint ones": Specimen(granules=15, radius=0.5, contrast=0.15),
    "Gaussian spots": Specimen(profile="gaussian", gap=0.15),
}
_PLANTED = {"granules": "count", "granule_area_um2": "area", "nearest_um": "spacing"}


def measure(bench: Bench) -> list[Table]:
    crops = [read_pixels(each.path) for each in bench.images("chromatin-herlev")]
    dimmed = [np.rint(0.8 * each[:, ::-1]).astype(np.uint8) for each in crops]
    steadiness = [
        *_steadiness("net", _counts(crops), _counts(dimmed), at_most=0.1),
        # A mirror image gets the very same outline, and a shifted one does not.
        *_steadiness("net, also shifted a pixel", _counts(crops), _counts(each[1:, 1:] for each in dimmed)),
        *_steadiness("paper", _counts(crops, "paper"), _counts(dimmed, "paper")),
    ]
    return [
        Table("Granule count at level 4, mirrored and dimmed by 20%, on chromatin-herlev (val)", steadiness),
        Table("Nuclei that get granule measures (val)", _measured(bench, crops)),
        Table(f"SIMULATED: mean error at level 4 over {len(_SEEDS)} nuclei with planted granules", _planted()),
    ]


def _counts(crops: Iterable[Array], method: str = "net", um_per_px: float | None = None) -> Array:
    """NaN where withheld."""
    analyser = Analyser("chromatin", method, {"crop": True}, um_per_px)
    return np.array([analyser.analyse(Frame(each), "crop").summary.get("granules") for each in crops], float)


def _steadiness(what: str, before: Array, after: Array, at_most: float | None = None) -> list[Figure]:
    change = (np.abs(after - before) / np.maximum(before, 1))[np.isfinite(before + after)]
    once = int((np.isnan(before) != np.isnan(after)).sum())
    note = f"{len(change)} nuclei, median count {np.nanmedian(before):.0f}; {once} more were measured only one way"
    return [
        Figure(f"{what}: mean change", change.mean(), SHARE, at_most=at_most, note=note),
        *(Figure(f"{what}: {each}th centile", np.percentile(change, each), SHARE) for each in (50, 90, 99)),
        Figure(f"{what}: nuclei that change by under 10%", (change < 0.1).mean(), SHARE),
    ]


def _measured(bench: Bench, crops: list[Array]) -> list[Figure]:
    def of_crops(pictures: Iterable[Array], um_per_px: float | None = None) -> float:
        return float(np.isfinite(_counts(pictures, um_per_px=um_per_px)).mean())

    def of_fields(name: str, zoom: int = 1) -> float:
        pictures = (read_pixels(each.path) for each in bench.images(name))
        frames = (Frame(cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)) for each in pictures)
        summaries = [Analyser("chromatin").analyse(each, name).summary for each in frames]
        return sum(each["measured"] for each in summaries) / max(sum(each["count"] for each in summaries), 1)

    defocused = (cv2.GaussianBlur(each, (0, 0), 4) for each in crops)
    return [
        Figure("chromatin-herlev", of_crops(crops), SHARE, at_least=0.8),
        Figure("chromatin-herlev, given 0.201 µm a pixel", of_crops(crops, 0.201), SHARE, at_least=0.8),
        Figure("chromatin-herlev, blurred by 4 pixels", of_crops(defocused), SHARE, at_most=0),
        Figure("chromatin-isbi-fields", of_fields("chromatin-isbi-fields"), SHARE),
        Figure("chromatin-liquid-fields", of_fields("chromatin-liquid-fields"), SHARE, at_most=0),
        Figure("chromatin-liquid-fields, enlarged 4 times", of_fields("chromatin-liquid-fields", 4), SHARE, at_most=0),
    ]


def _planted() -> list[Figure]:
    figures = []
    for name, specimen in _SPECIMENS.items():
        analyser = Analyser("chromatin", settings={"crop": True}, um_per_px=specimen.um_per_px)
        nuclei = [planted_nucleus(specimen, seed) for seed in _SEEDS]
        found = [(analyser.analyse(Frame(each.pixels), name).summary, each.truth) for each in nuclei]
        for key, word in _PLANTED.items():
            errors = [abs((summary.get(key) or 0) / truth[key] - 1) for summary, truth in found]
            figures.append(
                Figure(f"{name}: {word}", np.mean(errors), SHARE, at_most=0.1, note=f"worst {max(errors):.1%}")
            )
    smooth = _counts(planted_nucleus(Specimen(granules=0, noise=2 + seed), seed).pixels for seed in _SEEDS)
    return [*figures, Figure("granules found in smooth, noisy nuclei", np.nansum(smooth), COUNT, at_most=0)]
