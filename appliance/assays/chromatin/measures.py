"""The names of a nucleus's measures, and their change from pixels to micrometres."""

from collections.abc import Iterable
from dataclasses import dataclass

from appliance.assays.chromatin.granules import LEVELS, USUAL_LEVEL
from appliance.assays.findings import FoundObject, Summary
from appliance.assays.summaries import known_values
from appliance.imaging.frame import PixelSize

NUCLEUS, LEUKOCYTE = "nucleus", "leukocyte"
WITHHELD_FOR = "granules_withheld_for"  # a measure: why a nucleus has outline measures only
TOO_COARSE = "too coarsely imaged to resolve granules"
BLUR = "blur_px"
METHOD, MAY_BE_LEUKOCYTE = "method", "may_be_leukocyte"  # keys of the context

_COARSEST_UM = 0.6  # of a pixel or of the blur; even coarse clumps are only twice that across
_UNITS = ("", "µm", "µm²")


@dataclass(frozen=True)
class Measure:
    """`power` is 1 for a length and 2 for an area, whose keys end in their unit."""

    stem: str
    title: str
    power: int = 0

    def key(self, *, in_um: bool) -> str:
        return self.stem + (("", "_um", "_um2") if in_um else ("", "_px", "_px"))[self.power]

    def unit(self, *, in_um: bool) -> str:
        return _UNITS[self.power] if in_um or not self.power else "px"

    def heading(self, *, in_um: bool) -> str:
        return f"{self.title}, {self.unit(in_um=in_um)}" if self.power else self.title


OF_GRANULES = (
    Measure("granules", "Granules per nucleus"),
    Measure("granule_area", "Total granule area", 2),
    Measure("mean_granule_area", "Mean granule area", 2),
    Measure("nearest", "Distance to the nearest granule", 1),
    Measure("eccentricity", "Granule eccentricity"),
)
OF_OUTLINE = (
    Measure("area", "Nuclear area", 2),
    Measure("regularity", "Outline regularity"),
    Measure("optical_density", "Optical density"),
)
OF_STAIN = (
    Measure("margination", "Margination"),
    Measure("density_sd", "Spread of optical density"),
    Measure("texture_contrast", "Texture contrast"),
)
MAIN = OF_GRANULES + OF_OUTLINE + OF_STAIN

_OF_INSIDE = (*OF_STAIN, Measure("texture_homogeneity", ""), Measure("texture_entropy", ""), Measure("blur", "", 1))
_SUFFIXES = ("", *(f"_{level}" for level in LEVELS))
_WITHHELD = dict.fromkeys(
    [each.key(in_um=False) + suffix for each in OF_GRANULES for suffix in _SUFFIXES]
    + [each.key(in_um=False) for each in _OF_INSIDE]
)
_IN_UM = {
    each.key(in_um=False) + suffix: (each.key(in_um=True) + suffix, each.power)
    for each in (*MAIN, *_OF_INSIDE, Measure("diameter", "", 1))
    for suffix in _SUFFIXES
    if each.power
}


def is_too_coarse(blur_px: float, pixel_size: PixelSize | None) -> bool:
    return pixel_size is not None and max(blur_px, 1) * pixel_size.um_per_px > _COARSEST_UM


def reported(found: Summary, pixel_size: PixelSize | None) -> Summary:
    """A counted nucleus's measures as users get them: the usual level's also without a suffix, and no key missing."""
    measures = dict(found)
    if BLUR not in found:
        measures = measures | _WITHHELD | {WITHHELD_FOR: found.get(WITHHELD_FOR, "marked in review, and not measured")}
    elif is_too_coarse(float(found[BLUR] or 0), pixel_size):
        measures = measures | _WITHHELD | {WITHHELD_FOR: TOO_COARSE}
    else:
        measures |= {key: found[f"{key}_{USUAL_LEVEL}"] for key in (each.key(in_um=False) for each in OF_GRANULES)}
    if pixel_size is None:
        return measures
    converted: Summary = {}
    for key, value in measures.items():
        name, power = _IN_UM.get(key, (key, 0))
        converted[name] = round(float(value) * pixel_size.um_per_px**power, 4) if power and value is not None else value
    return converted


def values_of(nuclei: Iterable[FoundObject], key: str) -> list[float]:
    """Of those that have the measure."""
    return known_values((each.measures for each in nuclei), key)
