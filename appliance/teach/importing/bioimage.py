"""A bioimage.io package with ONNX weights: its description as ours, and its test tensors."""

import hashlib
from dataclasses import dataclass
from io import BytesIO
from math import ceil, isclose
from typing import Any
from urllib.parse import unquote

import numpy as np
import yaml
from pydantic import ValidationError

from appliance.errors import UsageError
from appliance.imaging.frame import Array
from appliance.teach.importing import bioimage_spec as spec
from appliance.teach.importing.cage import Run
from appliance.teach.importing.card_file import OF_ANY_NETWORK, Keys
from appliance.teach.importing.description import (
    BACKGROUND,
    BORDER,
    OBJECT,
    Description,
    Levels,
    MisfitError,
    Output,
    Reading,
    Side,
    Step,
    shape_in_words,
)
from appliance.teach.importing.graphs import EXPORT_IT, Inlet, inlet_of, parsed
from appliance.teach.importing.package import Package
from appliance.teach.importing.steps import as_planes, as_tensor, processed

DESCRIPTIONS = ("bioimageio.yaml", "rdf.yaml")
_MOST_YAML_BYTES = 1_000_000
_MICROMETRES = {"nanometer": 1e-3, "micrometer": 1.0, "millimeter": 1e3, "centimeter": 1e4, "meter": 1e6}
_STARDIST = "stardist_postprocessing"
_USUAL_MEANINGS = {BACKGROUND: BACKGROUND, "foreground": OBJECT} | dict.fromkeys(
    ("border", "borders", "boundary", "boundaries", "contour", "contours", "edge", "edges"), BORDER
)


@dataclass(frozen=True)
class Exam:
    """The package's test input, and for each output what it must give."""

    given: Array
    answers: list[tuple[str, Array, spec.Tolerance]]

    def check(self, description: Description, run: Run) -> None:
        planes = processed(as_planes(self.given, description.axes), description.steps)
        outputs, _ = run(as_tensor(planes, description.axes, description.dtype))
        if len(outputs) != len(description.outputs):
            raise UsageError(f"expected the {len(description.outputs)} outputs that it describes, found {len(outputs)}")
        for (name, expected, allowed), found, output in zip(self.answers, outputs, description.outputs, strict=False):
            if found.shape != expected.shape:
                shapes = f"expected {shape_in_words(expected.shape)}, found {shape_in_words(found.shape)}"
                raise UsageError(f"the network fails its own test: for the output {name}, {shapes}")
            wanted = as_planes(expected, output.axes).astype(np.float32)
            gaps = np.abs(processed(as_planes(found, output.axes), output.steps) - wanted)
            wrong = np.count_nonzero(
                ~(gaps <= allowed.absolute_tolerance + allowed.relative_tolerance * np.abs(wanted))
            )
            if 1e6 * wrong > allowed.mismatched_elements_per_million * gaps.size:
                raise UsageError(
                    f"the network fails its own test: {wrong:,} of the {gaps.size:,} values of the output {name} "
                    f"differ from its test tensor, by up to {gaps.max():.3g}"
                )


def read_package(package: Package, name: str, keys: Keys, assay: str) -> tuple[Description, bytes, Exam | None, str]:
    """`name` is the description's. Also gives the network, and the package's name and licence."""
    for key in sorted(keys.model_fields_set - OF_ANY_NETWORK):
        raise MisfitError(key, f"{name} says that itself; leave this key out")
    try:
        stated = yaml.safe_load(package.read(name, _MOST_YAML_BYTES))
        if not isinstance(stated, dict):
            raise UsageError(f"{name} describes no model")
        model = spec.model_of(stated)
        if (weights := model.weights.onnx) is None:
            kinds = ", ".join(model.weights.model_extra or ()) or "none"
            raise UsageError(f"expected ONNX weights in the package, found {kinds}; {EXPORT_IT}")
        if weights.external_data:
            _content(package, weights.external_data)
        network = parsed(_content(package, weights), weights.source, package.read)
        description = _described(model, keys, assay, inlet_of(network))
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{name} is not plain YAML: {' '.join(str(error).split())[:300]}") from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise UsageError(f"{name}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    title = f"{model.name[:100]}, under the licence {(model.license or 'unknown')[:50]}"
    return description, network.SerializeToString(), _exam(package, model, description), title


def _content(package: Package, file: spec.File) -> bytes:
    """A package that was made for download often still names the address that a file in it came from."""
    name = file.source
    if "://" in name and (copy := unquote(name.partition("?")[0].removesuffix("/content").rpartition("/")[2])):
        name = copy if copy in package.names else name
    content = package.read(name)
    if file.sha256 and (found := hashlib.sha256(content).hexdigest()) != file.sha256.lower():
        raise UsageError(f"{name} is damaged or was changed: expected the hash {file.sha256[:64]}, found {found}")
    return content


