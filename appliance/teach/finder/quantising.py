"""Turns a trained network into an int8 file."""

import logging
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from appliance.imaging.frame import Array

# onnxruntime advises, on the root logger, a preparation that a network with no batch normalisation does not need.
logging.getLogger().addFilter(lambda record: "pre-processing before quantization" not in record.getMessage())


class _Examples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Iterable[Array]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        example = next(self._inputs, None)
        return None if example is None else {"image": example}


def quantise(model: onnx.ModelProto, target: Path, inputs: Iterable[Array]) -> None:
    """`inputs` are batches like those in use; they set each layer's range."""
    nodes = list(model.graph.node)
    head = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
    quantize_static(
        model,
        target,
        _Examples(inputs),
        quant_format=QuantFormat.QDQ,
        per_channel=True,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        reduce_range=True,  # else sums overflow on processors without VNNI
        # Rounded in this way, these would be slow and coarse. For a U-Net, `streamline` does it better.
        nodes_to_exclude=[node.name for node in nodes[:2] + nodes[head:]],
    )
