"""The whole chromatin analysis of a 500 x 500 crop, against scikit-fuzzy's c-means alone on its pixels."""

import time

import numpy as np

from appliance.assays.chromatin.paper import cluster_count, stretched
from appliance.assays.chromatin.patch import grey_of
from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser
from appliance.simulation.chromatin import Specimen, planted_nucleus
from benchmarks.bench import Bench, UnavailableError
from benchmarks.figures import TIMES, Figure, Table

_SIDE, _UM_PER_PX = 500, 0.05
_ROUNDS = 3  # it needs far more to converge, so the true ratio is higher


def measure(bench: Bench) -> list[Table]:
    try:
        from skfuzzy import cmeans
    except ImportError:
        raise UnavailableError("it needs `pip install scikit-fuzzy`") from None

    nucleus = planted_nucleus(Specimen(um_per_px=_UM_PER_PX))
    before = (_SIDE - len(nucleus.mask)) // 2
    margins = [(before, _SIDE - len(nucleus.mask) - before)] * 2
    pixels, mask = np.pad(nucleus.pixels, [*margins, (0, 0)], mode="edge"), np.pad(nucleus.mask, margins)
    grey = stretched(grey_of(pixels), grey_of(pixels))
    clusters = cluster_count(grey[mask])

    started = time.process_time()
    cmeans(grey.reshape(1, -1).astype(float), clusters, 2, error=1e-5, maxiter=_ROUNDS, seed=0)
    peer = time.process_time() - started
    figures = []
    for method in ("net", "paper"):
        ours = _seconds(pixels, method)
        note = f"{1000 * ours:.0f} ms against {peer:.1f} s for {clusters} clusters, stopped after {_ROUNDS} rounds"
        figures.append(Figure(f"`--method {method}`", peer / ours, TIMES, at_least=20, note=note))
    return [Table("A simulated crop, outline and all five levels, against scikit-fuzzy, in processor time", figures)]


def _seconds(pixels: Array, method: str) -> float:
    analyser, timings = Analyser("chromatin", method, {"crop": True}, _UM_PER_PX), []
    for _ in range(5):
        started = time.process_time()
        if not analyser.analyse(Frame(pixels), "crop").summary.get("granules"):
            raise UnavailableError("the crop's granules were not measured")
        timings.append(time.process_time() - started)
    return float(np.median(timings))
