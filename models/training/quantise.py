"""Turns a trained network into the int8 file that ships."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx

import appliance  # noqa: F401 - turns onnxruntime's telemetry off

# isort: split
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quant_pre_process, quantize_static

from appliance.imaging.frame import Array


class _Examples(CalibrationDataReader):
    def __init__(self, inputs: Iterable[Array]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        example = next(self._inputs, None)
        return None if example is None else {"image": example}


def quantise(source: Path, target: Path, inputs: Iterable[Array]) -> None:
    """`inputs` are batches like those in use; they set each layer's range."""
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared.onnx")
        quant_pre_process(source, prepared, skip_symbolic_shape=True)
        nodes = list(onnx.load(prepared).graph.node)
        head = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
        quantize_static(
            prepared,
            target,
            _Examples(inputs),
            quant_format=QuantFormat.QDQ,
            per_channel=True,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            reduce_range=True,  # else sums overflow on processors without VNNI
            # The first layer is quicker in floats, and the maps differ too much in range to share 256 levels.
            nodes_to_exclude=[node.name for node in nodes[:2] + nodes[head:]],
        )
