"""A shipped network's file as a `Net` to train, and a trained one as an int8 file again."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from appliance.imaging.frame import Array
from appliance.teach.finder.layers import Convolution, Layer, Net
from appliance.teach.finder.packing import first_pixel, unpacked_head, unpacked_stem
from appliance.teach.finder.quantising import quantise
from appliance.teach.finder.streamline import streamline

_OPSET, _IR_VERSION = 17, 8


def read_net(path: Path) -> Net:
    """Takes the family of models/training/network.py at any widths, quantised, and streamlined or not."""
    graph = onnx.load(path).graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    makers = {each.output[0]: each for each in graph.node}
    layers: list[Layer] = []
    numbers = {graph.input[0].name: 0}

    def constant(name: str) -> Array:
        if name in constants:
            return constants[name].copy()
        levels, steps = (constants[each] for each in makers[name].input[:2])  # weights have no zero point
        return np.asarray(levels.T * steps, np.float32).T

    def unpacked(node: onnx.NodeProto, *, is_stem: bool) -> Convolution:
        input_step, levels, steps, bias = (constants[node.input[each]] for each in (1, 3, 4, 8))
        weights, bias = np.asarray(levels.T * steps, np.float32).T, np.asarray(bias * steps * input_step, np.float32)
        if is_stem:
            return _convolution(unpacked_stem(weights), bias[: len(bias) // 2], stride=2, padding=1)
        block = _block_of(layers)
        return _convolution(unpacked_head(weights, block), first_pixel(bias, block))

    def added(layer: Layer) -> int:
        layers.append(layer)
        return len(layers)

    def number_of(name: str) -> int:
        if name not in numbers:
            numbers[name] = read(makers[name])
        return numbers[name]

    def read(node: onnx.NodeProto) -> int:
        source = number_of(node.input[0])
        if node.op_type == "QLinearConv":
            return added(Layer((source,), unpacked(node, is_stem=not source), relu=not source))
        if node.op_type == "Conv":
            stride, padding = (helper.get_node_attr_value(node, key)[0] for key in ("strides", "pads"))
            return added(Layer((source,), _convolution(*map(constant, node.input[1:]), stride=stride, padding=padding)))
        if node.op_type == "Add":
            return added(Layer((source, number_of(node.input[1]))))
        if node.op_type in ("Resize", "Tile"):
            return added(Layer((source,)))
        # Quantising drops a ReLU, and leaves its work to a range of levels that starts at zero.
        if node.op_type == "Relu" or (node.op_type == "QuantizeLinear" and constants[node.input[2]] == 0):
            layer = layers[source - 1]
            is_sum_of_relus = not layer.convolution and all(_is_positive(layers, each) for each in layer.sources)
            layers[source - 1] = replace(layer, relu=not is_sum_of_relus)
        return source

    number_of([node for node in graph.node if node.op_type in ("Conv", "QLinearConv")][-1].output[0])
    return Net(layers, _block_of(layers))


def _convolution(weights: Array, bias: Array, *, stride: int = 1, padding: int = 0) -> Convolution:
    return Convolution(np.ascontiguousarray(weights.transpose(2, 3, 1, 0)), bias, stride, padding)


def _block_of(layers: list[Layer]) -> int:
    halvings = sum(each.convolution.stride == 2 for each in layers if each.convolution)
    doublings = sum(not each.convolution and len(each.sources) == 1 for each in layers)
    return 1 << (halvings - doublings - 1)


def _is_positive(layers: list[Layer], number: int) -> bool:
    layer = layers[number - 1]
    return layer.relu or (not layer.convolution and all(_is_positive(layers, each) for each in layer.sources))


def as_int8(net: Net, inputs: Iterable[Array]) -> onnx.ModelProto:
    """It gives chances as uint8, at half the input's resolution. `inputs` set each layer's range."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "finder.onnx")
        examples = list(inputs)
        quantise(_in_floats(net), path, examples)
        streamline(path, examples, net.block)
        return onnx.load(path)


def _in_floats(net: Net) -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []
    constants, names = [], ["image"]

    def node(operator: str, *inputs: str | Array, **attributes: Any) -> str:
        name = "chances" if operator == "Sigmoid" else f"step{len(nodes)}"
        given = [each if isinstance(each, str) else f"{name}_{place}" for place, each in enumerate(inputs)]
        for each, called in zip(inputs, given, strict=True):
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(each, called))
        nodes.append(helper.make_node(operator, given, [name], name, **attributes))
        return name

    for layer in net.layers:
        first, *second = (names[source] for source in layer.sources)
        if each := layer.convolution:
            weights = each.weights.transpose(3, 2, 0, 1)
            shape = {"kernel_shape": weights.shape[2:], "strides": [each.stride] * 2, "pads": [each.padding] * 4}
            value = node("Conv", first, weights, each.bias, **shape)
        else:
            value = node("Add", first, *second) if second else node("Resize", first, "", np.array([1, 1, 2, 2], "f"))
        names.append(node("Relu", value) if layer.relu else value)
    node("Sigmoid", names[-1])
    channels = net.convolutions[0].weights.shape[2]
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, channels, "height", "width"])
    chances = helper.make_tensor_value_info("chances", TensorProto.FLOAT, [None] * 4)
    graph = helper.make_graph(nodes, "finder", [image], [chances], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
