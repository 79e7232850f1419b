"""Cells found on real images."""

from appliance.evaluation.scoring import Evaluation, score_images
from appliance.pipeline import Analyser
from benchmarks.bench import ASSAY, Bench
from benchmarks.figures import POINTS, SHARE, Figure, Table
from benchmarks.scores import f1_figure


def measure(bench: Bench) -> list[Table]:
    insect = bench.evaluation("trypan-insect")
    viability_error = insect.scores["viability_error"]
    viability_points = None if viability_error is None else 100 * viability_error
    figures = [
        f1_figure("trypan-insect", insect, 0.97),
        Figure("trypan-insect, count error", insect.scores["count_error"], SHARE, at_most=0.03),
        Figure("trypan-insect, viability error", viability_points, POINTS, at_most=1.5),
        f1_figure("blood-neubauer", bench.evaluation("blood-neubauer"), 0.96),
        f1_figure("livedead-tiles", bench.evaluation("livedead-tiles"), 0.93),
        f1_figure("trypan-mixed, looks never trained on", _new_looks(bench), 0.88),
    ]
    return [Table("Cells on real images (val)", figures)]


def _new_looks(bench: Bench) -> Evaluation:
    trained_on = {image.group for image in bench.images("trypan-mixed", "train")}
    images = [image for image in bench.images("trypan-mixed") if image.group not in trained_on]
    return score_images(Analyser(ASSAY), images)
