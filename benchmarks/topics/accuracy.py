"""Cells found on real images."""

from appliance.evaluation.scoring import Evaluation, score_images
from appliance.pipeline import Analyser
from benchmarks.bench import ASSAY, Bench, images_note
from benchmarks.figures import POINTS, SCORE, SHARE, Figure, Table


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


def f1_figure(what: str, evaluation: Evaluation, target: float | None = None) -> Figure:
    scores = {name: SCORE.format(evaluation.scores[name] or 0) for name in ("precision", "recall")}
    note = f"{images_note(evaluation)}; precision {scores['precision']}, recall {scores['recall']}"
    return Figure(f"{what}, F1", evaluation.scores["f1"], SCORE, at_least=target, note=note)


def _new_looks(bench: Bench) -> Evaluation:
    trained_on = {image.group for image in bench.images("trypan-mixed", "train")}
    images = [image for image in bench.images("trypan-mixed") if image.group not in trained_on]
    return score_images(Analyser(ASSAY), images)
