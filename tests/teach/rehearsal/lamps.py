"""Installing and upgrading the lamps assay, and its pictures."""

from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from onnx import TensorProto, helper

from appliance.pipeline import Analyser
from appliance.vision import network
from tests.daemon import rig
from tests.teach.rehearsal.lamp_assay import LAMPS, VARIABLE

BRIGHT_ONLY, ALL, NONE = 170, 80, 250  # thresholds; dim lamps are 120, and bright ones 220


def install(threshold, output=TensorProto.BOOL):
    """As an upgrade does."""
    nodes = [helper.make_node("Greater", ["x", "t"], ["lit"]), helper.make_node("Cast", ["lit"], ["y"], to=output)]
    ends = [[helper.make_tensor_value_info(*each, ["h", "w"])] for each in (("x", TensorProto.FLOAT), ("y", output))]
    graph = helper.make_graph(nodes, "lamps", *ends, [helper.make_tensor("t", TensorProto.FLOAT, [], [threshold])])
    path = network.MODELS / "lamp-net" / "model.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    path.write_bytes(model.SerializeToString())
    network.shipped_network.cache_clear()


@contextmanager
def installed(root, monkeypatch):
    """For this process and those that it starts."""
    package = root / "lamps-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: lamps\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[scopeside.assays]\nlamps = tests.teach.rehearsal.lamp_assay:LAMPS\n")
    monkeypatch.syspath_prepend(root)
    monkeypatch.setenv("PYTHONPATH", f"{root}:{Path(__file__).parents[3]}")
    monkeypatch.setenv(VARIABLE, str(root / "models"))
    monkeypatch.setattr(network, "MODELS", root / "models")
    monkeypatch.setattr(rig, "disc_analyser", lambda: Analyser(LAMPS))
    monkeypatch.setattr("appliance.daemon.errands.NICENESS", 0)  # or a busy machine would starve them
    install(BRIGHT_ONLY)
    yield
    network.shipped_network.cache_clear()


def centres(seed):
    """Of ten lamps. The last two are dim."""
    rows = np.random.default_rng(seed).integers(20, 220, 10).tolist()
    return [(20 + 30 * place, row) for place, row in enumerate(rows)]


def png(seed):
    pixels = np.full((240, 320), 30 + seed % 40, np.uint8)
    for place, centre in enumerate(centres(seed)):
        cv2.circle(pixels, centre, 7, 220 if place < 8 else 120, -1)
    return cv2.imencode(".png", pixels)[1].tobytes()


def review(daemon, seed, **query):
    """A field in which a person has added the dim lamps."""
    field = daemon.upload(f"{seed}.png", png(seed), **query)["id"]
    for x, y in centres(seed)[8:]:
        daemon.edit(field, "add", x=x, y=y, label="spot")
    return field


def finished(daemon):
    rig.eventually(lambda: daemon.get("/model-job")["job"]["state"] != "running", 300)
    return daemon.get("/model-job")["job"]
