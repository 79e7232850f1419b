"""The numbers on the page against a known truth, which only a simulated chamber has.

The network learnt from the same simulator's cells, so these rows check the arithmetic more than the detector.
"""

import numpy as np

from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.ruling import BRIGHT, DARK
from appliance.simulation.view import View
from benchmarks.bench import ASSAY, Bench, cells_found
from benchmarks.figures import SHARE, Figure, Table

_FIELDS = 12


def measure(bench: Bench) -> list[Table]:
    return [Table("Simulated fields", [*_filled(), _empty()])]


def _filled() -> list[Figure]:
    concentration_errors, size_errors = [], []
    for seed in range(_FIELDS):
        chamber = SimulatedChamber(seed=seed, ruling=(BRIGHT, DARK)[seed % 2])
        view = View(rotation_deg=seed * 90 / _FIELDS, um_per_px=1.3)
        analyser = Analyser(ASSAY, settings={"chamber": chamber.chamber, "dilution": chamber.dilution})
        result = analyser.analyse(Frame(chamber.render(view)), "simulated")
        if result.pixel_size:
            size_errors.append(abs(result.pixel_size.um_per_px / view.um_per_px - 1))
        if isinstance(cells_per_ml := result.summary.get("cells_per_ml"), float):
            concentration_errors.append(cells_per_ml / chamber.cells_per_ml - 1)
    mean_error = float(np.mean(concentration_errors)) if concentration_errors else None
    given = (
        f"given on {len(concentration_errors)} of {_FIELDS} fields; it holds the Poisson scatter of the cells counted"
    )
    return [
        Figure("mean concentration against the filling's", mean_error, "{:+.1%}", note=given),
        Figure(
            "worst pixel size error", max(size_errors, default=None), SHARE, note=f"found on {len(size_errors)} fields"
        ),
    ]


def _empty() -> Figure:
    analyser = Analyser(ASSAY)
    cells = 0
    for seed in range(_FIELDS):
        ruling = (BRIGHT, DARK, None)[seed % 3]
        chamber = SimulatedChamber(seed=seed, cells_per_ml=0, debris_per_mm2=0, ruling=ruling, noise=1 + seed)
        cells += cells_found(analyser.analyse(Frame(chamber.render(View(rotation_deg=7 * seed))), "empty"))
    return Figure("cells in empty fields", cells, "{:.0f}", at_most=0, note=f"{_FIELDS} fields, ruled or not, noisy")
