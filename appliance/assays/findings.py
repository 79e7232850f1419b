"""What an assay reports. All of it but the masks is plain data that survives JSON."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from appliance.imaging.frame import Array, PixelSize

Value = float | int | str | bool | None
Summary = dict[str, Value]
OUTSIDE_GATE = "outside_gate"  # a measure, true of an object that would count but for a size gate
LEFT_OUT_FOR = "left_out_for"  # a measure: why an object is shown but not counted, in a few words
CUT_BY_THE_EDGE, NOT_THE_MIDDLE_CELL = "cut by the edge", "not the middle cell"  # two such reasons
SECTION = "section"  # a measure: which piece of tissue on a whole slide it lies in, from 1
FOUND_AS = "found_as"  # a measure where labels follow the settings: a label that differs from it is a person's
FULL_SCALE = "full_scale"  # a key of the context, where brightness is a finding: its picture is shown on this scale
SCANNED_FROM = "scanned_from"  # a key of the context, where a whole slide's scanned part does not start at 0, 0
NEEDS_REVIEW = "needs_review"  # a key of the summary, true where a person should look; a warning says why


@dataclass(slots=True)
class FoundObject:
    """`x`, `y` is the top left of the box, in the image's pixels (pixel 0 spans 0 to 1).

    Change only copies. It is not frozen because that makes each five times as dear, and a field has hundreds.
    """

    id: int
    x: float
    y: float
    width: float
    height: float
    label: str
    score: float
    counted: bool = True
    measures: dict[str, Value] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """Passes between processes in half the usual time."""
        box = self.x, self.y, self.width, self.height
        return FoundObject, (self.id, *box, self.label, self.score, self.counted, self.measures)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def scaled(self, across: float, down: float) -> "FoundObject":
        """Only its box changes."""
        return replace(self, x=self.x * across, y=self.y * down, width=self.width * across, height=self.height * down)


@dataclass(frozen=True)
class Region:
    """An upright rectangle in the image's pixels."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Findings:
    """What a method saw in the pixels, before any setting of the bench is applied.

    `context` is the assay's own record of the rest of the scene, such as the ruling's lines.
    An assay that finds boxes alone leaves `id_mask` unset; its masks are the boxes' ellipses.
    Masks have the picture's size. `parts_mask` is uint8, and numbers the assay's `parts` from 1.
    `levels_mask` is uint8, and its bit n is set where level n + 1 of the assay's `levels` marks the pixel.
    `region` is where a person has moved the counted area; no method sets it.
    A whole slide has an `overview_size`, (width, height). Its masks have that size, and cover all of it.
    """

    width: int
    height: int
    objects: list[FoundObject]
    context: dict[str, Any] = field(default_factory=dict)
    id_mask: Array | None = None
    parts_mask: Array | None = None
    region: Region | None = None
    levels_mask: Array | None = None
    overview_size: tuple[int, int] | None = None

    @property
    def mask_shape(self) -> tuple[int, int]:
        width, height = self.overview_size or (self.width, self.height)
        return height, width

    @property
    def mask_scale(self) -> tuple[float, float]:
        """How many of the picture's pixels one of a mask spans, across and down."""
        return self.width / self.mask_shape[1], self.height / self.mask_shape[0]


@dataclass(frozen=True)
class Guide:
    """A polyline for the overlay: an edge of the counted area, on which cells are in or out."""

    kind: Literal["include", "exclude"]
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class FieldReport:
    """One field's findings under the bench's settings. A withheld value is None, its cause a warning."""

    objects: list[FoundObject]
    summary: Summary
    pixel_size: PixelSize | None
    warnings: list[str] = field(default_factory=list)
    guides: list[Guide] = field(default_factory=list)
