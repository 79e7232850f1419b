"""Whether the nuclei that resolve granules can stand for the rest. A few are the largest ones, or false finds."""

from collections.abc import Sequence

from appliance.assays.chromatin.optics import mismatch
from appliance.assays.findings import FoundObject, Summary
from appliance.assays.presentation import PooledField
from appliance.assays.summaries import total_count

_FEWEST_JUDGED = 5  # fewer nuclei are looked at one by one


def shortfall(averaged: int, outlined: int) -> str | None:
    """Why a mean of that many nuclei is withheld, if so."""
    if outlined < _FEWEST_JUDGED or 2 * averaged >= outlined:
        return None
    return f"under half of the {outlined} nuclei can be averaged, and so few would not stand for the rest"


def pooled_shortfall(fields: Sequence[Summary]) -> str | None:
    """A field whose own means are withheld adds nothing to a sample's."""
    averaged = total_count((each for each in fields if each["granules"] is not None), "measured")
    return shortfall(averaged, total_count(fields, "outlined"))


def why_not_studied(fields: Sequence[PooledField]) -> str | None:
    summaries = [each.report.summary for each in fields]
    if problem := mismatch(summaries):
        return problem
    if not any(each["measured"] for each in summaries):
        return "no nucleus has granule measures"
    return pooled_shortfall(summaries) or (None if averaged_nuclei(fields) else "no field has granule means")


def averaged_nuclei(fields: Sequence[PooledField]) -> list[FoundObject]:
    """Those behind a sample's granule means."""
    reports = (each.report for each in fields if each.report.summary["granules"] is not None)
    objects = (each for report in reports for each in report.objects)
    return [each for each in objects if each.counted and each.measures.get("granules") is not None]
