"""A card, fitted classifiers and a finder as one ONNX file."""

import base64
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper
from skl2onnx import to_onnx

from appliance.teach.card import Card
from appliance.teach.fitting import MOST_DEVIATIONS, Fit
from appliance.teach.model import CARD, FINDER

_OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8
_INPUT = "features"


def as_onnx(card: Card, fits: Mapping[int, Fit], finder: bytes | None = None, *, with_chances: bool = False) -> bytes:
    """`fits` go by their check's place in the card. Each has two outputs, as `Fit.answer` has, in that order.

    `with_chances` adds a third, its classes' chances. The finder is a model of its own, and travels in the metadata.
    """
    given = helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, [None, len(card.features)])
    graph = helper.make_graph([], "taught", [given], [] if fits else [given])
    for place, fitted in fits.items():
        _add(graph, fitted, f"module{place}_", with_chances=with_chances)
    opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    carried = {FINDER: base64.b64encode(finder).decode()} if finder else {}
    helper.set_model_props(model, {CARD: card.model_dump_json()} | carried)
    content: bytes = model.SerializeToString()
    return content


def _add(graph: onnx.GraphProto, fitted: Fit, prefix: str, *, with_chances: bool) -> None:
    def constant(name: str, value: object, kind: type = np.float32) -> str:
        graph.initializer.append(numpy_helper.from_array(np.asarray(value, kind), prefix + name))
        return prefix + name

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        graph.node.append(helper.make_node(operator, inputs, [prefix + operator], **attributes))
        return prefix + operator

    used = node("Gather", _INPUT, constant("columns", fitted.columns, np.int64), axis=1)
    scaled = node("Div", node("Sub", used, constant("centre", fitted.centre)), constant("scale", fitted.scale))
    scaled = node("Clip", scaled, constant("low", -MOST_DEVIATIONS), constant("high", MOST_DEVIATIONS))
    distance = node("Sqrt", node("ReduceMean", node("Mul", scaled, scaled), axes=[1], keepdims=0))

    row = np.zeros((1, len(fitted.columns)), np.float32)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # it reads an SVM's old attributes
        exported = to_onnx(fitted.estimator, row, options={"zipmap": False}, target_opset=_OPSETS)
    classifier = compose.add_prefix_graph(exported.graph, f"{prefix}classifier_")
    graph.node.append(
        helper.make_node("Mul", [scaled, constant("weights", fitted.weights)], [classifier.input[0].name])
    )
    graph.node.extend(classifier.node)
    graph.initializer.extend(classifier.initializer)
    graph.output.append(helper.make_tensor_value_info(classifier.output[0].name, TensorProto.INT64, None))
    graph.output.append(helper.make_tensor_value_info(distance, TensorProto.FLOAT, None))
    if with_chances:
        graph.output.append(helper.make_tensor_value_info(classifier.output[1].name, TensorProto.FLOAT, None))
