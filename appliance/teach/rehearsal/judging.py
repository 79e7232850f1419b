"""Two methods' scores over the same fields, and whether the new one is worse."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from appliance.evaluation.detection import detection_scores
from appliance.store.rehearsals import ClassScores, Scores, Verdict
from appliance.teach.rehearsal.comparing import Comparison

FEWEST_OBJECTS = 20
FEWEST_OF_CLASS = 5  # of fewer, one object would swing the mean over classes
WITHHELD_SHARE = 0.2  # of the fields; withholding in this many more is worse
# Each score's title, the sign of a change for the better, and the least change that counts.
_JUDGED = {
    "f1": ("F1", 1, 0.005),
    "count_error": ("The count error", -1, 0.01),
    "class_accuracy": ("Class accuracy", 1, 0.005),
}


def class_table(old: Sequence[Comparison], new: Sequence[Comparison], labels: Counter[str]) -> list[ClassScores]:
    return [
        ClassScores(label=label, objects=count, old=_share_right(old, label), new=_share_right(new, label))
        for label, count in labels.most_common()
    ]


def scores_of(compared: Sequence[Comparison], labels: Counter[str], withheld: int) -> Scores:
    """What a method finds short of half a class counts as wrong, or one lucky find would score 100%."""
    found = detection_scores([each.tally for each in compared if each.tally])
    answers = {label: _answers(compared, label) for label, count in labels.items() if count >= FEWEST_OF_CLASS}
    shares = [sum(right) / max(len(right), labels[label] / 2) for label, right in answers.items()]
    return Scores.model_validate(found | {"class_accuracy": fmean(shares) if shares else None, "withheld": withheld})


def judge(old: Scores, new: Scores, fields: int, objects: int) -> tuple[Verdict, list[str]]:
    """Worse in any one score is worse."""
    if objects < FEWEST_OBJECTS:
        return "too few", [
            f"The fields that it did not learn from hold {objects} reviewed objects, and {FEWEST_OBJECTS} are needed. "
            "Correct or check more fields, and rehearse again."
        ]
    changes: dict[bool, list[str]] = {True: [], False: []}
    for key, (title, sign, least) in _JUDGED.items():
        before, after = getattr(old, key), getattr(new, key)
        if before is not None and after is not None and abs(after - before) > least:
            form = ".3f" if key == "f1" else ".1%"
            told = f"{title} {'rises' if after > before else 'falls'} from {before:{form}} to {after:{form}}."
            changes[sign * (after - before) > 0].append(told)
    if new.withheld - old.withheld > WITHHELD_SHARE * fields:
        changes[False].append(f"It withholds a main figure in {new.withheld} of the fields, against {old.withheld}.")
    if changes[False]:
        return "worse", changes[False]
    if all(getattr(new, key) is None for key in _JUDGED):
        return "too few", [f"No class has {FEWEST_OF_CLASS} reviewed objects. Review more, and rehearse again."]
    return ("better", changes[True]) if changes[True] else ("same", ["No score changes by enough to tell."])


def _share_right(compared: Sequence[Comparison], label: str) -> float | None:
    return fmean(right) if (right := _answers(compared, label)) else None


def _answers(compared: Sequence[Comparison], label: str) -> list[bool]:
    """Whether it named the class, for each of its objects that it found."""
    return [given == label for each in compared for known, given in each.classes if known == label]
