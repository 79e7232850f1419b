"""What the bench tells the assay."""

import re
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from appliance.assays.declaration import AssaySettings
from appliance.chambers import CHAMBERS, chamber_named
from appliance.errors import UsageError

ChamberName = Literal[
    "improved-neubauer", "neubauer", "thoma", "buerker", "buerker-tuerk", "fuchs-rosenthal", "malassez", "makler"
]
BorderRule = Literal["top-left", "top-right", "bottom-left", "bottom-right"]

_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"


class HemocytometerSettings(AssaySettings):
    chamber: ChamberName | None = Field(
        default=None,
        title="Chamber",
        description="The counting chamber. Its depth is in no image, so the concentration waits for it.",
        json_schema_extra={"titles": {name: chamber.title for name, chamber in CHAMBERS.items()}},
    )
    dilution: float | None = Field(
        default=None,
        ge=1,
        le=1e9,
        title="Dilution",
        description="Final volume over sample volume: 1 for undiluted, 2 or 1+1 for equal parts of sample and dye.",
    )
    border: BorderRule = Field(
        default="top-left",
        title="Border rule",
        description="Cells that touch these two sides of a square count; those that touch the other two do not.",
    )
    dye: Literal["auto", "yes", "no"] = Field(
        default="auto",
        title="Viability dye",
        description="Whether the sample holds a dye such as trypan blue. Without one there is no viability.",
    )
    min_diameter_um: float | None = Field(
        default=None, ge=0, title="Smallest diameter, µm", description="Smaller cells do not count."
    )
    max_diameter_um: float | None = Field(
        default=None, gt=0, title="Largest diameter, µm", description="Larger cells do not count."
    )

    @field_validator("max_diameter_um")
    @classmethod
    def _above_the_smallest(cls, value: float | None, info: ValidationInfo) -> float | None:
        if value is not None and value <= (info.data.get("min_diameter_um") or 0):
            raise ValueError("the largest diameter must be above the smallest")
        return value

    @field_validator("chamber", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        try:
            return chamber_named(value).name if value.strip() else None
        except UsageError as error:
            raise ValueError(str(error)) from None

    @field_validator("dilution", mode="before")
    @classmethod
    def _as_written_at_the_bench(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("give final volume over sample volume, such as 2")
        if isinstance(value, str):
            value = _read_dilution(value) if value.strip() else None
        if isinstance(value, int | float) and 0 < value < 1:
            raise ValueError(
                f"a dilution is final volume over sample volume, so at least 1; "
                f"if the sample is {value:g} of the mixture, give {1 / value:.4g}"
            )
        return value

    @field_validator("border", mode="before")
    @classmethod
    def _sides_in_any_order(cls, value: object) -> object:
        words = re.findall("[a-z]+", str(value).lower().replace("upper", "top").replace("lower", "bottom"))
        return "-".join(sorted(words, key=lambda word: word in ("left", "right"))) or value

    @field_validator("dye", mode="before")
    @classmethod
    def _true_means_yes(cls, value: object) -> object:
        word = str(value).strip().lower()
        return {"true": "yes", "false": "no"}.get(word, word)


def _read_dilution(typed: str) -> float:
    text = typed.strip().lower()
    if thousands := re.search(r"(?<![\d.])([1-9]\d{0,2}),(\d{3})(?!\d)", text):
        whole, rest = thousands.groups()
        raise ValueError(f"{thousands[0]} could mean {whole}{rest} or {whole}.{rest}; write it without the comma")
    if thousands := re.search(r"(?<![\d.])([1-9]\d{0,2})\.000(?!\d)", text):
        raise ValueError(f"{thousands[0]} could mean {thousands[1]}000 or {thousands[1]}; write it without the point")
    text = text.replace(",", ".")
    if parts := re.fullmatch(rf"{_NUMBER}\s*(\+|:|/|in)\s*{_NUMBER}", text):
        sample, sign, other = float(parts[1]), parts[2], float(parts[3])
        if sample == 0:
            raise ValueError("the sample's volume comes first and cannot be 0")
        as_total, as_diluent = other / sample, (sample + other) / sample
        if sign == "+":
            return as_diluent
        if sign == "in" and as_total >= 1:
            return as_total
        raise ValueError(
            "laboratories read this in two ways: "
            f"give {as_diluent:g} for {sample:g} of sample plus {other:g} of diluent"
            + (f", or {as_total:g} for {sample:g} of sample in {other:g} in all" if as_total >= 1 else "")
        )
    try:
        return float(text.strip("x\N{MULTIPLICATION SIGN} "))
    except ValueError:
        raise ValueError("give final volume over sample volume, such as 2, or sample+diluent, such as 1+1") from None
