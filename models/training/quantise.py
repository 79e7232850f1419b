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
        quantising.quantise(onnx.load(prepared), target, inputs)
