"""Whole simulated samples, counted hands-free along a stage path that doubles back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

import cv2
import numpy as np
from scipy.spatial import KDTree

from appliance.assays.findings import Summary
from appliance.imaging.frame import Array, Frame
from appliance.live.advice import advise
from appliance.live.capture import STILL_S, FieldWatch
from appliance.live.slide_map import overlap_depth
from appliance.pipeline import Analyser, Result, report_again
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.microscope import Microscope
from appliance.simulation.view import View
from benchmarks.bench import ASSAY, Bench
from benchmarks.figures import Figure, Table

SEEDS = range(5000, 5100)
FRAME_S = 1 / 15
JUMPS = 0.25  # of the moves, too fast for the camera to follow
# In steps of about a picture. Out and back, a step that overlaps, and later a return to the start.
PATH = ((0, 0), (1, 0), (0, 0), (0.4, 0), (2, 0), (2, 1), (1, 1), (1, 0), (0, 1), (0, 0), (0, 2), (1, 2))
STOPS_AT_LEAST = 4  # so that a dense sample doubles back too
LINE_WIDTH_UM = 5
# A picture and the path's step: a large square whole, or a few small ones. A thin sample gets the wide one, as a
# person would choose; a handful of cells would make the mean error a matter of luck.
WIDE, NARROW = (View(), (1000, 1000)), (View(width=800, height=600), (800, 700))
NARROW_FROM_PER_ML = 7e5


@dataclass
class Run:
    """`perfect` pools the same fields with the simulator's own list of cells in place of the network's."""

    truth: float
    pooled: Summary = field(default_factory=dict)
    perfect: Summary = field(default_factory=dict)
    overlaps: int = 0
    counted_twice: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)


def measure(_: Bench) -> list[Table]:
    return [table([count_sample(seed) for seed in SEEDS])]


def table(runs: list[Run]) -> Table:
    counted = [run for run in runs if run.pooled.get("cells_per_ml") is not None]
    truths = np.array([run.truth for run in counted])
    errors = np.array([run.pooled["cells_per_ml"] for run in counted]) / truths - 1
    perfect = np.array([run.perfect["cells_per_ml"] for run in counted]) / truths - 1
    low, high = (np.array([run.pooled[f"cells_per_ml_{end}"] for run in counted]) for end in ("low", "high"))
    cells = sum(int(run.pooled["count"] or 0) for run in counted)
    verdicts = ", ".join(f"{count} {state}" for state, count in sum((run.verdicts for run in runs), Counter()).items())
    held = int(((low <= truths) & (truths <= high)).sum())
    twice = sum(run.counted_twice for run in runs)
    figures = [
        Figure("bias", abs(errors.mean()), "{:.1%}", at_most=0.02, note=_mean_and_error(errors)),
        Figure("bias with a perfect detector", abs(perfect.mean()), "{:.1%}", note=_mean_and_error(perfect)),
        Figure("95% interval holds the truth", held, "{:.0f}", at_least=0.9 * len(runs), note=f"of {len(runs)}"),
        Figure("samples with no concentration", len(runs) - len(counted), "{:.0f}", at_most=0),
        Figure("fields that overlap a counted one", sum(run.overlaps for run in runs), "{:.0f}", at_most=0),
        Figure("cells counted twice", twice, "{:.0f}", note=f"of {cells}; a cell on a shared edge can be"),
        Figure("stops", sum(run.verdicts.total() for run in runs), "{:.0f}", note=verdicts),
    ]
    return Table("Hands-free samples (simulated, 1e5 to 1e7 cells/mL)", figures)


def count_sample(seed: int) -> Run:
    """Nobody presses a key: where the capture is unsure, the field goes uncounted."""
    rng = np.random.default_rng([seed, 1])
    chamber = SimulatedChamber(seed, cells_per_ml=10 ** rng.uniform(5, 7))
    view, step_um = NARROW if seed % 3 and chamber.cells_per_ml > NARROW_FROM_PER_ML else WIDE
    settings = {"chamber": chamber.chamber, "dilution": chamber.dilution}
    analyser = Analyser(ASSAY, settings=settings, um_per_px=view.um_per_px)  # a measured objective
    microscope = Microscope(chamber, replace(view, rotation_deg=rng.uniform(-3, 3)))
    microscope.is_automatic = False
    watch, run, seconds = FieldWatch(), Run(chamber.cells_per_ml), 0.0
    found, perfect, areas, sightings = [], [], [], Counter[int]()
    for stop, place in enumerate(PATH):
        x, y = 500 + np.multiply(place, step_um) + rng.uniform(-40, 40, 2)
        microscope.go_to((x, y), at_once=stop == 0 or rng.random() < JUMPS)
        for step_s in _until_settled(microscope):
            frame, seconds = Frame(microscope.photograph()), seconds + step_s
            watch.watch(frame, seconds)
        result = analyser.analyse(frame, "live")
        verdict = watch.judge(result)
        run.verdicts[verdict.state] += 1
        if verdict.take:
            watch.add(stop, result)
            areas.append(_true_area(result, microscope))
            found.append(result.summary)
            perfect.append(_with_true_cells(result, microscope, analyser).summary)
            sightings.update(set(_true_indices(result, microscope).tolist()))
            run.pooled, run.perfect = (analyser.assay.pool(each, analyser.settings) for each in (found, perfect))
        if stop + 1 >= STOPS_AT_LEAST and advise(run.pooled, chamber.dilution).is_precise:
            break
    run.overlaps = sum(overlap_depth(one, other) > LINE_WIDTH_UM for one, other in combinations(areas, 2))
    run.counted_twice = sum(times > 1 for times in sightings.values())
    return run


def _until_settled(microscope: Microscope) -> Iterator[float]:
    """The time from each frame to the next. Frames of a pause are all alike, so most are left out."""
    while not microscope.is_at_rest:
        microscope.advance(FRAME_S)
        yield FRAME_S
    yield from (FRAME_S, FRAME_S, 1.1 * STILL_S)


def _with_true_cells(result: Result, microscope: Microscope, analyser: Analyser) -> Result:
    assert result.findings
    findings = replace(result.findings, objects=microscope.chamber.truth(microscope.view))
    return report_again(replace(result, findings=findings), analyser.assay, analyser.settings)


def _true_area(result: Result, microscope: Microscope) -> Array:
    """Where the counted area really lies in the chamber."""
    points = np.array([point for guide in result.guides for point in guide.points])
    return cv2.convexHull(microscope.view.to_chamber(points).astype(np.float32)).reshape(-1, 2)


def _true_indices(result: Result, microscope: Microscope) -> Array:
    centres = np.array([each.centre for each in result.objects if each.counted]).reshape(-1, 2)
    distances, indices = KDTree(microscope.chamber.contents.centres_um).query(microscope.view.to_chamber(centres))
    nearest: Array = indices[distances < microscope.chamber.diameter_um / 3]
    return nearest


def _mean_and_error(errors: Array) -> str:
    return f"mean error {errors.mean():+.1%}, standard error {errors.std(ddof=1) / len(errors) ** 0.5:.1%}"
