"""The paper's four classifiers, the values tried for their parameters, and their ONNX form."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnx.parser
from onnx.numpy_helper import from_array
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC, LinearSVC

from appliance.assays.hemocytometer.paper.features import Feature
from appliance.imaging.frame import Array
from models.training.paper.windows import Windows

_OPSET = 18
_IR_VERSION = 9
# Rows are cut to this many principal components: a fifth of the time and the size, at no measurable loss.
_COMPONENTS = 160

# `gamma` is in units of one over the features' total variance, so the same values suit every descriptor.
GRIDS: dict[str, list[dict[str, float]]] = {
    "rbf-svm": [{"cost": cost, "gamma": gamma} for cost in (3, 10) for gamma in (0.35, 0.7, 1.4)],
    "linear-svm": [{"cost": cost} for cost in (0.1, 1, 10)],
    "random-forest": [{"trees": 250}],
    "knn": [{"neighbours": count} for count in (3, 7, 13, 21)],
}


@dataclass(frozen=True)
class Classifier:
    name: str
    parameters: dict[str, float]

    def fit(self, windows: Windows, seed: int, *, probabilities: bool) -> Pipeline:
        components = PCA(min(_COMPONENTS, *windows.rows.shape), svd_solver="covariance_eigh").fit(windows.rows)
        estimator = self._estimator(float(components.explained_variance_.sum()), seed)
        if probabilities and self.name.endswith("svm"):  # Platt's sigmoid, fitted to the scores of held-out groups
            estimator = CalibratedClassifierCV(estimator, cv=PredefinedSplit(windows.folds), ensemble=False)
        estimator.fit(components.transform(windows.rows), windows.is_cell.astype(int))
        return make_pipeline(components, estimator)

    def to_model(self, windows: Windows, seed: int, feature: Feature, threshold: float) -> onnx.ModelProto:
        """Fit and export. The last column of the last output is the probability of a cell."""
        model = _EXPORTS.get(self.name, _export_by_skl2onnx)(self.fit(windows, seed, probabilities=True), windows)
        metadata = {
            "feature": feature.name,
            "feature_parameters": json.dumps(feature.parameters),
            "classifier": self.name,
            "classifier_parameters": json.dumps(self.parameters),
            "threshold": str(threshold),
        }
        onnx.helper.set_model_props(model, metadata)
        return model

    def _estimator(self, variance: float, seed: int) -> Any:
        match self.name:
            case "rbf-svm":
                gamma = self.parameters["gamma"] / variance
                # As a callable the kernel is one matrix product, many times faster than libsvm's own.
                return SVC(C=self.parameters["cost"], kernel=partial(rbf_kernel, gamma=gamma))
            case "linear-svm":
                return LinearSVC(C=self.parameters["cost"], random_state=seed)
            case "random-forest":
                return RandomForestClassifier(int(self.parameters["trees"]), max_features="log2", random_state=seed)
            case _:
                return KNeighborsClassifier(int(self.parameters["neighbours"]))


def _export_by_skl2onnx(pipeline: Pipeline, windows: Windows) -> onnx.ModelProto:
    model: onnx.ModelProto = to_onnx(pipeline, windows.rows[:1], options={"zipmap": False}, target_opset=_OPSET)
    model.graph.name = "classifier"  # skl2onnx's own name differs from run to run
    return model


def _export_rbf_svm(pipeline: Pipeline, windows: Windows) -> onnx.ModelProto:
    (fitted,) = pipeline[-1].calibrated_classifiers_
    svm, (platt,) = fitted.estimator, fitted.calibrators
    steps = """
        exponent = Mul(squared_distance, minus_gamma)
        kernel = Exp(exponent)
        logit = Gemm(kernel, weights, bias)
        probability = Sigmoid(logit)
    """
    return _distance_model(
        pipeline[0],
        windows.rows[svm.support_],
        steps,
        minus_gamma=np.array(-svm.kernel.keywords["gamma"], np.float32),
        weights=(-platt.a_ * svm.dual_coef_.T).astype(np.float32),
        bias=(-platt.a_ * svm.intercept_ - platt.b_).astype(np.float32),
    )


def _export_knn(pipeline: Pipeline, windows: Windows) -> onnx.ModelProto:
    steps = """
        least, nearest = TopK<largest = 0>(squared_distance, neighbours)
        votes = Gather(is_cell, nearest)
        probability = ReduceMean(votes, last_axis)
    """
    is_cell = windows.is_cell.astype(np.float32)
    return _distance_model(
        pipeline[0], windows.rows, steps, neighbours=np.array([pipeline[-1].n_neighbors]), is_cell=is_cell
    )


def _distance_model(components: PCA, examples: Array, steps: str, **constants: Array) -> onnx.ModelProto:
    """A model whose `steps` lead from each row's `squared_distance` to the examples to its `probability`.

    ONNX's own SVM operator and skl2onnx's KNN loop over the examples; one matrix product is far faster.
    """
    model = onnx.parser.parse_model(f"""
        <ir_version: {_IR_VERSION}, opset_import: ["": {_OPSET}]>
        classifier (float[N, {examples.shape[1]}] features) => (float[N, 1] probability) {{
            examples = Cast<to = 1>(stored_examples)
            projected = Gemm<transB = 1>(features, axes, origin)
            partial = Gemm<alpha = -2.0, transB = 1>(projected, examples, example_squares)
            squares = ReduceSumSquare(projected, last_axis)
            squared_distance = Add(partial, squares)
            {steps}
        }}
    """)
    stored = components.transform(examples).astype(np.float16)
    constants |= {
        "axes": components.components_.astype(np.float32),
        "origin": -(components.components_ @ components.mean_).astype(np.float32),
        "stored_examples": stored,
        "example_squares": np.square(stored, dtype=np.float32).sum(axis=1),
        "last_axis": np.array([1]),
    }
    model.graph.initializer.extend(from_array(value, name) for name, value in constants.items())
    return model


_EXPORTS: dict[str, Callable[[Any, Windows], onnx.ModelProto]] = {"rbf-svm": _export_rbf_svm, "knn": _export_knn}
