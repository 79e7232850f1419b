"""The published method on real images."""

from benchmarks.bench import Bench
from benchmarks.figures import SECONDS, Figure, Table
from benchmarks.scores import f1_figure


def measure(bench: Bench) -> list[Table]:
    figures = []
    for name, least_f1, most_seconds in (("blood-neubauer", 0.88, 1.0), ("trypan-insect", None, None)):
        evaluation = bench.evaluation(name, "paper")
        seconds = evaluation.scores["median_seconds"]
        figures += [
            f1_figure(name, evaluation, least_f1),
            Figure(f"{name}, a frame", seconds, SECONDS, at_most=most_seconds, note="median, ruling included"),
        ]
    return [Table("`--method paper` on real images (val)", figures)]
