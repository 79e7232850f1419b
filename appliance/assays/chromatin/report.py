"""The numbers of a field and of a sample. Each is a mean over the nuclei that have it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from appliance.assays.chromatin.coverage import pooled_shortfall, shortfall
from appliance.assays.chromatin.measures import (
    MAIN,
    MAY_BE_LEUKOCYTE,
    METHOD,
    NUCLEUS,
    OF_OUTLINE,
    WITHHELD_FOR,
    reported,
    values_of,
)
from appliance.assays.chromatin.optics import mismatch
from appliance.assays.chromatin.settings import ChromatinSettings
from appliance.assays.findings import LEFT_OUT_FOR, NEEDS_REVIEW, FieldReport, Findings, FoundObject, Summary
from appliance.assays.summaries import mean_of, pooled_mean, total_count
from appliance.imaging.frame import PixelSize

# The count in the summary of the nuclei that have each measure, by which fields' means are weighted.
_WEIGHTS = {"mean_granule_area": "with_granules", "eccentricity": "with_granules", "nearest": "with_pairs"}
_WEIGHTS |= {each.stem: "outlined" for each in OF_OUTLINE}
_COUNTS = ("count", "measured", "leukocytes", "outlined", "with_granules", "with_pairs")
_NO_MEANS: Summary = {each.key(in_um=in_um): None for each in MAIN for in_um in (True, False)}
_SMALLEST_NUCLEUS_UM = 1.5  # a pyknotic one is twice that
# With no pixel size, smaller finds may be granules, in a picture that one nucleus could fill.
_SMALLEST_NUCLEUS_PX, _WIDEST_CLOSE_CUT_PX = 8, 300
_IF_GRANULES = "If they are the granules of one cut-out cell, set crop=true."
_PIXELS_ONLY = "The pixel size is unknown, so lengths and areas are in pixels."


def report(findings: Findings, settings: ChromatinSettings, pixel_size: PixelSize | None) -> FieldReport:
    objects = [_reported(each, pixel_size) for each in findings.objects]
    nuclei = [each for each in objects if each.counted]
    granules, outlined = values_of(nuclei, "granules"), len(values_of(nuclei, "regularity"))
    too_few = shortfall(len(granules), outlined)
    in_um = pixel_size is not None
    summary: Summary = {
        "count": len(nuclei),
        "measured": len(granules),
        "leukocytes": sum(each.label != NUCLEUS for each in objects),
        "outlined": outlined,
        "with_granules": sum(each > 0 for each in granules),
        "with_pairs": sum(each > 1 for each in granules),
        **_NO_MEANS,
        "measured_by": findings.context[METHOD],
        "measured_at_um_per_px": pixel_size.um_per_px if pixel_size else None,
    }
    for key in (each.key(in_um=in_um) for each in (OF_OUTLINE if too_few else MAIN)):
        summary[key] = mean_of((each.measures for each in nuclei), key, 4)
    reasons = Counter(each.measures[WITHHELD_FOR] for each in nuclei if WITHHELD_FOR in each.measures)
    warnings = [
        f"No granule measures for {count} of {len(nuclei)} {'nucleus' if len(nuclei) == 1 else 'nuclei'}: {reason}."
        for reason, count in reasons.most_common()
    ]
    if granules and too_few:
        warnings.append(f"No means of granules or texture: {too_few}.")
    if not nuclei:
        warnings.append(_why_none(objects))
    elif too_small := _why_too_small(nuclei, findings, in_um=in_um):
        summary |= _NO_MEANS | {NEEDS_REVIEW: True}
        warnings.append(too_small)
    elif not in_um:
        warnings.append(_PIXELS_ONLY)
    if nuclei and findings.context[MAY_BE_LEUKOCYTE]:
        summary[NEEDS_REVIEW] = True
        warnings.append("This cell may be a leukocyte. It was measured because it was given as a cut-out cell.")
    return FieldReport(objects, summary, pixel_size, warnings)


def _reported(found: FoundObject, pixel_size: PixelSize | None) -> FoundObject:
    if found.label == NUCLEUS and LEFT_OUT_FOR not in found.measures:
        return replace(found, counted=True, measures=reported(found.measures, pixel_size))
    return replace(found, counted=False, measures=found.measures if found.label == NUCLEUS else {})


def _why_too_small(nuclei: Sequence[FoundObject], findings: Findings, *, in_um: bool) -> str | None:
    if not in_um and max(findings.width, findings.height) > _WIDEST_CLOSE_CUT_PX:
        return None
    diameters = values_of(nuclei, "diameter_um" if in_um else "diameter_px")
    if not diameters or (usual := median(diameters)) >= (_SMALLEST_NUCLEUS_UM if in_um else _SMALLEST_NUCLEUS_PX):
        return None
    unit, cure = ("µm", "Check") if in_um else ("pixels", "Give")
    size = f"the finds are about {usual:.2g} {unit} across, too small for nuclei"
    return f"No means: {size}. {cure} the pixel size. {_IF_GRANULES}"


def _why_none(objects: Sequence[FoundObject]) -> str:
    if any(each.label == NUCLEUS for each in objects):
        return "No whole nucleus was found, so nothing was measured. For one cut-out cell, set crop=true."
    return "No nucleus was found, so nothing was measured."


def pool(fields: Sequence[Summary], settings: ChromatinSettings) -> Summary:
    """Means over all the fields' nuclei. They are withheld unless the fields were measured alike."""
    counts: Summary = {key: total_count(fields, key) for key in _COUNTS}
    summary = counts | _NO_MEANS | {"measured_by": None, "measured_at_um_per_px": None}
    occupied = [each for each in fields if each["count"]]
    if mismatch(fields) or not occupied:
        return summary
    for measure in OF_OUTLINE if pooled_shortfall(fields) else MAIN:
        for key in {measure.key(in_um=True), measure.key(in_um=False)}:
            known = [each for each in occupied if each[key] is not None]
            summary[key] = pooled_mean(known, key, _WEIGHTS.get(measure.stem, "measured"), 4)
    return summary | {key: occupied[0][key] for key in ("measured_by", "measured_at_um_per_px")}
