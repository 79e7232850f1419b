"""The whole way on simulated sections: teach from labelled ones, then stage others, each with a stain of its own."""

import csv
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.stages import STAGES
from appliance.evaluation.dataset import read_dataset
from appliance.pipeline import Analyser
from appliance.simulation.testis import EPIDIDYMIS, SERTOLI_ONLY, Section
from appliance.store.data_folder import DataFolder
from appliance.teach.checking import LEAST_ACCURACY
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf, with_taught
from appliance.teach.staged_folder import Labelled, folder_examples, labelled_objects
from appliance.vision.outlines import Outlines
from benchmarks.bench import Bench
from benchmarks.figures import COUNT, SECONDS, SHARE, Figure, Table

_UM_PER_PX = 0.55
_EVEN = dict.fromkeys(STAGES, 1.0)
# Each section's split, tubules and their kinds. Its seed is its place.
_SECTIONS = (
    *[("train", 44, _EVEN)] * 6,
    *[("val", 25, _EVEN)] * 3,
    ("other", 12, dict.fromkeys((EPIDIDYMIS, SERTOLI_ONLY), 1.0)),
)


def measure(bench: Bench) -> list[Table]:
    with TemporaryDirectory() as scratch:
        dataset, folder = write_sections(Path(scratch) / "sections"), DataFolder(Path(scratch) / "data")
        examples = folder_examples(Analyser(TESTIS), read_dataset(dataset, "train"))
        started = time.process_time()
        model = Shelf(TESTIS, folder).save("simulated", learn(TESTIS, Lesson(stages=examples)))
        seconds = time.process_time() - started
        analyser = Analyser(with_taught(TESTIS, folder), "simulated")
        new, other = (list(labelled_objects(analyser, read_dataset(dataset, each))) for each in ("val", "other"))
    checks = [
        Figure(f"{each.title}: sections held out", each.accuracy, SHARE, LEAST_ACCURACY, note=" ".join(each.lacking))
        for each in model.card.checks
    ]
    learnt = Figure("tubules learnt from", len(examples.usable()), COUNT, note=" ".join(model.card.notes))
    staged = sum(_given(each) is not None for each in other)
    return [
        Table(
            "Staging taught and checked on SIMULATED sections",
            [
                learnt,
                Figure("checking and fitting, processor time", seconds, SECONDS),
                *checks,
                *_on_new_sections(new),
                Figure("ducts and tubules without germ cells that are staged", staged, COUNT, at_most=0),
            ],
        )
    ]


def write_sections(folder: Path) -> Path:
    """In the layout of a data set. What has no stage is labelled with one all the same, so that it is looked up."""
    (folder / "images").mkdir(parents=True)
    index, objects = [("image", "split", "group", "um_per_px")], [("image", "x", "y", "width", "height", "label")]
    for seed, (split, tubules, shares) in enumerate(_SECTIONS):
        section, name = Section(tubules, _UM_PER_PX, 700 + seed, shares=shares), f"{seed}.jpg"
        whole = 0, 0, section.width, section.height
        cv2.imwrite(str(folder / "images" / name), section.region(*whole)[..., ::-1])
        index.append((name, split, seed, _UM_PER_PX))
        for tubule, box in zip(section.tubules, Outlines.of_mask(section.truth(*whole)[0]).boxes, strict=True):
            objects.append((name, *box, tubule.stage if tubule.stage in STAGES else STAGES[0]))
    for name, rows in (("index.csv", index), ("objects.csv", objects)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def _given(labelled: Labelled) -> str | None:
    return labelled.found and labelled.found.measures["stage"]


def _on_new_sections(tubules: list[Labelled]) -> Iterator[Figure]:
    found = [each for each in tubules if each.found]
    yield Figure("tubules outlined in new sections", len(found) / len(tubules), SHARE, note=f"of {len(tubules)}")
    for module in TESTIS.staging.modules:
        pairs = [[TESTIS.staging.class_in(module, stage) for stage in (each.stage, _given(each))] for each in found]
        own = [(true, given) for true, given in pairs if true]
        answered = [true == given for true, given in own if given]
        yield Figure(f"{module.title}: staged, of the outlined", len(answered) / len(own), SHARE, note=f"of {len(own)}")
        right = sum(answered) / len(answered) if answered else None
        yield Figure(f"{module.title}: right, of the staged", right, SHARE, note="" if answered else "none was staged")
