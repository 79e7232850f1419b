"""The numbers of a field and of a sample. Suggestions enter none of the frequencies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.findings import CUT_BY_THE_EDGE, LEFT_OUT_FOR, FieldReport, Findings, FoundObject, Summary, Value
from appliance.assays.summaries import mean_of, pooled_mean, total_count, with_interval
from appliance.assays.teaching import NOT_STAGED_FOR, STAGE, STAGEABLE, SUGGESTED_STAGE
from appliance.assays.testis.criteria import NOT_SEMINIFEROUS
from appliance.assays.testis.doubts import CUT, DOUBTFUL
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.stages import GROUPS, UNSTAGED, stage_of
from appliance.imaging.frame import PixelSize
from appliance.statistics import binomial_interval

OBLIQUE, IN_MEANS = "oblique", "in_means"
NOT_SURELY_A_TUBULE = "not surely a tubule"
LENGTHS = {"diameter": "Tubule diameter", "epithelium_height": "Epithelium height"}
CELLS = {
    "spermatogonia": "Spermatogonia",
    "spermatocytes": "Spermatocytes",
    "round_spermatids": "Round spermatids",
    "elongated_spermatids": "Elongated spermatids",
    "sertoli_cells": "Sertoli cells",
}
_RATIOS = ("lumen_share", "roundness")
# Each mean, and the summary's count of the tubules behind it.
_MEANS = dict.fromkeys((*(f"{key}_{unit}" for unit in ("um", "px") for key in LENGTHS), *_RATIOS), "measured")
_MEANS |= dict.fromkeys(CELLS, "with_cells")
_MEANS["elongated_spermatids"] = "with_elongated"
_COUNTS = ("count", *GROUPS, UNSTAGED, "cut", "not_tubules", "oblique", "measured", "with_cells", "with_elongated")


def report(findings: Findings, settings: TestisSettings, pixel_size: PixelSize | None) -> FieldReport:
    objects = [_reported(each, settings, pixel_size) for each in findings.objects]
    tubules = [each for each in objects if each.counted]
    in_means = [each.measures for each in tubules if each.measures.get(IN_MEANS)]
    summary: Summary = {"count": len(tubules)}
    summary |= {label: sum(each.label == label for each in tubules) for label in (*GROUPS, UNSTAGED)}
    left_out = Counter(str(each.measures[LEFT_OUT_FOR]) for each in objects if not each.counted)
    cut = left_out.pop(CUT_BY_THE_EDGE, 0)
    summary |= {
        "cut": cut,
        "not_tubules": left_out.total(),
        "oblique": sum(bool(each.measures.get(OBLIQUE)) for each in tubules),
        "measured": len(in_means),
        "with_cells": sum("spermatocytes" in each for each in in_means),
        "with_elongated": sum(each.get("elongated_spermatids") is not None for each in in_means),
    }
    summary |= {key: mean_of(in_means, key, 3) for key in _MEANS}
    warnings = [f"Left out {count} of {len(objects)} outlines: {cause}." for cause, count in left_out.items()]
    warnings += _warnings(tubules, cut, len(in_means))
    if in_means and pixel_size is None:
        warnings.append("The pixel size is unknown, so lengths are in pixels.")
    return FieldReport(objects, summary | _shares(summary), pixel_size, warnings)


def pool(fields: Sequence[Summary], settings: TestisSettings) -> Summary:
    """Means are over all the fields' tubules. One that a field with such tubules lacks, the sample lacks too."""
    summary: Summary = {key: total_count(fields, key) for key in _COUNTS}
    summary |= {key: pooled_mean(fields, key, behind, 3) for key, behind in _MEANS.items()}
    return summary | _shares(summary)


def _shares(counts: Summary) -> Summary:
    staged = sum(int(counts[group] or 0) for group in GROUPS)
    shares: Summary = {"staged": staged}
    for group in GROUPS:
        hits = int(counts[group] or 0)
        values = [round(each, 4) for each in (hits / staged, *binomial_interval(hits, staged))] if staged else None
        shares |= with_interval(f"{group}_share", values)
    return shares


def _reported(found: FoundObject, settings: TestisSettings, pixel_size: PixelSize | None) -> FoundObject:
    """A tubule that a person added has a stage and no more."""
    staging: dict[str, Value] = {STAGE: stage_of(found), SUGGESTED_STAGE: found.measures.get(SUGGESTED_STAGE)}
    measures = found.measures | staging
    if cause := _left_out_for(found):  # its size would pass for a tubule's
        kept: dict[str, Value] = {key: value for key, value in measures.items() if not isinstance(value, float)}
        return replace(found, counted=False, measures=kept | {IN_MEANS: False, LEFT_OUT_FOR: cause})
    if "axis_ratio" in measures:
        measures[OBLIQUE] = float(measures["axis_ratio"] or 0) > settings.oblique_above
        measures[IN_MEANS] = not measures[OBLIQUE]
    if measures.get(OBLIQUE):  # the slant inflates these; the short diameter still holds
        measures = {key: value for key, value in measures.items() if key.removesuffix("_px") not in LENGTHS}
    if pixel_size:
        for key in [key for key in measures if key.endswith("_px")]:
            measures[f"{key.removesuffix('_px')}_um"] = round(float(measures.pop(key) or 0) * pixel_size.um_per_px, 2)
    return replace(found, counted=True, measures=measures)


def _left_out_for(found: FoundObject) -> str | None:
    """Germ cells in layers prove a tubule, and so does a stage that a person gave."""
    if found.measures.get(CUT):
        return CUT_BY_THE_EDGE
    if found.label != UNSTAGED or found.measures.get(STAGEABLE):
        return None
    if found.measures.get(NOT_STAGED_FOR) == NOT_SEMINIFEROUS:
        return NOT_SEMINIFEROUS
    return NOT_SURELY_A_TUBULE if found.measures.get(DOUBTFUL) else None


def _warnings(tubules: Sequence[FoundObject], cut: int, in_means: int) -> list[str]:
    if not tubules:
        return ["No whole tubule was found." if cut else "No tubule was found."]
    unstaged = [each for each in tubules if each.label == UNSTAGED]
    of_all = f"of {len(tubules)} {'tubule' if len(tubules) == 1 else 'tubules'}"
    causes = Counter(cause for each in unstaged if (cause := each.measures.get(NOT_STAGED_FOR)))
    warnings = [f"The machine cannot stage {count} {of_all}: {cause}." for cause, count in causes.most_common()]
    if len(unstaged) == len(tubules):
        warnings.append("No tubule is staged, so there are no stage frequencies. Suggestions count once confirmed.")
    elif unstaged:
        warnings.append(f"Stage frequencies describe only the {len(tubules) - len(unstaged)} {of_all} with a stage.")
    if not in_means:
        warnings.append("No seminiferous tubule is outlined in cross-section, so there are no means.")
    return warnings
