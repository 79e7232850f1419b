"""How to run an imported network and read its answer. A card and a bioimage.io package both come down to this."""

from math import ceil
from typing import Annotated, Literal, Self

from pydantic import Field

from appliance.config.section import Section
from appliance.errors import RefusalError

Kind = Literal["class-map", "centre-map", "stardist", "yolo"]
Channels = Literal["grey", "rgb", "bgr"]
Levels = Literal["raw", "0-255", "0-1"]
Share = Annotated[float, Field(gt=0, lt=1)]
Percentile = Annotated[float, Field(ge=0, le=100)]
UmPerPx = Annotated[float, Field(ge=0.001, le=1000)]
Zoom = Annotated[float, Field(ge=0.01, le=8)]
Diameter = Annotated[float, Field(ge=2, le=1000)]
# A letter for each axis of a tensor. 1 is an axis of length one, such as the batch.
Axes = Annotated[str, Field(pattern="^[1cyx]{2,6}$")]

OBJECT, BACKGROUND, BORDER = "object", "background", "border"  # labels that are no assay's
LONGEST_SIDE = 2048


class MisfitError(RefusalError):
    """A network is not what its card says. `key` is the card's key that is most likely at fault."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return self.problem


class Step(Section):
    """A step of bioimage.io's processing. A list has one value, or one for each channel."""

    id: Literal[
        "binarize", "clip", "ensure_dtype", "scale_linear", "scale_range", "sigmoid", "softmax",
        "zero_mean_unit_variance",
    ]  # fmt: skip
    jointly: bool = Field(default=False, description="Statistics are taken over all channels together.")
    gain: tuple[float, ...] = (1,)
    offset: tuple[float, ...] = (0,)
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    threshold: tuple[float, ...] = (0.5,)
    min: float | None = None
    max: float | None = None
    min_percentile: Percentile | None = None
    max_percentile: Percentile | None = None
    eps: float = Field(default=1e-6, gt=0)
    dtype: str = Field(default="float32", pattern="^(float(32|64)|u?int(8|16|32|64)|bool)$")

    @property
    def measures_the_picture(self) -> bool:
        is_unstated = self.id == "zero_mean_unit_variance" and self.mean is None
        return is_unstated or self.id == "scale_range" or (self.min_percentile, self.max_percentile) != (None, None)


class Side(Section):
    """The input's height or width: `least`, plus any number of steps. All are in the input's pixels.

    The output lacks `cropped` at each end. A further `halo` is not to be trusted.
    """

    least: int = Field(ge=1, le=LONGEST_SIDE)
    step: int = Field(ge=0, le=LONGEST_SIDE)
    cropped: int = Field(default=0, ge=0, le=LONGEST_SIDE)
    halo: int | None = Field(default=None, ge=0, le=LONGEST_SIDE)

    def holding(self, length: int) -> int:
        """The shortest that holds this length, unless it is fixed."""
        return self.least + (self.step * max(0, ceil((length - self.least) / self.step)) if self.step else 0)


class Output(Section):
    axes: Axes
    steps: tuple[Step, ...] = ()


class Reading(Section):
    """What a card may say of any network, of one in a package too."""

    labels: tuple[str, ...] | None = Field(default=None, min_length=1, max_length=1000)
    um_per_px: UmPerPx | None = None
    zoom: Zoom | None = None
    diameter_px: Diameter | None = None
    threshold: Share | None = None
    overlap: Share | None = None
    split: bool | None = None


class Description(Reading):
    """The last of `outputs` also describes any that follow it. `size` is what YOLO fits a whole picture into."""

    assay: str
    output: Kind
    axes: Axes
    dtype: Literal["float32", "float16", "float64", "uint8", "uint16"]
    channels: Channels
    levels: Levels
    steps: tuple[Step, ...] = ()
    sides: tuple[Side, Side]
    outputs: tuple[Output, ...] = Field(min_length=1)
    size: int = Field(default=640, ge=32, le=LONGEST_SIDE)

    @property
    def meanings(self) -> tuple[str, ...]:
        return self.labels or (OBJECT,)

    def packed_with(self, network: bytes) -> bytes:
        return self.model_dump_json().encode() + b"\0" + network

    @classmethod
    def unpacked(cls, content: bytes) -> tuple[Self, bytes]:
        described, _, network = content.partition(b"\0")
        return cls.model_validate_json(described), network


def shape_in_words(shape: tuple[object, ...]) -> str:
    return f"[{', '.join('any' if each is None else str(each) for each in shape)}]"
