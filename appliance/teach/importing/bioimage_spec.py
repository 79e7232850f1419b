"""The parts of bioimage.io's model description that matter here. Format 0.4 is turned into 0.5's form."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from appliance.errors import UsageError

_TYPES_BY_LETTER = {"b": "batch", "c": "channel", "t": "time", "i": "index", "z": "space", "y": "space", "x": "space"}
_USUAL_IDS = {"space": "x"}


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class File(_Part):
    source: str
    sha256: str | None = None


class Size(_Part):
    """A least length and a step, or else a reference to another axis."""

    min: int | None = None
    step: int = 0
    axis_id: str | None = None
    offset: int = 0


class Axis(_Part):
    type: str
    id: str | None = None
    size: int | Size | None = None
    channel_names: list[str] = []
    halo: int = 0
    scale: float = Field(default=1, gt=0)
    unit: str | None = None

    @property
    def name(self) -> str:
        return self.id or _USUAL_IDS.get(self.type, self.type)


class Operation(_Part):
    id: str
    kwargs: dict[str, Any] = {}


class Data(_Part):
    type: str = "float32"
    range: tuple[float | None, float | None] = (None, None)


class Tensor(_Part):
    id: str | None = None
    axes: list[Axis]
    data: Data | list[Data] = Data()
    preprocessing: list[Operation] = []
    postprocessing: list[Operation] = []
    test_tensor: File | None = None


class OnnxWeights(File):
    external_data: File | None = None


class Weights(_Part):
    model_config = ConfigDict(extra="allow")
    onnx: OnnxWeights | None = None


class Tolerance(_Part):
    relative_tolerance: float = Field(default=1e-3, ge=0, le=1e-2)
    absolute_tolerance: float = Field(default=1e-3, ge=0)
    mismatched_elements_per_million: float = Field(default=100, ge=0, le=5000)
    output_ids: list[str] = []
    weights_formats: list[str] = []


class _Checking(_Part):
    reproducibility_tolerance: list[Tolerance] = []


class _Stardist(_Part):
    thresholds: dict[str, float] = {}


class _Config(_Part):
    bioimageio: _Checking = _Checking()
    stardist: _Stardist | None = None


class Model(_Part):
    name: str = ""
    license: str | None = None
    inputs: list[Tensor] = Field(min_length=1)
    outputs: list[Tensor] = Field(min_length=1)
    weights: Weights
    config: _Config = _Config()


class _OldShape(_Part):
    min: list[int] = []
    step: list[int] = []
    scale: list[float | None] = []
    offset: list[float] = []


class _OldOperation(_Part):
    name: str
    kwargs: dict[str, Any] = {}


class _OldTensor(_Part):
    name: str
    axes: str = Field(pattern="^[bctizyx]+$")
    shape: list[int] | _OldShape
    halo: list[int] | None = None
    data_type: str = "float32"
    data_range: tuple[float | None, float | None] | None = None
    preprocessing: list[_OldOperation] | None = None
    postprocessing: list[_OldOperation] | None = None


class _OldModel(_Part):
    inputs: list[_OldTensor]
    outputs: list[_OldTensor]
    test_inputs: list[str]
    test_outputs: list[str]


def model_of(stated: dict[str, Any]) -> Model:
    """Raises pydantic's `ValidationError` too."""
    version, kind = str(stated.get("format_version")), stated.get("type", "model")
    if kind != "model" or version.split(".")[:2] not in (["0", "4"], ["0", "5"]):
        raise UsageError(f"expected a model in bioimage.io's format 0.4 or 0.5, found a {kind} in format {version}")
    if version.startswith("0.5"):
        return Model.model_validate(stated)
    old = _OldModel.model_validate(stated)
    if (len(old.inputs), len(old.outputs)) != (len(old.test_inputs), len(old.test_outputs)):
        raise UsageError("expected one of test_inputs and test_outputs for each input and output")
    inputs, outputs = map(_tensor, old.inputs, old.test_inputs), map(_tensor, old.outputs, old.test_outputs)
    return Model.model_validate(stated | {"inputs": list(inputs), "outputs": list(outputs)})


def _tensor(old: _OldTensor, test: str) -> Tensor:
    count, shape = len(old.axes), old.shape
    lists = (
        [shape] if isinstance(shape, list) else [shape.min, shape.step] if shape.min else [shape.scale, shape.offset]
    )
    if any(len(each) != count for each in [*lists, *([old.halo] if old.halo else [])]):
        raise UsageError(f"expected {count} lengths in the shape and halo of {old.name}, one for each of {old.axes}")
    return Tensor(
        id=old.name,
        axes=[_axis(old, place) for place in range(count)],
        data=Data(type=old.data_type, range=old.data_range or (None, None)),
        preprocessing=[_operation(each) for each in old.preprocessing or ()],
        postprocessing=[_operation(each) for each in old.postprocessing or ()],
        test_tensor=File(source=test),
    )


def _axis(old: _OldTensor, place: int) -> Axis:
    letter, shape = old.axes[place], old.shape
    axis = Axis(type=_TYPES_BY_LETTER[letter], id=letter, halo=old.halo[place] if old.halo else 0)
    if isinstance(shape, list):
        axis.size = shape[place]
    elif shape.min:
        axis.size = Size(min=shape.min[place], step=shape.step[place])
    elif scale := shape.scale[place]:  # 0.4 counts an offset at each end, and 0.5 both together
        axis.size, axis.scale = Size(axis_id=letter, offset=round(2 * shape.offset[place])), 1 / scale
    return axis


def _operation(old: _OldOperation) -> Operation:
    kwargs = {key: value for key, value in old.kwargs.items() if key != "mode"}
    axes = kwargs.get("axes")
    return Operation(id=old.name, kwargs=kwargs | ({"axes": list(axes)} if isinstance(axes, str) else {}))
