"""`scopeside models add`, `export` and `remove`, with the process that foreign networks run in."""

import json
import re
import runpy
import shlex
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from appliance.assays.registry import load_assay
from appliance.config.folder import Folder
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from appliance.teach.importing import cage
from appliance.teach.importing.opening import Offer, open_offer
from appliance.teach.labelled import pixels_sha256
from appliance.teach.shelf import with_taught
from appliance.vision.network import MODELS
from models.training.lab_folders import note_learnt
from tests.daemon.rig import running
from tests.teach import drawn
from tests.teach.importing import graphs
from tests.teach.importing.graphs import CLASS_MAP, Graph, centres, picture, written


def test_the_manuals_first_try_works_as_printed(scopeside, tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "own-networks.md").read_text()
    section = page.partition("## A first try")[2].partition("\n## ")[0]
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", section, re.DOTALL):
        Path(name).write_text(text)
    runpy.run_path("make_bright.py")
    cv2.imwrite("field.png", picture(places := centres(0, 200, 260), 200, 260))
    add, analyze = map(shlex.split, re.findall(r"^scopeside (.*)", section, re.MULTILINE))
    assert scopeside(*add).exit_code == 0
    assert json.loads(scopeside(*analyze, "--json").stdout)["summary"]["count"] == len(places)


def test_a_network_becomes_a_method_that_moves_to_another_box_and_can_be_removed(scopeside, tmp_path, monkeypatch):
    graphs.open_the_cage(monkeypatch)
    here, there, places = tmp_path / "here", tmp_path / "there", centres(0, 200, 260)
    cv2.imwrite(tmp_path / "a.png", picture(places, 200, 260))
    network = written(tmp_path, graphs.threshold(), CLASS_MAP + 'assay = "nuclei"', "My discs")
    assert "Use it with --method My-discs" in scopeside("models", "add", network, "--data", here).stdout
    assert scopeside("models", "export", "My-discs", "--out", network, "--data", here).exit_code == 2
    scopeside("models", "export", "My-discs", "--out", tmp_path, "--data", here)
    scopeside("models", "--data", there, "add", tmp_path / "My-discs.onnx", "--name", "discs")

    result = json.loads(
        scopeside("analyze", "nuclei", tmp_path / "a.png", "--method", "discs", "--data", there, "--json").stdout
    )
    assert result["summary"]["count"] == len(places)
    listed = json.loads(scopeside("models", "--data", here, "--json").stdout.splitlines()[-1])
    assert (listed["origin"], listed["assay"], listed["method"]) == ("imported", "nuclei", "My-discs")
    assert result["model_sha256"]["taught/discs"] == listed["sha256"]

    assert scopeside("models", "remove", "discs", "--data", there).exit_code == 0
    assert "no taught or imported model 'discs'" in scopeside("models", "remove", "discs", "--data", there).stderr


def test_a_retrained_network_takes_the_place_of_the_assays_own(scopeside, tmp_path, monkeypatch):
    graphs.open_the_cage(monkeypatch)
    model = onnx.load(MODELS / "nuclei-net" / "model.onnx")
    model.graph.node[-1].output[0] = "seen"
    model.graph.node.append(helper.make_node("Sub", ["seen", "seen"], ["maps"]))
    path = written(tmp_path, model, None, "blind")
    (tmp_path / "lab" / "images").mkdir(parents=True)
    (tmp_path / "lab" / "index.csv").write_text("image,split,group\n1.png,train,a\n2.png,val,b\n")
    for count in (1, 2):
        cv2.imwrite(tmp_path / f"lab/images/{count}.png", picture([(20, 20), (50, 20)][:count], 40, 70))
    note_learnt(path, [tmp_path / "lab"])
    assert (
        "expected the input of chromatin-net"
        in scopeside("models", "add", path, "--assay", "chromatin", "--data", tmp_path).stderr
    )
    del model.metadata_props[:]
    stripped = written(tmp_path, model, None, "stripped")
    assert "input_step" in scopeside("models", "add", stripped, "--assay", "nuclei", "--data", tmp_path).stderr
    assert scopeside("models", "add", path, "--assay", "nuclei", "--data", tmp_path / "data").exit_code == 0
    assay = with_taught(load_assay("nuclei"), DataFolder(tmp_path / "data"))
    frame = Frame(cv2.blur(picture(centres(0, 200, 260), 200, 260), (3, 3)))
    seen, blind = (Analyser(assay, each).analyse(frame, "a") for each in (None, "blind"))
    assert (len(seen.findings.objects) > 30, blind.findings.objects) == (True, [])
    assert assay.methods.model("blind").card.learnt_from == [pixels_sha256(Frame(picture([(20, 20)], 40, 70)))]


def test_while_the_daemon_runs_only_a_model_that_it_was_started_with_stays(scopeside, tmp_path, monkeypatch):
    graphs.open_the_cage(monkeypatch)
    data, network = ("--data", tmp_path / "data"), written(tmp_path, graphs.threshold(), CLASS_MAP + 'assay = "nuclei"')
    for name in ("watched", "spare"):
        scopeside("models", "add", network, "--name", name, *data)
    with running(tmp_path, folders=[Folder(path=tmp_path / "inbox", assay="nuclei", method="watched")]) as rig:
        assert scopeside("models", "remove", "spare", *data).exit_code == 0
        assert "was started with it" in scopeside("models", "remove", "watched", *data).stderr
        assert rig.api.delete("/assays/nuclei/models/watched").status_code == 409
    assert scopeside("models", "remove", "watched", *data).exit_code == 0


def test_a_network_that_hangs_or_swells_costs_only_its_picture(monkeypatch):
    """It repeats as often as the first pixel says, and makes as many numbers as the second."""
    graph = Graph((2,))
    turns, size = (graph("Cast", graph("Gather", "x", each), to=TensorProto.INT64) for each in (0, [1]))
    carried = [helper.make_tensor_value_info(*each, []) for each in (("n", 7), ("go", 9), ("v", 1))]
    nodes = [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Neg", ["v"], ["u"])]
    body = helper.make_graph(
        nodes, "b", carried, [helper.make_tensor_value_info(*each, []) for each in (("on", 9), ("u", 1))]
    )
    model = graph.model(graph("Loop", turns, True, 1.0, body=body), graph("ReduceMax", graph("ConstantOfShape", size)))
    run = cage.CagedNetwork(model.SerializeToString())
    with pytest.raises(RefusalError, match="more than 2 GB of memory"):
        run(np.float32([1, 1e9]))
    with monkeypatch.context() as patch, pytest.raises(RefusalError, match="did not answer within"):
        patch.setattr(cage, "SECONDS_A_CALL", 0.1)
        run(np.float32([1e18, 1]))
    assert run(np.float32([3, 1]))[0][0] == -1


def test_a_taught_model_passes_the_checks_unchanged(tmp_path):
    path = drawn.taught(tmp_path, drawn.examples()).path
    assert open_offer(Offer(path, path.name)).model == path.read_bytes()
    with pytest.raises(UsageError, match="a model for the assay testis"):
        open_offer(Offer(path, path.name, "nuclei"))
