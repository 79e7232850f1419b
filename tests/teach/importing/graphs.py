"""Small networks whose answers are known, and pictures of bright discs for them."""

import pickle
from pathlib import Path

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from appliance.assays.registry import load_assay
from appliance.imaging.frame import Frame, PixelSize
from appliance.teach.importing import cage
from appliance.teach.importing.cage import uncaged
from appliance.teach.importing.finder import ImportedFinder
from appliance.teach.importing.opening import Offer, blaming, open_offer

RADIUS = 9
CLASS_MAP = 'output = "class-map"\nnormalise = "0-1"\n'


class Graph:
    def __init__(self, shape=(1, 1, "h", "w"), dtype=TensorProto.FLOAT):
        self.nodes, self.weights = [], []
        self.input = helper.make_tensor_value_info("x", dtype, shape)

    def __call__(self, operator, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value):
        value = np.asarray(value)
        typed = value.astype(np.float32) if value.dtype.kind == "f" else value
        self.weights.append(numpy_helper.from_array(typed, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def bright(self, planes="x"):
        return self("Sigmoid", self("Mul", self("Sub", planes, 0.5), 40.0))

    def model(self, *outputs, **metadata):
        graph = helper.make_graph(
            self.nodes, "g", [self.input], [helper.make_empty_tensor_value_info(each) for each in outputs], self.weights
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, metadata)
        return model


def threshold(shape=(1, 1, "h", "w")):
    graph = Graph(shape)
    return graph.model(graph.bright())


def blurring(shape=(1, 1, "h", "w"), stride=1, padded=True):
    """It looks 4 pixels far, so a tile without its halo shows."""
    graph, side = Graph(shape), 9 - (stride > 1) * (9 - 2 * stride)
    pads = [(side - stride) // 2 * padded] * 4
    blurred = graph("Conv", "x", np.full((1, 1, side, side), side**-2.0), strides=[stride] * 2, pads=pads)
    return graph.model(graph.bright(blurred))


def constant(*answers, shape=(1, 3, 64, 64), **metadata):
    graph = Graph(shape)
    return graph.model(*(graph("Identity", np.asarray(each, float)) for each in answers), **metadata)


def yolo(shape=(1, 3, 160, 160), side=2 * RADIUS):
    """Every pixel is an anchor with a box of one size, which scores as the square round it is bright."""
    graph = Graph(shape)
    mean = graph("ReduceMean", "x", axes=[1])
    filled = graph("AveragePool", graph.bright(mean), kernel_shape=[17, 17], pads=[8] * 4, count_include_pad=1)
    ones = graph("Add", graph("Mul", mean, 0.0), 1.0)
    x, y = (graph("Sub", graph("CumSum", ones, axis), 0.5) for axis in (3, 2))
    size = graph("Mul", ones, float(side))
    columns = graph("Concat", x, y, size, size, graph("Pow", filled, 4.0), axis=1)
    return graph.model(graph("Reshape", columns, [1, 5, -1]))


def centres(seed, height, width, apart=34):
    """Rows of x and y."""
    grid = np.mgrid[20 : width - 20 : apart, 20 : height - 20 : apart].reshape(2, -1).T
    return grid + np.random.default_rng(seed).integers(-4, 5, grid.shape)


def picture(places, height, width, radius=RADIUS):
    pixels = np.full((height, width), 20, np.uint8)
    for place in np.asarray(places).tolist():
        cv2.circle(pixels, place, radius, 235, -1)
    return pixels


def written(folder: Path, model, card: str | None, name="net") -> Path:
    path = folder / f"{name}.onnx"
    path.write_bytes(model.SerializeToString())
    if card is not None:
        path.with_suffix(".toml").write_text(card)
    return path


def opened(path: Path, assay="hemocytometer", card=None):
    """All that adding does, but in this process. Gives a function from pixels to what is found."""
    made = open_offer(Offer(path, path.name, assay, card and ("card.toml", card.encode())))
    with blaming(made.card):
        finder = ImportedFinder(made.description, run := uncaged(made.network, 1))
        if made.exam:
            made.exam.check(made.description, run)
        finder.try_out()

    def detect(pixels, um_per_px=None, **settings):
        frame = Frame(pixels, um_per_px and PixelSize(um_per_px, "user"))
        return finder.detect(frame, load_assay(assay).parse_settings(settings))

    detect.description = made.description
    return detect


def open_the_cage(monkeypatch):
    """Its calls run in this process, as starting one takes a second. Answers still make the trip as pickles."""

    def call(self, function, *arguments):
        monkeypatch.setattr(cage, "_loaded", getattr(self, "loaded", None))
        try:
            return pickle.loads(pickle.dumps(function(*arguments)))
        except Exception as error:
            raise pickle.loads(pickle.dumps(error)) from None
        finally:
            self.loaded = cage._loaded

    monkeypatch.setattr(cage.Cage, "call", call)


def assert_found_at(found, places, within=1.0):
    middles = found.boxes[:, :2] + found.boxes[:, 2:] / 2 - 0.5
    assert len(middles) == len(places)
    assert np.abs(middles[:, None] - np.asarray(places)).max(axis=2).min(axis=0).max() <= within
