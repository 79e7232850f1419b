"""HEp-2 nuclei and their patterns on real images."""

from appliance.evaluation.conventions import Conventions
from appliance.evaluation.scoring import Evaluation, score_images
from benchmarks.bench import Bench, images_note
from benchmarks.figures import COUNT, SCORE, SHARE, Figure, Table
from benchmarks.scores import class_figure, f1_figure

_EVERY_FIND = Conventions(ignored=())


def measure(bench: Bench) -> list[Table]:
    default, paper = (bench.evaluation("hep2-i3a-fields", method, _EVERY_FIND) for method in (None, "paper"))
    cells = bench.evaluation("hep2-i3a-cells", crop=True)
    patterns = [
        class_figure("hep2-i3a-cells, class accuracy", cells, 0.88),
        Figure("hep2-i3a-cells, nuclei found", cells.scores["recall"], SHARE),
        class_figure("hep2-agh-fields, class accuracy", bench.evaluation("hep2-agh-fields"), 0.75),
        _negatives(bench),
    ]
    return [
        Table(
            "HEp-2 nuclei on hep2-i3a-fields (val)",
            [*_outlines("default", default, 0.92, 0.90), *_outlines("`--method paper`", paper, 0.74)],
        ),
        Table("HEp-2 patterns on real images (val)", patterns),
    ]


def _outlines(what: str, evaluation: Evaluation, pixel_dice: float, f1: float | None = None) -> list[Figure]:
    dice = evaluation.scores["pixel_dice"]
    return [
        Figure(f"{what}, pixel Dice", dice, SCORE, at_least=pixel_dice, note=images_note(evaluation)),
        f1_figure(what, evaluation, f1),
    ]


def _negatives(bench: Bench) -> Figure:
    negatives = [image for image in bench.images("hep2-agh-fields", None) if image.label == "negative"]
    evaluation = score_images(bench.analyser("hep2-agh-fields"), negatives)
    note = (
        f"{images_note(evaluation)} of every split, {sum(image.split == 'val' for image in negatives)} of them in val"
    )
    given = evaluation.scores["blanks_given_a_class"]
    return Figure("hep2-agh-fields, negatives given a pattern", given, COUNT, at_most=0, note=note)
