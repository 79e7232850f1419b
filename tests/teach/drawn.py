"""Testis fields whose features are drawn at random about their stages, so that no network need run."""

from dataclasses import replace

import cv2
import numpy as np

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.stages import STAGES
from appliance.daemon.placing import Destination
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser, Result
from appliance.sources.arrival import Arrival
from appliance.store.data_folder import DataFolder
from appliance.teach.examples import StageExamples
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf

NAMES = [f"f{index}" for index in range(16)]
TELLING = dict(zip(STAGES, NAMES, strict=False))  # each stage has a feature of its own; the rest are noise


def findings(stages, seed, *, apart=8.0, shift=0.0, **measures) -> Findings:
    rng = np.random.default_rng(seed)
    rows = rng.normal(shift, 1, (len(stages), len(NAMES))) + apart * np.eye(len(NAMES))[list(map(STAGES.index, stages))]
    shared = {"stage": None, "stageable": True, "not_staged_for": None, "evidence": "drawn"} | measures
    objects = [
        FoundObject(
            n + 1, n % 10 * 20, n // 10 * 20, 18, 18, "unstaged", 1, measures={"suggested_stage": each} | shared
        )
        for n, each in enumerate(stages)
    ]
    features = {"names": NAMES, "of": {str(n): row for n, row in enumerate(rows.round(4).tolist(), 1)}}
    return Findings(200, 200, objects, {"features": features})


def examples(sections=3, each=10, stages=STAGES, **drawing) -> StageExamples:
    gathered = StageExamples(TESTIS.staging)
    for section in range(sections):
        add(gathered, [*stages] * each, section, seed=section, **drawing)
    return gathered


def add(gathered, stages, section, seed, **drawing) -> None:
    found = findings(stages, seed, **drawing)
    for tubule, stage in zip(found.objects, stages, strict=True):
        gathered.add(found, tubule, stage, section)


def taught(root, gathered, name="lab", classifier="softmax"):
    return Shelf(TESTIS, DataFolder(root)).save(name, learn(TESTIS, Lesson(stages=gathered, classifier=classifier)))


def result_of(found: Findings) -> Result:
    method = replace(TESTIS.methods["net"], find=lambda frame, settings, networks: found)
    return Analyser(replace(TESTIS, methods={"net": method})).analyse(Frame(np.zeros((200, 200), np.uint8)), "a.png")


def store(rig, stages, seed, sample=None, hashes=None, **drawing) -> int:
    """Gives the id of a new field in that sample."""
    pixels = np.random.default_rng(seed).integers(0, 255, (200, 200), np.uint8)
    result = result_of(findings(stages, seed, **drawing))
    result = replace(result, model_sha256=result.model_sha256 | (hashes or {}))
    arrival = Arrival("camera", f"{seed}.png", cv2.imencode(".png", pixels)[1].tobytes)
    return rig.station.intake.keep(arrival, Frame(pixels), result, Destination(sample))


def new_sample(rig, name="Mouse 1") -> int:
    return rig.post("/samples", name=name, assay="testis")["id"]
