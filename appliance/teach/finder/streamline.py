"""Rewrites the steps of an int8 U-Net that onnxruntime is slow at, in standard operators that it is quick at.

Its int8 convolutions work with the channels last, and it drops the transposes that lead there and back.
"""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from appliance.imaging.frame import Array
from appliance.teach.finder.packing import HEAD_RUN, STEM_RUN, head_order, packed_head, packed_stem
from appliance.teach.finder.rounding import Rounded, rounded, rounded_head
from appliance.vision.levels import STEP, ZERO, step_for
from appliance.vision.network import Network

_CHANNELS_LAST, _CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
_LARGEST_LOGIT = 6.4  # beyond it a chance rounds to 0 or 255

_Input = str | Array | np.generic


class _Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.nodes = list(model.graph.node)
        self.constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        self.makers: dict[str, onnx.NodeProto] = {each.output[0]: each for each in self.nodes}
        self._numbers = count()

    def add(self, operator: str, *inputs: _Input, output: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or f"{operator}_{next(self._numbers)}"
        self.makers[output] = helper.make_node(operator, names, [output], output, **attributes)
        return output

    def source(self, node: onnx.NodeProto) -> onnx.NodeProto:
        return self.makers[node.input[0]]

    def leading_to(self, name: str, done: dict[str, onnx.NodeProto]) -> dict[str, onnx.NodeProto]:
        """The nodes that it needs, in an order that runs."""
        if name in self.makers and name not in done:
            for each in self.makers[name].input:
                self.leading_to(each, done)
            done[name] = self.makers[name]
        return done

    def _constant(self, value: Array | np.generic) -> str:
        self.constants[name := f"constant_{next(self._numbers)}"] = np.asarray(value)
        return name


def streamline(path: Path, examples: Sequence[Array], block: int = 1) -> None:
    """It then takes levels, and gives the sigmoid of its last convolution as uint8.

    `examples` are batches like those in use. The last convolution gives `block` x `block` values of each map a pixel.
    """
    model = onnx.load(path)
    graph = _Graph(model)
    stem, *_, head = (node for node in graph.nodes if node.op_type == "Conv")
    step, features = step_for(examples), _features_before(model, head, examples)
    for node in graph.nodes:
        if node.op_type == "QuantizeLinear" and graph.source(node).op_type == "Resize":
            _double_by_tiling(graph, node)
    _begin_in_levels(graph, stem, step)
    maps = _end_in_levels(graph, head, features, block)
    nodes = list(graph.leading_to(maps, {}).values())
    used = {name for node in nodes for name in node.input}
    constants = [numpy_helper.from_array(value, name) for name, value in graph.constants.items() if name in used]
    channels = graph.constants[stem.input[1]].shape[1]
    image = helper.make_tensor_value_info(stem.input[0], TensorProto.UINT8, [1, "height", "width", channels])
    output = helper.make_tensor_value_info(maps, TensorProto.UINT8, [None] * 4)
    model.graph.CopyFrom(helper.make_graph(nodes, model.graph.name, [image], [output], constants))
    model.metadata_props.add(key=STEP, value=repr(step))
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _double_by_tiling(graph: _Graph, quantised: onnx.NodeProto) -> None:
    """The same values as Resize gives, in a tenth of the time."""
    levels = graph.source(graph.source(quantised)).input[0]
    convolution = graph.source(graph.makers[levels])
    channels = len(graph.constants[graph.makers[convolution.input[1]].input[0]])
    tiled = graph.add("Tile", graph.add("Transpose", levels, perm=_CHANNELS_LAST), np.array([1, 1, 2, 2]))
    doubled = graph.add("Reshape", tiled, np.array([0, -1, 0, channels]))
    graph.add("Transpose", doubled, perm=_CHANNELS_FIRST, output=quantised.output[0])


def _begin_in_levels(graph: _Graph, stem: onnx.NodeProto, step: float) -> None:
    quantised = next(node for node in graph.nodes if node.op_type == "QuantizeLinear")
    weights, steps, bias = rounded(*(graph.constants[each] for each in stem.input[1:]))
    runs = graph.add("Reshape", stem.input[0], np.array([0, 0, -1, STEM_RUN * weights.shape[1]]))
    packed = Rounded(packed_stem(weights), np.tile(steps, 2), np.tile(bias, 2))
    scale = np.float32(step), np.uint8(ZERO)
    pairs = _convolved(graph, runs, scale, packed, quantised.input[1:], strides=[2, 1], pads=[1] * 4)
    pixels = graph.add("Reshape", pairs, np.array([0, 0, -1, len(weights)]))
    graph.add("Transpose", pixels, perm=_CHANNELS_FIRST, output=quantised.output[0])


def _end_in_levels(graph: _Graph, head: onnx.NodeProto, features: Array, block: int) -> str:
    """The sigmoid becomes a table. Each transpose moves one axis, and whole runs at a time."""
    levels, step, zero = graph.source(head).input
    weights, steps, bias = rounded_head(graph.constants[head.input[1]], graph.constants[head.input[2]], features)
    order, maps = head_order(len(weights), block).ravel(), len(weights) // block**2
    packed = Rounded(packed_head(weights, block), steps[order], bias[order])
    pixels = graph.add("Transpose", levels, perm=_CHANNELS_LAST)
    runs = graph.add("Reshape", pixels, np.array([0, 0, -1, packed.weights.shape[1]]))
    logit_scale = np.float32(_LARGEST_LOGIT / 128), np.uint8(128)
    logits = _convolved(graph, runs, (graph.constants[step], zero), packed, logit_scale)
    size = graph.add("Mul", graph.add("Shape", pixels, start=1, end=3), np.array(block))
    logits = graph.add("Reshape", logits, np.array([0, 0, 0, maps * block, HEAD_RUN]))
    rows = graph.add("Reshape", graph.add("Transpose", logits, perm=[0, 1, 3, 2, 4]), np.array([0, 0, maps, -1]))
    planes = graph.add("Transpose", rows, perm=[0, 2, 1, 3])
    planes = graph.add("Reshape", planes, graph.add("Concat", np.array([1, maps]), size, axis=0))
    chances = graph.add("Sigmoid", graph.add("DequantizeLinear", planes, *logit_scale))
    return graph.add("QuantizeLinear", chances, np.float32(1 / 255), np.uint8(0), output="maps")


def _features_before(model: onnx.ModelProto, head: onnx.NodeProto, examples: Sequence[Array]) -> Array:
    """A row for each of some pixels."""
    cut = onnx.ModelProto()
    cut.CopyFrom(model)
    cut.graph.output[0].CopyFrom(helper.make_tensor_value_info(head.input[0], TensorProto.FLOAT, None))
    network = Network(cut.SerializeToString())
    planes = (network(each)[0][0] for each in examples)
    return np.hstack([each.reshape(len(each), -1)[:, ::7] for each in planes]).T


def _convolved(
    graph: _Graph,
    levels: str,
    scale: tuple[Array | np.generic, _Input],
    layer: Rounded,
    new_scale: Sequence[_Input],
    **shape: Any,
) -> str:
    """With the channels last. A scale is a step and the level of zero."""
    (weights, steps, bias), planes = layer, graph.add("Transpose", levels, perm=_CHANNELS_FIRST)
    zeros, bias = np.zeros(len(steps), np.int8), np.round(bias / steps / scale[0].item()).astype(np.int32)
    convolved = graph.add("QLinearConv", planes, *scale, weights, steps, zeros, *new_scale, bias, **shape)
    return graph.add("Transpose", convolved, perm=_CHANNELS_LAST)
