"""Fluorescent nuclei of several cell types on real images."""

from appliance.evaluation.conventions import Conventions
from benchmarks.bench import Bench
from benchmarks.figures import Table
from benchmarks.scores import dice_figure, f1_figure


def measure(bench: Bench) -> list[Table]:
    evaluation = bench.evaluation("nuclei-dsb2018", None, Conventions(ignored=()))
    figures = [f1_figure("nuclei", evaluation, 0.92), dice_figure("nuclei, Dice", evaluation)]
    return [Table("Fluorescent nuclei on nuclei-dsb2018 (val)", figures)]
