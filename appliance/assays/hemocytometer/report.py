"""A field's findings under the bench's settings."""

from dataclasses import replace

from appliance.assays.findings import FieldReport, Findings, Summary
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.assays.hemocytometer.summary import concentration, viability
from appliance.imaging.frame import PixelSize


def report(findings: Findings, settings: HemocytometerSettings, pixel_size: PixelSize | None) -> FieldReport:
    objects = [replace(each, counted=each.label != "debris") for each in findings.objects]
    labels = [each.label for each in objects if each.counted]
    live, dead = (None, None) if "cell" in labels else (labels.count("live"), labels.count("dead"))
    area_mm2 = findings.width * findings.height * (pixel_size.um_per_px / 1000) ** 2 if pixel_size else None
    summary: Summary = {
        "count": len(labels),
        **viability(live, dead),
        "area_mm2": area_mm2,
        **concentration("cells_per_ml", len(labels), area_mm2, settings),
        **concentration("live_cells_per_ml", live, area_mm2, settings),
    }
    return FieldReport(objects, summary, pixel_size)
