"""Turns a trained network into the int8 file that ships."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx

import appliance  # noqa: F401 - turns onnxruntime's telemetry off

# isort: split
from onnxruntime.quantization import quant_pre_process

from appliance.imaging.frame import Array
from appliance.teach.finder import quantising


def quantise(source: Path, target: Path, inputs: Iterable[Array]) -> None:
    """`inputs` are batches like those in use; they set each layer's range."""
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared.onnx")
        quant_pre_process(source, prepared, skip_symbolic_shape=True)
        quantising.quantise(_with_own_biases(onnx.load(prepared)), target, inputs)


def _with_own_biases(model: onnx.ModelProto) -> onnx.ModelProto:
    """After a few steps biases are still equal, and PyTorch writes them once. Each needs a scale of its own."""
    stored = {each.name: each for each in model.graph.initializer}
    seen: set[str] = set()
    for node in (each for each in model.graph.node if each.op_type == "Conv" and len(each.input) > 2):
        if node.input[2] in seen:
            copy = model.graph.initializer.add()
            copy.CopyFrom(stored[node.input[2]])
            copy.name = node.input[2] = f"{node.name}_bias"
        seen.add(node.input[2])
    return model
