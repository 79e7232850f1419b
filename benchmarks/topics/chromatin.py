"""Pap-stained nuclei on real images."""

from appliance.evaluation.conventions import Conventions
from benchmarks.bench import Bench
from benchmarks.figures import SCORE, SHARE, Figure, Table
from benchmarks.scores import dice_figure, f1_figure

_NUCLEUS_IS_2 = Conventions(object_parts=(2,))
_IGNORED = {"chromatin-isbi-fields": ("leukocyte",), "chromatin-liquid-fields": ()}


def measure(bench: Bench) -> list[Table]:
    default, paper = (bench.evaluation("chromatin-herlev", each, _NUCLEUS_IS_2, crop=True) for each in (None, "paper"))
    crops = [
        dice_figure("nucleus Dice", default, 0.94),
        Figure("nuclei found", default.scores["recall"], SHARE),
        Figure("nucleus Dice with misses as 0", default.scores["dice_with_misses"], SCORE),
        Figure("cells with granule measures", default.given["granules"], SHARE, at_least=0.8),
        Figure("cells with granule measures, `--method paper`", paper.given["granules"], SHARE),
    ]
    fields = [
        f1_figure(name, bench.evaluation(name, None, Conventions(ignored=ignored)), 0.85)
        for name, ignored in _IGNORED.items()
    ]
    return [Table("Pap-stained nuclei on chromatin-herlev (val)", crops), Table("Pap-stained fields (val)", fields)]
