"""One module's classifier, with the choice and the scaling of its features."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from appliance.assays.declaration import Label
from appliance.imaging.frame import Array
from appliance.teach.card import Check, Classifier
from appliance.teach.mrmr import select

MOST_DEVIATIONS = 6.0  # so that no one wild feature decides
_LEAST_VARIANCE = 0.05  # within a class, of a scaled feature; it bounds the weights
_GENTLY = 0.5


@dataclass(frozen=True)
class Fit:
    columns: Array
    centre: Array
    scale: Array
    weights: Array
    estimator: Any

    def scaled(self, features: Array) -> Array:
        scaled: Array = ((features[:, self.columns] - self.centre) / self.scale).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        return scaled

    def answer(self, features: Array) -> tuple[Array, Array]:
        """Each row's class, and its distance from the examples: the root mean square of its scaled features."""
        scaled = self.scaled(features)
        return self.estimator.predict(scaled * self.weights), np.sqrt((scaled**2).mean(axis=1))


@dataclass(frozen=True)
class Learner:
    """With `selected`, it keeps that many features. With `is_even`, classes weigh the same, as they do in the check.

    A feature weighs as its Fisher ratio, or with `is_gentle` as the root of that, so that many weak ones can add up.
    """

    classifier: Classifier = "softmax"
    selected: int | None = None
    is_even: bool = True
    is_gentle: bool = False

    def fit(self, features: Array, classes: Array) -> Fit:
        """Raises `ValueError` where the examples are too few."""
        columns = np.flatnonzero(np.ptp(features, axis=0) > 0)
        if self.selected:
            columns = columns[select(features[:, columns], classes, self.selected)]
        used = features[:, columns]
        estimator = _estimator(self.classifier, len(np.unique(classes)), "balanced" if self.is_even else None)
        unweighted = Fit(columns, used.mean(axis=0), used.std(axis=0), np.ones(len(columns)), estimator)
        scaled = unweighted.scaled(features)
        ratios = _fisher_ratios(scaled, classes)
        weights = _GENTLY * np.sqrt(ratios) if self.is_gentle else ratios
        estimator.fit(scaled * weights, classes)
        return replace(unweighted, weights=weights)


@dataclass
class Learnt:
    """Classifiers, and what a card says of them. `fits` go by their check's place."""

    checks: list[Check] = field(default_factory=list)
    fits: dict[int, Fit] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    own_classes: list[Label] = field(default_factory=list)
    overrules: list[str] = field(default_factory=list)


def _fisher_ratios(scaled: Array, classes: Array) -> Array:
    """Variance between classes over that within them. Unweighted, the many features that follow the stain would win."""
    of_class = [scaled[classes == each] for each in np.unique(classes)]
    between = np.var([each.mean(axis=0) for each in of_class], axis=0)
    ratios: Array = between / (np.mean([each.var(axis=0) for each in of_class], axis=0) + _LEAST_VARIANCE)
    return ratios


def _estimator(classifier: Classifier, classes: int, class_weight: str | None) -> Any:
    even = np.full(classes, 1 / classes)
    match classifier:
        case "softmax":
            return LogisticRegression(class_weight=class_weight, max_iter=2000)
        case "lda":
            return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1, priors=even)
        case "qda":
            return QuadraticDiscriminantAnalysis(reg_param=0.1, priors=even)
        case "svm":
            return SVC(class_weight=class_weight)
        case "forest":
            return RandomForestClassifier(class_weight=class_weight, random_state=0)
