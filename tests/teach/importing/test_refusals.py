"""What is wrong with a card or a network is named, and a model file reaches nothing outside itself."""

import pickle
import zipfile

import numpy as np
import onnx
import pytest
from onnx import helper

from appliance.errors import UsageError
from appliance.teach.card import Card
from appliance.teach.graph import as_onnx
from appliance.teach.importing import package
from appliance.teach.importing.card_file import CardFile
from tests.teach.importing import graphs
from tests.teach.importing.graphs import CLASS_MAP, Graph, opened, picture, written

YOLO = 'output = "yolo"\n'


@pytest.mark.parametrize(
    ("model", "card", "message"),
    [
        (
            graphs.threshold(),
            CLASS_MAP + "um_per_pix = 1",
            "line 3: um_per_pix: there is no such key; did you mean um_",
        ),
        (graphs.threshold(), CLASS_MAP + "um_per_px = 0,5", "line 3: um_per_px: write a number with a decimal point"),
        (graphs.threshold(), CLASS_MAP + "threshold = 50", "line 3: threshold: it should be less than 1"),
        (graphs.threshold(), CLASS_MAP + 'labels = ["yeast"]', "line 3: labels: 'yeast' is no label of hemocytometer"),
        (graphs.threshold(), CLASS_MAP + "mean = 0.5", "line 3: mean: this key goes with std"),
        (graphs.threshold(), CLASS_MAP + "mean = [1, 2]\nstd = 1", "line 3: mean: expected one mean or one for each"),
        (graphs.threshold(), CLASS_MAP + 'assay = "nuclei"', "line 3: assay: the card is for nuclei"),
        (graphs.threshold(), 'output = "class-map"', "normalise: this key must be given"),
        (graphs.threshold(), CLASS_MAP.replace("class", "centre"), "diameter_px: this key must be given"),
        (graphs.threshold(), None, "needs a card"),
        (
            graphs.threshold((1, 64, 64, 3)),
            CLASS_MAP + 'layout = "NCHW"',
            "line 3: layout: expected an input of [1, 1 or 3, height, width], found [1, 64, 64, 3]",
        ),
        (
            graphs.threshold(),
            CLASS_MAP + 'channels = "rgb"',
            "line 3: channels: expected an input of [1, 3, height, width], found [1, 1, any, any]",
        ),
        (graphs.threshold((1, 10)), CLASS_MAP, "found [1, 10]"),
        (graphs.threshold((1, 3, 64, 64)), CLASS_MAP, "label, found 3 in [1, 3, 64, 64]; name each, as in labels"),
        (graphs.threshold(), CLASS_MAP + "pixel_size = 1", "no such key; did you mean um_per_px?"),
        (graphs.constant(np.zeros((1, 1000))), CLASS_MAP, "line 1: output: expected a map of [1, channels, height, w"),
        (graphs.constant(np.zeros((1, 1, 50, 50))), CLASS_MAP, "expected a map of [1, channels, 64, 64], or of a half"),
        (graphs.constant(np.full((1, 1, 64, 64), -7)), CLASS_MAP, "found -7 to -7; set activation"),
        (graphs.constant(np.full((1, 1, 64, 64), np.nan)), CLASS_MAP, "no numbers"),
        (graphs.constant(np.zeros((1, 84, 99))), YOLO, "expected an output of [1, 5, anchors] for 1 label"),
        (graphs.constant(np.full((1, 99, 6), 0.3)), YOLO, "found [1, 99, 6]"),
        (graphs.constant(np.zeros((1, 6, 99)), task="obb"), YOLO, "found obb"),
        (
            graphs.constant(np.zeros((1, 6, 99)), names="{0: 'dead', 1: 'live'}"),
            YOLO + 'labels = ["live", "dead"]',
            "line 2: labels: the network has its classes in another order",
        ),
        (graphs.threshold(), CLASS_MAP.replace("class-map", "stardist"), "expected 1 channel of probability"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_mistake_is_named_with_its_key_and_line(tmp_path, model, card, message):
    with pytest.raises(UsageError) as raised:
        opened(written(tmp_path, model, card))
    assert message in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_card_may_be_saved_on_windows(encoding):
    card = CLASS_MAP + "um_per_px = 0.5  # µm\n"
    assert (
        CardFile.parse(card.replace("\n", "\r\n").encode(encoding), "a").keys == CardFile.parse(card.encode(), "a").keys
    )


def test_the_newest_opset_is_taken_where_no_operator_needs_it_and_a_later_format_is_named(tmp_path):
    model = helper.make_model(graphs.threshold().graph, ir_version=8)
    assert len(opened(written(tmp_path, model, CLASS_MAP))(picture([(20, 20)], 40, 40)).scores) == 1
    model.opset_import[0].version = 999
    with pytest.raises(UsageError, match="too new; export it with opset 17"):
        opened(written(tmp_path, model, CLASS_MAP))


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_is_never_loaded(tmp_path):
    (tmp_path / "net.onnx").write_bytes(pickle.dumps(Touching(tmp_path / "ran")))
    with pytest.raises(UsageError, match="a Python pickle"):
        opened(tmp_path / "net.onnx")
    assert not (tmp_path / "ran").exists()


def test_every_beginning_of_a_file_is_refused_with_a_message(tmp_path):
    path = written(tmp_path, graphs.threshold(), CLASS_MAP)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 1, 7):
        path.write_bytes(whole[:length])
        with pytest.raises(UsageError):
            opened(path)


def test_a_custom_operator_is_refused_even_inside_a_branch(tmp_path):
    graph, node = Graph(), helper.make_node("PyOp", ["x"], ["y"], domain="ai.onnx.contrib")
    branch = helper.make_graph([node], "b", [], [helper.make_empty_tensor_value_info("y")])
    with pytest.raises(UsageError, match=r"custom operator ai\.onnx\.contrib\.PyOp"):
        opened(written(tmp_path, graph.model(graph("If", True, then_branch=branch, else_branch=branch)), CLASS_MAP))


def with_weights_in(location):
    model = graphs.threshold()
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], location)
    model.graph.initializer[0].ClearField("raw_data")
    return model