def _exam(package: Package, model: spec.Model, description: Description) -> Exam | None:
    """The test tensor of StarDist's own last step holds objects, and not the network's output."""

    def loaded(file: spec.File) -> Array:
        try:
            tensor: Array = np.lib.format.read_array(BytesIO(_content(package, file)), allow_pickle=False)
        except (ValueError, MemoryError, OverflowError):
            tensor = np.array([])
        if tensor.dtype.kind not in "fiub" or not tensor.size:
            raise UsageError(f"{file.source} is no .npy file of numbers")
        return tensor

    if (given := model.inputs[0].test_tensor) is None:
        return None
    answers = []
    for each in model.outputs:
        if each.test_tensor is None or _stardist_step(each):
            return None
        tolerances = (
            allowed
            for allowed in model.config.bioimageio.reproducibility_tolerance
            if "onnx" in (allowed.weights_formats or ["onnx"])
            and (each.id in allowed.output_ids or not allowed.output_ids)
        )
        answers.append((each.id or "output", loaded(each.test_tensor), next(tolerances, spec.Tolerance())))
    return Exam(loaded(given), answers)


def _described(model: spec.Model, keys: Keys, assay: str, inlet: Inlet) -> Description:
    if len(model.inputs) != 1:
        raise UsageError(f"expected a model with one input, the picture, found {len(model.inputs)}")
    given, first = model.inputs[0], model.outputs[0]
    axes, last_step = _letters(given), _stardist_step(first)
    count = 1 if "c" not in axes else len((axis := given.axes[axes.index("c")]).channel_names) or _least(axis)
    if count not in (1, 3):
        raise UsageError(f"expected a model for 1 or 3 channels, found one for {count}")
    sides = (_side(model, "y"), _side(model, "x"))
    lengths = {"1": 1, "c": count, "y": sides[0].least, "x": sides[1].least}
    expected = tuple(lengths[each] for each in axes)
    if len(inlet.shape) != len(axes) or any(
        found and (found != lengths[axis] if axis in "1c" else sides["yx".index(axis)].holding(found) != found)
        for axis, found in zip(axes, inlet.shape, strict=True)
    ):
        raise UsageError(
            f"expected the described input, {shape_in_words(expected)}, found {shape_in_words(inlet.shape)}"
        )
    fixed = [inlet.shape[axes.index(each)] for each in "yx"]  # an export often fixes what the description leaves free
    sides_now = [
        Side(**side.model_dump() | {"least": length, "step": 0}) if length else side
        for side, length in zip(sides, fixed, strict=True)
    ]
    output = keys.output or ("stardist" if model.config.stardist or last_step else "class-map")
    if output == "yolo":
        raise MisfitError("output", "a package's output must be a map; add the ONNX file by itself, with a card")
    thresholds = model.config.stardist.thresholds if model.config.stardist else {}
    stated = last_step.kwargs if last_step else {}
    usual: dict[str, Any] = {
        "threshold": stated.get("prob_threshold", thresholds.get("prob")),
        "overlap": stated.get("nms_threshold", thresholds.get("nms")),
        "um_per_px": None if keys.zoom else _um_per_px(given),
        "labels": _labels(first) if output == "class-map" and not keys.labels else None,
    }
    names = [each.lower()[:1] for each in given.axes[axes.index("c")].channel_names] if "c" in axes else []
    return Description(
        **usual | keys.model_dump(include=set(Reading.model_fields), exclude_none=True),
        assay=assay,
        output=output,
        axes=axes,
        dtype=inlet.dtype,  # type: ignore[arg-type]
        channels="grey" if count == 1 else "bgr" if names == list("bgr") else "rgb",
        levels=_levels(given),
        steps=_steps(given, given.preprocessing),
        sides=(sides_now[0], sides_now[1]),
        outputs=tuple(map(_output, model.outputs)),
    )


def _letters(tensor: spec.Tensor) -> str:
    def letter(axis: spec.Axis) -> str:
        if axis.type == "space" and axis.name in ("y", "x"):
            return axis.name
        if axis.type not in ("batch", "channel") and _least(axis) > 1:
            raise UsageError(f"expected a model for flat pictures, found one that needs {_least(axis)} in {axis.name}")
        return "c" if axis.type == "channel" else "1"

    letters = "".join(map(letter, tensor.axes))
    if (letters.count("y"), letters.count("x")) != (1, 1) or letters.count("c") > 1:
        names = ", ".join(each.name for each in tensor.axes)
        raise UsageError(f"expected the axes y and x in {tensor.id or 'a tensor'}, found {names}")
    return letters


