"""Whether the health page flags a microscope that drifts, and leaves a steady one alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.daemon.health import dust
from appliance.daemon.health.drift import MEASURES, judge
from appliance.daemon.station import open_station
from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.ruling import BRIGHT, DARK
from appliance.simulation.view import View
from appliance.store.data_folder import DataFolder
from benchmarks.bench import ASSAY, Bench, read_pixels
from benchmarks.drifting import Wear, speck_places, store_days
from benchmarks.figures import COUNT, Figure, Table

_DAYS, _FIELDS_A_DAY, _WORN_DAYS = 16, 4, 7
_STEADY_RUNS = 4
_DRIFTS = {
    "blur": ("blur grows by a sigma of 1.5 px", Wear(blur=1.5)),
    "brightness": ("the lamp loses 25%", Wear(lamp=0.75)),
    "evenness": ("one side loses 18% of its light", Wear(far_side=0.82)),
    "dust": ("4 specks settle", Wear(specks=4)),
    "pixel_size": ("the magnification grows by 2%", Wear(zoom=1.02)),
}
_REAL_SETS = "trypan-insect", "blood-neubauer", "chromatin-isbi-fields", "testis-mouse-camera", "sperm-parsing"
_REAL_SPECKS = 5


def measure(bench: Bench) -> list[Table]:
    return [Table("Drift, on simulated chambers", _simulated()), Table("Dust, on real fields (val)", _real(bench))]


def _simulated() -> list[Figure]:
    days = f"{_DAYS} days of {_FIELDS_A_DAY} fields"
    steady = [flag for seed in range(_STEADY_RUNS) for flag in _flags(seed, Wear())]
    figures = [Figure("flags in steady runs", len(steady), COUNT, at_most=0, note=f"{_STEADY_RUNS} runs of {days}")]
    for seed, (key, (what, wear)) in enumerate(_DRIFTS.items(), _STEADY_RUNS):
        flags = _flags(seed, wear)
        figures.append(
            Figure(f"flagged when {what}", key in flags, COUNT, at_least=1, note=f"flags: {', '.join(flags)}")
        )
    return figures


def _flags(seed: int, wear: Wear) -> list[str]:
    """Those raised on any day."""
    analyser = Analyser(ASSAY, settings={"chamber": "improved-neubauer", "dilution": 2})
    with TemporaryDirectory() as scratch, open_station(DataFolder(Path(scratch)), analyser) as station:
        store_days(station, weeks_of_chambers(seed, wear))
        trends = [trend for course in station.monitor.trends.courses() for trend in course.trends]
    measures = {each.key: each for each in MEASURES}
    return [
        each.key
        for each in trends
        if any(judge(measures[each.key], each.days[:end]).state == "drifting" for end in range(_DAYS + 1))
    ]


def weeks_of_chambers(seed: int, wear: Wear) -> Iterator[tuple[int, Array]]:
    """Each day has its own lamp setting and cell density, and each field its own place and focus."""
    rng = np.random.default_rng(seed)
    for days_ago in reversed(range(_DAYS)):
        lamp, cells_per_ml = rng.normal(0.9, 0.02), rng.uniform(0.5e6, 4e6)
        share = min(1, max(0, (_WORN_DAYS - days_ago) / 4))
        factors = {key: 1 + share * (getattr(wear, key) - 1) for key in ("lamp", "far_side", "zoom")}
        today = Wear(blur=share * wear.blur, specks=round(share * wear.specks), **factors)
        for _ in range(_FIELDS_A_DAY):
            chamber = SimulatedChamber(int(rng.integers(2**31)), cells_per_ml, ruling=(BRIGHT, DARK)[seed % 2])
            centre, defocus = tuple(rng.normal(500, 15, 2)), abs(rng.normal(0, 2))
            view = View(centre, 1.6, rng.normal(0, 0.5), 1024, 768, defocus)
            yield days_ago, replace(today, lamp=lamp * today.lamp).applied(chamber.render(view))


def _real(bench: Bench) -> list[Figure]:
    figures = []
    for name in _REAL_SETS:
        pictures = [read_pixels(each.path) for each in bench.images(name)[: 2 * dust.FIELDS]]
        ((shape, _),) = Counter(each.shape for each in pictures).most_common(1)
        pictures = [each for each in pictures if each.shape == shape]
        before, after = (
            _specks([Wear(specks=count).applied(each) for each in pictures]) for count in (0, _REAL_SPECKS)
        )
        what = f"{name}: of {_REAL_SPECKS} drawn specks, found"
        if before is None or after is None:
            figures.append(Figure(what, 0, COUNT, note="withheld: too few different fields, or too crowded"))
            continue
        found = sum(any(np.hypot(*np.subtract(at, each)) < 0.02 for each in after) for at in speck_places(_REAL_SPECKS))
        figures.append(Figure(what, found, COUNT, note=f"the pictures as they are show {len(before)}"))
    return figures


def _specks(pictures: list[Array]) -> list[tuple[float, float]] | None:
    shades: list[Array] = []
    for pixels in pictures:
        if (shade := dust.shade_of(Frame(pixels))) is not None and dust.is_new_field(shade, shades):
            shades = [*shades, shade][-dust.FIELDS :]
    return dust.specks_in(shades)
