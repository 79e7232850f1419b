"""Classes taught from each set's `train`, against the shipped method on its `val`. The assay's own finder is kept."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from appliance.assays.declaration import Assay
from appliance.assays.registry import load_assay
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.scoring import analyser_for, score_images
from appliance.pipeline import pages_of_file
from appliance.store.data_folder import DataFolder
from appliance.teach.from_folder import fields_of_folder
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf, with_taught
from benchmarks.bench import Bench
from benchmarks.figures import SCORE, TIMES, Figure, Table

# The score of each, and the pictures that it is timed on.
SETS = {
    "hemocytometer-trypan-insect": ("viability_error", "hemocytometer-trypan-insect"),
    "hemocytometer-trypan-mixed": ("viability_error", "hemocytometer-trypan-mixed"),
    "sperm-hushem": ("class_accuracy", "sperm-parsing"),
    "sperm-smids": ("class_accuracy", "sperm-smids"),
    "hep2-i3a-cells": ("class_accuracy", "hep2-i3a-fields"),
    "chromatin-herlev": ("class_accuracy", "chromatin-isbi-fields"),
}
_TIMED, _ROUNDS = 6, 3


def measure(bench: Bench) -> list[Table]:
    return [Table("Taught classes", [each for name in SETS for each in figures_of(bench, name)])]


def figures_of(bench: Bench, name: str) -> list[Figure]:
    (key, timed_on), images, assay = SETS[name], bench.images(name), load_assay(name.partition("-")[0])
    with TemporaryDirectory() as scratch:
        folder, lesson = (
            DataFolder(Path(scratch)),
            Lesson(fields_of_folder(assay, images[0].dataset), subject="classes"),
        )
        card = Shelf(assay, folder).save("lab", learn(assay, lesson)).card
        taught = with_taught(assay, folder)
        score = score_images(analyser_for(taught, images, "lab"), images).scores[key]
        slower = _slower(taught, bench.images(timed_on)[:_TIMED])
    own = ", ".join(each.name for each in card.own_classes)
    knows_them = any(each.key == "label" for each in assay.quantities) or not own
    shipped = bench.evaluation(name).scores[key] if knows_them else None
    note = f"shipped: {'none' if shipped is None else SCORE.format(shipped)}" + (f"; own classes: {own}" if own else "")
    return [
        Figure(f"{name}: {key.replace('_', ' ')}", score, SCORE, note=note),
        Figure(f"{name}: processor time over the shipped method's", slower, TIMES, at_most=1.5, note=f"on {timed_on}"),
    ]


def _slower(assay: Assay[Any], images: list[LabelledImage]) -> float:
    analysers = [analyser_for(assay, images, method) for method in (None, "lab")]
    totals = [0.0, 0.0]
    for page in (next(pages_of_file(each.path)) for each in images):
        for place, analyser in enumerate(analysers):
            seconds = []
            for _ in range(_ROUNDS):
                started = time.process_time()
                analyser.analyse_page(page)
                seconds.append(time.process_time() - started)
            totals[place] += min(seconds)
    return totals[1] / totals[0]
