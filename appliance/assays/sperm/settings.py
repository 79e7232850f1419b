"""What the bench tells the assay."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from appliance.assays.declaration import AssaySettings

Stain = Literal["unspecified", "papanicolaou", "diff-quik", "haematoxylin-eosin"]
Range = tuple[float, float]

# Stains shrink or swell a head. "unspecified" spans the others.
STAINS: dict[str, dict[str, Range]] = {
    "unspecified": {"length_um": (3.7, 5.5), "width_um": (2.5, 3.5), "ratio": (1.3, 2.0)},
    "papanicolaou": {"length_um": (3.7, 4.7), "width_um": (2.5, 3.2), "ratio": (1.3, 1.8)},
    "diff-quik": {"length_um": (4.0, 5.5), "width_um": (2.5, 3.5), "ratio": (1.3, 2.0)},
    "haematoxylin-eosin": {"length_um": (4.0, 5.5), "width_um": (2.5, 3.5), "ratio": (1.3, 2.0)},
}
_SPELLINGS = {
    "": "unspecified",
    "pap": "papanicolaou",
    "diffquik": "diff-quik",
    "diffquick": "diff-quik",
    "he": "haematoxylin-eosin",
    "haematoxylineosin": "haematoxylin-eosin",
    "hematoxylineosin": "haematoxylin-eosin",
}


@dataclass(frozen=True)
class HeadLimits:
    length_um: Range
    width_um: Range
    ratio: Range


def _override(title: str, least: float = 0.5) -> Any:
    description = "A limit of a normal head. Left empty, it is the stain's."
    return Field(default=None, ge=least, le=20, title=title, description=description, validate_default=True)


def _range(measure: str, values: dict[str, Any]) -> Range:
    low, high = STAINS[values.get("stain", "unspecified")][measure]
    return values.get(f"min_{measure}") or low, values.get(f"max_{measure}") or high


class SpermSettings(AssaySettings):
    stain: Stain = Field(
        default="unspecified",
        title="Stain",
        description="Sets the limits of a normal head's size. Unspecified takes the widest of them.",
        json_schema_extra={"titles": {name: name.title() for name in STAINS}, "in_view": True},
    )
    goal: int = Field(default=200, ge=1, le=100_000, title="Cells to count", description="WHO asks for 200 a slide.")
    crop: bool = Field(
        default=False,
        title="One cut-out cell",
        description="The image shows one cell in its middle, to be measured even if it touches the edge.",
    )
    min_length_um: float | None = _override("Shortest head, µm")
    max_length_um: float | None = _override("Longest head, µm")
    min_width_um: float | None = _override("Narrowest head, µm")
    max_width_um: float | None = _override("Widest head, µm")
    min_ratio: float | None = _override("Least length over width", least=1)
    max_ratio: float | None = _override("Greatest length over width", least=1)
    min_acrosome_share: float = Field(
        default=0.4, ge=0, le=1, title="Smallest acrosome", description="As a share of the head's area, from 0 to 1."
    )
    max_acrosome_share: float = Field(
        default=0.7,
        ge=0,
        le=1,
        title="Largest acrosome",
        description="As a share of the head's area, from 0 to 1.",
        validate_default=True,
    )
    max_vacuoles: int = Field(default=2, ge=0, title="Most vacuoles", description="In a normal head.")
    max_vacuole_share: float = Field(
        default=0.2, ge=0, le=1, title="Most vacuole area", description="As a share of the head's area, from 0 to 1."
    )
    max_midpiece_width_um: float = Field(
        default=1.3, gt=0, le=20, title="Widest midpiece, µm", description="Its mean width as outlined, blur included."
    )
    max_midpiece_angle: float = Field(
        default=45,
        gt=0,
        le=180,
        title="Greatest neck angle, °",
        description="Between the head's axis and the midpiece.",
    )
    min_tail_length_um: float = Field(
        default=30, ge=0, le=200, title="Shortest tail, µm", description="From the neck to the tip, midpiece included."
    )

    @property
    def limits(self) -> HeadLimits:
        values = vars(self)
        return HeadLimits(*(_range(measure, values) for measure in ("length_um", "width_um", "ratio")))

    def implied(self) -> dict[str, Any]:
        return {
            f"{end}_{measure}": limit
            for measure, limits in asdict(self.limits).items()
            for end, limit in zip(("min", "max"), limits, strict=True)
        }

    @field_validator("stain", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> object:
        letters = "".join(filter(str.isalpha, str(value).lower()))
        return _SPELLINGS.get(letters, letters if letters in STAINS else value)

    @field_validator("max_length_um", "max_width_um", "max_ratio")
    @classmethod
    def _leaves_a_range(cls, value: float | None, info: ValidationInfo) -> float | None:
        name = str(info.field_name)
        low, high = _range(name.removeprefix("max_"), info.data | {name: value})
        if low >= high:
            raise ValueError(f"the upper limit, {high:g}, must be above the lower one, {low:g}")
        return value

    @field_validator("max_acrosome_share")
    @classmethod
    def _above_the_smallest(cls, value: float, info: ValidationInfo) -> float:
        if value <= info.data.get("min_acrosome_share", 0):
            raise ValueError("the largest acrosome must be above the smallest")
        return value
