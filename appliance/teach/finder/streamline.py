"""Rewrites the steps of an int8 U-Net that onnxruntime is slow at, in standard operators that it is quick at.

Its int8 convolutions work with the channels last, and it drops the transposes that lead there and back.
"""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from appliance.imaging.frame import Array

_CHANNELS_LAST, _CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
_LARGEST_LOGIT = 6.4  # beyond it a chance rounds to 0 or 255


class _Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.nodes = list(model.graph.node)
        self.constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        self.makers: dict[str, onnx.NodeProto] = {each.output[0]: each for each in self.nodes}
        self._numbers = count()

    def add(self, operator: str, *inputs: str | Array | np.generic, output: str = "", **attributes: Any) -> str:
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


def streamline(path: Path, *, levels: bool = True) -> None:
    """With `levels`, a network that ends in a sigmoid then gives its chances as uint8, with 255 for 1."""
    model = onnx.load(path)
    graph, output = _Graph(model), model.graph.output[0]
    for node in graph.nodes:
        if node.op_type == "QuantizeLinear" and graph.source(node).op_type == "Resize":
            _double_by_tiling(graph, node)
    last = graph.makers[output.name]
    if last.op_type != "Sigmoid":
        _shuffle_in_blocks(graph, last)
    elif levels:
        _end_in_levels(graph, last)
        output.type.tensor_type.elem_type = TensorProto.UINT8
    nodes = list(graph.leading_to(output.name, {}).values())
    used = {name for node in nodes for name in node.input}
    constants = [numpy_helper.from_array(value, name) for name, value in graph.constants.items() if name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, model.graph.name, model.graph.input, [output], constants))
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


def _rows_of(graph: _Graph, head: onnx.NodeProto) -> tuple[str, str, Array, Array]:
    """The features before a 1 x 1 convolution, a row a pixel; their height and width; its weights and its bias."""
    features, (weights, bias) = graph.source(head), (graph.constants[each] for each in head.input[1:])
    levels = graph.add("Transpose", features.input[0], perm=_CHANNELS_LAST)
    rows = graph.add("Reshape", levels, np.array([-1, weights.shape[1]]))
    size = graph.add("Shape", levels, start=1, end=3)
    return graph.add("DequantizeLinear", rows, *features.input[1:]), size, weights[:, :, 0, 0], bias


def _end_in_levels(graph: _Graph, sigmoid: onnx.NodeProto) -> None:
    """The head as a matrix product, and the sigmoid as a table."""
    rows, size, weights, bias = _rows_of(graph, graph.source(sigmoid))
    scale = np.float32(_LARGEST_LOGIT / 128), np.uint8(128)
    logits = graph.add("QuantizeLinear", graph.add("Gemm", weights, rows, bias[:, None], transB=1), *scale)
    logits = graph.add("Reshape", logits, graph.add("Concat", np.array([1, len(bias)]), size, axis=0))
    chances = graph.add("Sigmoid", graph.add("DequantizeLinear", logits, *scale))
    graph.add("QuantizeLinear", chances, np.float32(1 / 255), np.uint8(0), output=sigmoid.output[0])


def _shuffle_in_blocks(graph: _Graph, shuffle: onnx.NodeProto) -> None:
    """The head as a matrix product, and DepthToSpace as two transposes that each move one axis."""
    features, size, weights, bias = _rows_of(graph, graph.source(shuffle))
    values, maps = graph.add("Gemm", features, weights.T, bias), len(bias) // 4
    pairs = graph.add("Reshape", values, graph.add("Concat", size, np.array([2 * maps, 2]), axis=0))
    rows = graph.add("Reshape", graph.add("Transpose", pairs, perm=[0, 2, 1, 3]), np.array([0, maps, -1]))
    shape = graph.add("Concat", np.array([1, maps]), graph.add("Mul", size, np.array(2)), axis=0)
    graph.add("Reshape", graph.add("Transpose", rows, perm=[1, 0, 2]), shape, output=shuffle.output[0])
