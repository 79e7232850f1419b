"""An evaluation's scores as figures."""

from appliance.evaluation.scoring import Evaluation
from benchmarks.bench import images_note
from benchmarks.figures import SCORE, Figure


def f1_figure(what: str, evaluation: Evaluation, target: float | None = None) -> Figure:
    scores = {name: SCORE.format(evaluation.scores[name] or 0) for name in ("precision", "recall")}
    note = f"{images_note(evaluation)}; precision {scores['precision']}, recall {scores['recall']}"
    return Figure(f"{what}, F1", evaluation.scores["f1"], SCORE, at_least=target, note=note)


def dice_figure(what: str, evaluation: Evaluation, target: float | None = None) -> Figure:
    scores = evaluation.scores
    note = f"{images_note(evaluation)}; mean of the {scores['matched']} matched"
    return Figure(what, scores["dice"], SCORE, at_least=target, note=note)


def class_figure(what: str, evaluation: Evaluation, target: float | None = None) -> Figure:
    recalls = ", ".join(
        f"{name} {round((each.recall or 0) * each.images)}/{each.images}" for name, each in evaluation.classes.items()
    )
    note = f"{images_note(evaluation)}, {evaluation.scores.get('no_label')} given no label; {recalls}"
    return Figure(what, evaluation.scores.get("class_accuracy"), SCORE, at_least=target, note=note)
