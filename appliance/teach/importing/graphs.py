"""What an ONNX file holds, read without running it, and what it may not hold."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper

from appliance.errors import UsageError
from appliance.teach.importing.package import MOST_NETWORK_BYTES

_STANDARD = {"", "ai.onnx"}
_DOMAINS = {*_STANDARD, "ai.onnx.ml", "com.microsoft"}
_SETTLED_OPSET = 21
_OPENS_FILES = {"EPContext"}
_REPEATS = {"If", "Loop", "Scan", "SequenceMap", "NonZero"}
# The first of an operator's inputs whose values set the size of its output.
_SIZED_FROM = {"ConstantOfShape": 0, "Range": 0, "Expand": 1, "Tile": 1, "Pad": 1, "Resize": 1, "OneHot": 1}
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip file, as PyTorch's and Keras's are",
    b"\x80": "a Python pickle",
    b"\x89HDF": "an HDF5 file",
    b"version https://git-lfs": "a Git LFS pointer in place of the file",
}
EXPORT_IT = "export the network to ONNX"


@dataclass(frozen=True)
class Inlet:
    """A network's one input. A length is None where it is free."""

    shape: tuple[int | None, ...]
    dtype: str


def parsed(content: bytes, name: str, read_beside: Callable[[str], bytes] | None = None) -> ModelProto:
    """A model that needs no other file and no operator beyond onnxruntime's own."""
    if other := next((words for start, words in _OTHER_FORMATS.items() if content.startswith(start)), None):
        raise UsageError(f"{name} is no ONNX file but {other}; {EXPORT_IT}")
    try:
        model: ModelProto = ModelProto.FromString(content)
    except Exception:  # protobuf's errors share no narrower base
        model = ModelProto()
    if not model.graph.output or content[4:8] == b"ORTM":  # by which onnxruntime would read it as another format
        raise UsageError(f"{name} is no ONNX file, or is incomplete")
    own = {(each.domain, each.name) for each in model.functions}
    read, size = cache(read_beside or _nothing_beside), len(content)
    for part in _parts(model):
        if isinstance(part, NodeProto) and (part.domain, part.op_type) not in own:
            if part.domain not in _DOMAINS or part.op_type in _OPENS_FILES:
                raise UsageError(
                    f"{name} uses the custom operator {part.domain}.{part.op_type}; export it with standard ones only"
                )
        elif isinstance(part, TensorProto) and part.data_location == TensorProto.EXTERNAL:
            size += _take_in(part, read)
            if size > MOST_NETWORK_BYTES:
                raise UsageError(f"{name} is larger than {MOST_NETWORK_BYTES / 1e6:g} MB with its weights")
    return model


def lower_opset(model: ModelProto) -> None:
    """By default `onnx` writes an opset that onnxruntime does not run yet. No operator's meaning changes."""
    used = {each.op_type for each in _parts(model) if isinstance(each, NodeProto) and each.domain in _STANDARD}
    for opset in model.opset_import:
        if opset.domain in _STANDARD and _SETTLED_OPSET < opset.version <= onnx.defs.onnx_opset_version():
            with suppress(onnx.defs.SchemaError):  # onnxruntime will name it
                last_changed = [onnx.defs.get_schema(each, opset.version).since_version for each in used]
                opset.version = opset.version if model.functions else max([_SETTLED_OPSET, *last_changed])


def check_is_steady(model: ModelProto, name: str) -> None:
    """A taught model runs inside the daemon, so its time and memory must not depend on what a picture shows."""
    varying = {each.name for each in model.graph.input}
    known = varying | {each.name for each in model.graph.initializer} | {""}
    for node in model.graph.node:
        sizing = node.input[_SIZED_FROM.get(node.op_type, len(node.input)) :]
        is_in_order = known.issuperset(node.input)
        if model.functions or node.op_type in _REPEATS or varying.intersection(sizing) or not is_in_order:
            raise UsageError(f"{name} holds an operator that no taught model has ({node.op_type})")
        known.update(node.output)
        if varying.intersection(node.input) and node.op_type not in ("Shape", "Size"):
            varying.update(filter(None, node.output))


def inlet_of(model: ModelProto) -> Inlet:
    weights = {each.name for each in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    if len(inputs) != 1:
        names = ", ".join(each.name for each in inputs[:10])
        raise UsageError(f"expected a network with one input, the picture, found {len(inputs)}: {names}")
    tensor = inputs[0].type.tensor_type
    is_known = tensor.elem_type in helper.get_all_tensor_dtypes()
    dtype = str(helper.tensor_dtype_to_np_dtype(tensor.elem_type)) if is_known else "no tensor"
    if dtype not in ("float32", "float16", "float64", "uint8", "uint16"):
        raise UsageError(f"expected an input of floats, uint8 or uint16, found {dtype}")
    return Inlet(tuple(each.dim_value if each.dim_value > 0 else None for each in tensor.shape.dim), dtype)


def metadata_of(model: ModelProto) -> dict[str, str]:
    return {each.key: each.value for each in model.metadata_props}


def _parts(message: Any) -> Iterator[Any]:
    """At any depth, as tensors and nodes also lie in attributes, branches and functions."""
    for field, value in message.ListFields():
        if field.message_type:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield each
                if not isinstance(each, TensorProto):
                    yield from _parts(each)


def _take_in(tensor: onnx.TensorProto, read: Callable[[str], bytes]) -> int:
    place = {each.key: each.value for each in tensor.external_data}
    content = read(place.get("location", ""))
    start, length = place.get("offset", "0"), place.get("length", str(len(content)))
    if not (start + length).isdecimal() or not (start and length):
        raise UsageError(f"the place of the weights {tensor.name} is no number")
    tensor.raw_data = content[int(start) : int(start) + int(length)]
    tensor.ClearField("external_data")
    tensor.ClearField("data_location")
    return int(tensor.ByteSize())


def _nothing_beside(location: str) -> bytes:
    raise UsageError(f"the model refers to another file, {location}, which no model of Scopeside's does")