def test_weights_may_lie_in_the_file_that_is_named_after_the_network_and_in_no_other(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for path in (folder / "net.onnx.data", folder / "other", tmp_path / "outside"):
        path.write_bytes(np.float32(0.5).tobytes())
    detect = opened(written(folder, with_weights_in("net.onnx.data"), CLASS_MAP))
    assert len(detect(picture([(20, 20)], 40, 40)).scores) == 1
    for location in ("other", "../outside", str(tmp_path / "outside")):
        with pytest.raises(UsageError, match="reads and fetches nothing outside"):
            opened(written(folder, with_weights_in(location), CLASS_MAP))
    (folder / "link").symlink_to(tmp_path / "outside")
    written(folder, with_weights_in("link"), CLASS_MAP)
    with pytest.raises(UsageError, match="reads and fetches nothing outside"):
        opened(folder)


def test_a_zip_is_never_unpacked_and_is_read_only_up_to_a_limit(tmp_path):
    (folder := tmp_path / "in").mkdir()
    with zipfile.ZipFile(path := folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("net.onnx", graphs.threshold().SerializeToString())
        archive.writestr("net.toml", CLASS_MAP)
        archive.writestr("../out", bytes(2_000_000))
    opened(path)
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["a.zip", "in"]
    with pytest.raises(UsageError, match="larger than 1 MB"):
        package.Package.of_zip(path).read("../out", 1_000_000)


def test_a_file_that_claims_to_be_taught_is_checked_as_closely(tmp_path):
    swelling = Graph()
    size = swelling("Cast", swelling("ReduceMax", "x", axes=[1, 2, 3], keepdims=0), to=onnx.TensorProto.INT64)
    finders = {
        "refers to another file": with_weights_in("secret"),
        "no taught model has": swelling.model(swelling("ConstantOfShape", size)),
    }
    card = Card(assay="hemocytometer", taught_at="2026", taught_by="", version="1", finder="taught")
    for message, finder in finders.items():
        (tmp_path / "a.onnx").write_bytes(as_onnx(card, {}, finder.SerializeToString()))
        with pytest.raises(UsageError, match=message):
            opened(tmp_path / "a.onnx")
