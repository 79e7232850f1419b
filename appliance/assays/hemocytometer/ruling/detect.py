"""Finds the lit field in a picture."""

from dataclasses import asdict, dataclass
from typing import Any

from appliance.imaging.field_of_view import lit_field, lit_outline
from appliance.imaging.frame import Array


@dataclass(frozen=True)
class Scene:
    outline: list[list[float]]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def survey(eight_bit: Array) -> Scene:
    return Scene(lit_outline(lit_field(eight_bit), eight_bit.shape[1], eight_bit.shape[0]).tolist())
