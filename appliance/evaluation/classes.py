"""Scores of the class that an assay gives a whole image. docs/evaluating.md defines them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from appliance.evaluation.outlines import mean_of_known

NEGATIVE = "negative"
NO_LABEL = "none"
NO_CLASS = (NEGATIVE, "unclassified", NO_LABEL)
_ANY_BUT = ("ab", "non_", "not_")


@dataclass(frozen=True)
class ClassScore:
    """`given` counts the assay's answers. `recall` is None for a class that the assay does not know."""

    images: int
    recall: float | None
    given: dict[str, int]


def class_scores(
    labelled: Sequence[str], given: Sequence[str | None], known: Collection[str], blank: Collection[str] = (NEGATIVE,)
) -> tuple[dict[str, float | None], dict[str, ClassScore]]:
    """The scores of the set, and of each class. `known` are the assay's classes; a `blank` image deserves none."""
    classes = set(known) - set(NO_CLASS)
    answers: dict[str, Counter[str]] = {name: Counter() for name in sorted(set(labelled))}
    for name, answer in zip(labelled, given, strict=True):
        answers[name][answer or NO_LABEL] += 1
    by_class = {}
    for name, counts in answers.items():
        right = counts.keys() - classes if name in blank else _right_answers(name, classes)
        recall = None if right is None else sum(counts[each] for each in right) / counts.total()
        by_class[name] = ClassScore(counts.total(), recall, dict(counts.most_common()))
    recalls = [score.recall for name, score in by_class.items() if name not in blank]
    on_blanks = [answer for name, answer in zip(labelled, given, strict=True) if name in blank]
    scores = {
        "class_accuracy": None if None in recalls else mean_of_known(recalls),
        "no_label": sum(not answer for answer in given),
        "blanks": len(on_blanks) or None,
        "blanks_given_a_class": sum(answer in classes for answer in on_blanks) if on_blanks else None,
    }
    return scores, by_class


def _right_answers(name: str, classes: set[str]) -> set[str] | None:
    others = (classes - {each} for each in classes for prefix in _ANY_BUT if name == prefix + each)
    return next(others, {name} if name in classes else None)
