"""Every descriptor with every classifier, as in the paper's tables 2 and 3."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median

from appliance.assays.hemocytometer.paper.detector import find_cells
from appliance.evaluation.detection import detection_scores
from models.training.paper.classifiers import GRIDS
from models.training.paper.fields import read_fields
from models.training.paper.training import FEATURE_GRIDS, Plan, load, tally_field, train

_SOURCE = "blood-neubauer"


def comparison_table(data_root: Path, plan: Plan) -> Iterator[str]:
    """Markdown lines. Each pair learns from a third of the frames and mines its own mistakes."""
    fields, reported = read_fields(data_root, _SOURCE, "train", every=3), read_fields(data_root, _SOURCE, "val")
    yield "| features | classifier | F1, cross-validated | F1 on `val` | precision | recall | CPU seconds a frame |"
    yield "|---|---|---|---|---|---|---|"
    for feature, classifier in product(FEATURE_GRIDS, GRIDS):
        trained = train(fields, replace(plan, feature=feature, classifier=classifier))
        network = load(trained.model)
        tallies, seconds = [], []
        for field in reported:
            started = time.process_time()
            cells = find_cells(field.frame, network, field.typical_diameter_px)
            seconds.append(time.process_time() - started)
            tallies.append(tally_field(field, cells))
        scores = detection_scores(tallies)
        row = [
            _named(feature, trained.feature.parameters),
            _named(classifier, trained.classifier.parameters),
            f"{trained.f1[_SOURCE]:.2f}",
            *(f"{scores[name] or 0:.2f}" for name in ("f1", "precision", "recall")),
            f"{median(seconds):.2f}",
        ]
        yield f"| {' | '.join(row)} |"


def _named(name: str, parameters: Mapping[str, float]) -> str:
    return ", ".join([f"`{name}`", *(f"{key} {value}" for key, value in parameters.items())])
