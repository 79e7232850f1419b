"""A field's findings under the bench's settings. No pixels are needed, so it can be done again at any time."""

from dataclasses import replace
from statistics import median

from appliance.assays.findings import FOUND_AS, LEFT_OUT_FOR, FieldReport, Findings, FoundObject, Value
from appliance.assays.sperm.causes import causes_of_withholding
from appliance.assays.sperm.criteria import (
    HEAD_CRITERIA,
    MIDPIECE_CRITERIA,
    TAIL_CRITERIA,
    UNCLASSIFIED,
    Judgement,
    judge,
)
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.summary import summarise, tally
from appliance.imaging.frame import PixelSize

DOUBT = "doubt"  # a key of the context: why no head was classed

_PLAUSIBLE_HEAD_UM = 2.8, 8.0  # the median length in a field
_PLAUSIBLE_LONE_HEAD_UM = 2.0, 11.0
_FEWEST_FOR_A_MEDIAN = 3
_BY_SHAPE_ALONE = (
    "Heads are classed by shape alone, with no share of normal heads, small ones or other defects of size."
)


def report(findings: Findings, settings: SpermSettings, pixel_size: PixelSize | None) -> FieldReport:
    doubt = findings.context.get(DOUBT)
    um_per_px, size_warning = trusted_scale(findings.objects, pixel_size)
    objects, cells = [], []
    for each in findings.objects:
        chosen = None if each.label == each.measures.get(FOUND_AS) else each.label
        judgement = judge(each.measures, settings, um_per_px, chosen)
        measures = _converted(each.measures, um_per_px) | _verdicts(judgement)
        if chosen:
            measures.pop(LEFT_OUT_FOR, None)
        if chosen == UNCLASSIFIED:
            measures[LEFT_OUT_FOR] = "a reviewer's choice"
        objects.append(replace(each, label=judgement.label, counted=LEFT_OUT_FOR not in measures, measures=measures))
        if objects[-1].counted:
            cells.append((judgement, bool(each.measures.get("tail_leaves_picture"))))

    summary = summarise(tally(cells, len(objects) - len(cells), is_sized=um_per_px is not None), settings)
    labels = [each.label for each in objects if each.counted]
    summary["label"] = labels[0] if settings.crop and len(labels) == 1 and labels != [UNCLASSIFIED] else None
    warnings = [doubt] if doubt else causes_of_withholding(summary, settings, size_warning)
    return FieldReport(objects, summary, pixel_size, warnings)


def trusted_scale(heads: list[FoundObject], pixel_size: PixelSize | None) -> tuple[float | None, str | None]:
    """Micrometres a pixel, or None and the cause. A wrong size would make every head small or large."""
    if pixel_size is None:
        return None, f"The pixel size is unknown. {_BY_SHAPE_ALONE}"
    lengths = [float(each.measures["length_px"] or 0) for each in heads if each.measures.get("shape")]
    low, high = _PLAUSIBLE_HEAD_UM if len(lengths) >= _FEWEST_FOR_A_MEDIAN else _PLAUSIBLE_LONE_HEAD_UM
    if lengths and not low <= (typical := median(lengths) * pixel_size.um_per_px) <= high:
        return None, (
            f"At {pixel_size.um_per_px:.3g} µm a pixel these heads would be {typical:.3g} µm long, and human ones are "
            f"4 to 5. Check the pixel size. {_BY_SHAPE_ALONE}"
        )
    return pixel_size.um_per_px, None


def _converted(measures: dict[str, Value], um_per_px: float | None) -> dict[str, Value]:
    converted: dict[str, Value] = {}
    for key, value in measures.items():
        if um_per_px and key.endswith("_px"):
            unit, scale = ("_um2", um_per_px**2) if key == "area_px" else ("_um", um_per_px)
            converted[key.removesuffix("_px") + unit] = None if value is None else round(float(value) * scale, 2)
        elif key not in (FOUND_AS, "shape", "tail_ends_abruptly", "tail_leaves_picture"):
            converted[key] = value
    return converted


def _verdicts(judgement: Judgement) -> dict[str, Value]:
    if judgement.label == UNCLASSIFIED:
        return {}

    def in_words(criteria: tuple[str, ...]) -> str:
        if judgement.is_normal_in(criteria) is None:
            return "not judged"
        return ", ".join(name.partition("_")[0] for name in judgement.failed(criteria)) or "normal"

    return {
        "failed": ", ".join(judgement.failed(HEAD_CRITERIA)),
        "midpiece": in_words(MIDPIECE_CRITERIA),
        "tail": in_words(TAIL_CRITERIA),
        "normal_form": judgement.is_normal_form,
    }