def _least(axis: spec.Axis) -> int:
    return (axis.size.min if isinstance(axis.size, spec.Size) else axis.size) or 1


def _named(tensor: spec.Tensor, name: str) -> spec.Axis:
    return tensor.axes[_letters(tensor).index(name)]


def _side(model: spec.Model, name: str) -> Side:
    given = _named(model.inputs[0], name)
    size = given.size
    if isinstance(size, spec.Size) and size.axis_id in ("y", "x"):  # one side is stated as the other's
        other = _named(model.inputs[0], size.axis_id)
        size = int(_least(other) * other.scale / given.scale + size.offset)
    least, step = (size.min or 1, size.step) if isinstance(size, spec.Size) else (size or 1, 0)
    halo = cropped = 0
    for axis in (_named(each, name) for each in model.outputs):
        grid = axis.scale / given.scale
        halo = max(halo, ceil(axis.halo * grid))
        if isinstance(axis.size, spec.Size):
            cropped = round(-axis.size.offset * grid / 2)
        elif axis.size and not step and 2 * axis.size * grid > least:
            cropped = round((least - axis.size * grid) / 2)
    return Side(least=least, step=step, cropped=cropped, halo=halo or None)


def _um_per_px(given: spec.Tensor) -> float | None:
    sizes = [axis.scale * _MICROMETRES.get(axis.unit or "", 0) for axis in (_named(given, each) for each in "yx")]
    if not isclose(sizes[0], sizes[1], rel_tol=0.01):
        raise UsageError(f"expected a model for square pixels, found one for {sizes[1]:g} by {sizes[0]:g} micrometres")
    return sizes[0] or None


def _levels(given: spec.Tensor) -> Levels:
    data = given.data[0] if isinstance(given.data, list) and given.data else given.data
    steps = _steps(given, given.preprocessing)
    highest = data.range[1] if isinstance(data, spec.Data) else None
    if highest == 1:
        return "0-1"
    divides = any(each.id == "scale_linear" and isclose(255 * each.gain[0], 1, rel_tol=0.01) for each in steps[:2])
    return "0-255" if highest == 255 or divides or getattr(data, "type", "") == "uint8" else "raw"


def _labels(output: spec.Tensor) -> tuple[str, ...] | None:
    names = next((each.channel_names for each in output.axes if each.type == "channel"), [])
    return tuple(_USUAL_MEANINGS.get(each.lower(), each.lower()) for each in names) if len(names) > 1 else None


def _stardist_step(output: spec.Tensor) -> spec.Operation | None:
    return next((each for each in output.postprocessing if each.id == _STARDIST), None)


def _output(output: spec.Tensor) -> Output:
    last = _stardist_step(output)
    steps = _steps(output, output.postprocessing[: output.postprocessing.index(last) if last else None])
    for step in steps:
        if step.measures_the_picture:
            raise UsageError(f"Scopeside cannot take {step.id} after a network, as it would differ from tile to tile")
    return Output(axes=_letters(output), steps=steps)


def _steps(tensor: spec.Tensor, operations: list[spec.Operation]) -> tuple[Step, ...]:
    """Statistics of a data set are taken from the picture, as only one is known at a time."""
    channel = next((each.name for each in tensor.axes if each.type == "channel"), None)
    steps = []
    for operation in operations:
        name, kwargs = operation.id.removeprefix("fixed_"), {k: v for k, v in operation.kwargs.items() if v is not None}
        over, along = kwargs.pop("axes", None), kwargs.pop("axis", channel)
        reference = kwargs.pop("reference_tensor", tensor.id)
        lists = {
            key: np.ravel(kwargs[key]).tolist()
            for key in kwargs.keys() & {"gain", "offset", "mean", "std", "threshold"}
        }
        try:
            is_joint = not isinstance(over, list) or channel in over
            step = Step.model_validate(kwargs | lists | {"id": name, "jointly": is_joint})
        except ValidationError as error:
            key = error.errors()[0]["loc"][0]
            raise UsageError(
                f"Scopeside cannot take the step {operation.id[:60]}" + f" with that {key}" * (key != "id")
            ) from None
        is_flat = not isinstance(over, list) or ("y" in over and "x" in over)
        if along != channel or reference != tensor.id or (step.measures_the_picture and not is_flat):
            raise UsageError(f"Scopeside cannot take the step {operation.id} along other axes or by another tensor")
        steps.append(step)
    return tuple(steps)
