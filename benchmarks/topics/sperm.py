"""Sperm heads, their parts and their classes on real images."""

from appliance.evaluation.conventions import Conventions
from appliance.evaluation.outlines import mean_of_known
from appliance.evaluation.overlap import ratio
from appliance.evaluation.scoring import Evaluation
from benchmarks.bench import Bench, images_note
from benchmarks.figures import COUNT, PIXELS, SCORE, SHARE, Figure, Table
from benchmarks.scores import class_figure, dice_figure, f1_figure

_GOLD_STANDARD = Conventions(all_outlined=False)
_WHOLE_CELLS = Conventions(object_parts=(1, 2, 3), ignored=())
_AVERAGED_PARTS = ("acrosome", "nucleus", "midpiece", "tail")


def measure(bench: Bench) -> list[Table]:
    default, paper = (bench.evaluation("sperm-scian-seg", method, _GOLD_STANDARD) for method in (None, "paper"))
    return [
        Table("Sperm heads on sperm-scian-seg (val)", _heads(default, found=0.98, head=0.95, part=0.90)),
        Table("`--method paper` on sperm-scian-seg (val)", _heads(paper, found=0.93, head=0.85)),
        Table("Sperm parts on sperm-parsing (val)", _parts(bench.evaluation("sperm-parsing", None, _WHOLE_CELLS))),
        Table("Sperm head classes on real crops (val)", _classes(bench)),
    ]


def _heads(evaluation: Evaluation, found: float, head: float, part: float | None = None) -> list[Figure]:
    scores, parts = evaluation.scores, evaluation.parts
    unmatched = f"{scores['unmatched_counted']} are counted; the set leaves real heads out, so look for debris by eye"
    return [
        Figure("heads found", scores["recall"], SHARE, at_least=found, note=images_note(evaluation)),
        Figure("heads found and counted", scores["recall_counted"], SHARE),
        Figure("unmatched finds", scores["unmatched"], COUNT, note=unmatched),
        dice_figure("head, Dice", evaluation, head),
        *(Figure(f"{name}, Dice", each["dice"], SCORE, at_least=part) for name, each in parts.items()),
        Figure("head, Hausdorff distance", scores["hausdorff_px"], PIXELS, note="a pixel is 0.21 µm"),
        *(Figure(f"{name}, Hausdorff distance", each["hausdorff_px"], PIXELS) for name, each in parts.items()),
    ]


def _parts(evaluation: Evaluation) -> list[Figure]:
    mean = mean_of_known(evaluation.parts[name]["iou"] for name in _AVERAGED_PARTS)
    return [
        Figure(f"mean IoU of {', '.join(_AVERAGED_PARTS)}", mean, SCORE, at_least=0.75, note=images_note(evaluation)),
        Figure("mean IoU with vacuoles", evaluation.scores["mean_part_iou"], SCORE),
        *(Figure(f"{name}, IoU", each["iou"], SCORE) for name, each in evaluation.parts.items()),
        f1_figure("heads", evaluation),
        dice_figure("head, Dice", evaluation),
    ]


def _classes(bench: Bench) -> list[Figure]:
    smids = bench.evaluation("sperm-smids", crop=True)
    blanks, given = smids.scores["blanks"] or 0, smids.scores["blanks_given_a_class"] or 0
    return [
        class_figure("sperm-hushem, class accuracy", bench.evaluation("sperm-hushem", crop=True), 0.92),
        class_figure("sperm-smids, normal against abnormal", smids),
        Figure("sperm-smids, non_sperm crops given a class", ratio(given, blanks), SHARE, note=f"{given} of {blanks}"),
    ]
