"""Judges one cell's measures against the limits, and gives its head a class that agrees with the verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from appliance.assays.sperm.settings import Range, SpermSettings

NORMAL, TAPERED, PYRIFORM, SMALL, AMORPHOUS, UNCLASSIFIED = CLASSES = (
    "normal",
    "tapered",
    "pyriform",
    "small",
    "amorphous",
    "unclassified",
)
HEAD_CRITERIA = ("shape", "length", "width", "ratio", "acrosome", "vacuoles")
MIDPIECE_CRITERIA = ("thick_midpiece", "bent_neck")
TAIL_CRITERIA = ("short_tail", "coiled_tail")

# The acrosome fades into the nucleus, so its share is known no better than this. Within it, the head's look decides.
ACROSOME_ERROR = 0.1
RATIO_ERROR = 0.05  # half a pixel of a head's width

Verdicts = dict[str, bool | None]  # true where the criterion failed, None where it could not be judged


@dataclass(frozen=True)
class Judgement:
    label: str
    verdicts: Verdicts

    def failed(self, criteria: tuple[str, ...]) -> list[str]:
        return [name for name in criteria if self.verdicts[name]]

    def is_normal_in(self, criteria: tuple[str, ...]) -> bool | None:
        verdicts = [self.verdicts[name] for name in criteria]
        return False if any(verdicts) else None if None in verdicts else True

    @property
    def is_normal_form(self) -> bool | None:
        if self.label == UNCLASSIFIED:
            return None
        return self.label == NORMAL and self.is_normal_in(MIDPIECE_CRITERIA + TAIL_CRITERIA)


def judge(
    measures: Mapping[str, Any], settings: SpermSettings, um_per_px: float | None, chosen: str | None = None
) -> Judgement:
    """`measures` are a finding's, in pixels. `chosen` is a person's class, which overrules the head's verdicts."""

    def microns(name: str) -> float | None:
        pixels = measures.get(f"{name}_px")
        return pixels * um_per_px if pixels is not None and um_per_px else None

    limits, shape = settings.limits, measures.get("shape")
    length, width, ratio, tail = microns("length"), microns("width"), measures.get("ratio"), microns("tail_followed")
    acrosome = settings.min_acrosome_share, settings.max_acrosome_share
    verdicts: Verdicts = {
        "shape": shape != NORMAL,
        "length": _outside(length, limits.length_um),
        "width": _outside(width, limits.width_um),
        "ratio": _outside(ratio, limits.ratio, RATIO_ERROR),
        "acrosome": _outside(measures.get("acrosome_share"), acrosome, ACROSOME_ERROR),
        "vacuoles": _is_vacuolated(measures, settings),
        "thick_midpiece": _outside(microns("midpiece_width"), (0, settings.max_midpiece_width_um)),
        "bent_neck": _outside(measures.get("midpiece_angle"), (0, settings.max_midpiece_angle)),
        "short_tail": _is_short(tail, settings.min_tail_length_um, measures),
        "coiled_tail": measures.get("tail_coiled"),
    }
    if chosen == UNCLASSIFIED or not (chosen or shape):
        return Judgement(UNCLASSIFIED, dict.fromkeys(verdicts))
    if chosen == NORMAL:
        return Judgement(NORMAL, verdicts | {name: verdicts[name] and False for name in HEAD_CRITERIA})
    if chosen:
        return Judgement(chosen, verdicts | {"shape": chosen != SMALL or verdicts["shape"] or not verdicts["length"]})
    if length and width and length < limits.length_um[0] and width <= limits.width_um[1]:
        return Judgement(SMALL, verdicts)
    if shape != NORMAL or not any(verdicts[name] for name in HEAD_CRITERIA):
        return Judgement(str(shape), verdicts)
    is_narrow = width is not None and width < limits.width_um[0]
    is_long = length is not None and length > limits.length_um[1] and not verdicts["width"]
    return Judgement(TAPERED if is_narrow or is_long or (ratio or 0) > limits.ratio[1] else AMORPHOUS, verdicts)


def _outside(value: float | None, limits: Range, error: float = 0) -> bool | None:
    return None if value is None else not limits[0] - error <= value <= limits[1] + error


def _is_short(tail_um: float | None, least_um: float, measures: Mapping[str, Any]) -> bool | None:
    """`tail_um` is how far it was followed. One that fades away or leaves the picture may be longer."""
    if tail_um is None:
        return None
    return tail_um < least_um and (measures.get("tail_ends_abruptly") or None)


def _is_vacuolated(measures: Mapping[str, Any], settings: SpermSettings) -> bool | None:
    if measures.get("vacuoles") is None:
        return None
    too_many = measures["vacuoles"] > settings.max_vacuoles or measures["vacuole_share"] > settings.max_vacuole_share
    return bool(too_many or measures["vacuoles_behind"])
