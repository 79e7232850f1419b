"""A field's findings under the bench's settings. No pixels are needed, so it can be done again at any time."""

from dataclasses import replace

import numpy as np

from appliance.assays.findings import OUTSIDE_GATE, FieldReport, Findings, FoundObject, Summary, Value
from appliance.assays.hemocytometer.calibration import Calibration, calibrate
from appliance.assays.hemocytometer.counted_area import CountedArea, counting_frame, whole_squares
from appliance.assays.hemocytometer.doubts import FEWEST_TO_JUDGE_SIZE, doubt_about
from appliance.assays.hemocytometer.masses import doubt_about_masses
from appliance.assays.hemocytometer.narrowing import inside_gates, inside_region, outline_within
from appliance.assays.hemocytometer.ruling.scene import Scene
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.assays.hemocytometer.summary import concentration, viability
from appliance.chambers import CHAMBERS
from appliance.imaging.frame import Array, PixelSize
from appliance.vision.clumps import clump_sizes

# A key of the context, set by a method whose boxes are search windows: one diameter in pixels for all cells.
ASSUMED_DIAMETER = "assumed_diameter"
USUAL_DIAMETER_UM = 10  # sets the guard margin of a field with no cells


def report(findings: Findings, settings: HemocytometerSettings, pixel_size: PixelSize | None) -> FieldReport:
    scene = Scene.from_json(findings.context, findings.width, findings.height)
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in findings.objects], float).reshape(-1, 4)
    centres, diameters = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:].sum(axis=1) / 2
    if assumed := findings.context.get(ASSUMED_DIAMETER):
        diameters[:] = assumed
    is_cell = np.array([each.label != "debris" for each in findings.objects], bool)
    sizes = np.sort(diameters[is_cell]).tolist()

    typical = sizes[len(sizes) // 2] if len(sizes) >= FEWEST_TO_JUDGE_SIZE else None
    calibration = calibrate(scene.grid, CHAMBERS[settings.chamber] if settings.chamber else None, pixel_size, typical)
    outline = outline_within(scene.outline, findings.region)
    area = None if outline is None else _counted_area(replace(scene, outline=outline), calibration, settings, sizes)
    in_area = is_cell & (area.holds(centres, diameters) if area else inside_region(centres, findings.region))
    clumps = np.zeros(len(boxes), int)
    clumps[is_cell] = clump_sizes(centres[is_cell], diameters[is_cell])
    um_per_px = calibration.um_per_px
    key = "diameter_um" if um_per_px else "diameter_px"
    lengths = {} if assumed else {key: diameters * (um_per_px or 1)}
    in_gates = inside_gates(lengths.get("diameter_um"), settings)
    counted = in_area if in_gates is None else in_area & in_gates
    objects = _measured(findings.objects, settings, counted, clumps, lengths)
    for index in np.flatnonzero(in_area & ~counted):
        objects[index].measures[OUTSIDE_GATE] = True

    labels = [each.label for each in objects if each.counted]
    states = {each.label for each in objects} - {"debris"}
    is_dyed = "cell" not in states and (bool(states) or settings.dye == "yes")
    doubt = doubt_about(findings.context, scene.grid, centres[is_cell], diameters[is_cell], um_per_px)
    if not (doubt or assumed):
        scores = np.array([each.score for each in objects], float)
        doubt = doubt_about_masses(centres[counted], diameters[counted], scores[counted])
    live, dead = (labels.count("live"), labels.count("dead")) if is_dyed and not doubt else (None, None)
    is_trusted = not calibration.is_disputed and not doubt and in_gates is not None
    area_mm2 = area.area_mm2 if area and is_trusted else None
    unmeasured = "chosen part" if findings.region else "whole picture"
    summary: Summary = {
        "count": len(labels),
        **viability(live, dead),
        "area_mm2": area_mm2,
        "counted_in": unmeasured if area is None else "squares" if calibration.is_disputed else area.description,
        **concentration("cells_per_ml", len(labels), area_mm2, settings),
        **concentration("live_cells_per_ml", live, area_mm2, settings),
        "diameter_um": None,
        "diameter_px": None,
        **{key: float(values[counted].mean()) for key, values in lengths.items() if labels and not doubt},
        "in_clumps": float((clumps[counted] > 1).mean()) if labels and not doubt else None,
    }
    warnings = _warnings(settings, calibration, area, states)
    if doubt:
        warnings.append(doubt)
    if in_gates is None:
        warnings.append("The size gates need diameters in µm, and this field has none, so there is no concentration.")
    return FieldReport(objects, summary, calibration.pixel_size, warnings, area.guides() if area else [])


def _counted_area(
    scene: Scene, calibration: Calibration, settings: HemocytometerSettings, diameters: list[float]
) -> CountedArea | None:
    """`diameters` are the cells', in rising order."""
    match, um_per_px = calibration.match, calibration.um_per_px
    if match:
        typical = diameters[len(diameters) // 2] if diameters else USUAL_DIAMETER_UM / match.um_per_px
        if squares := whole_squares(match, scene.outline, settings.border, typical):
            return squares
    if um_per_px is None:
        return None
    large = diameters[len(diameters) * 9 // 10] if diameters else USUAL_DIAMETER_UM / um_per_px
    return counting_frame(scene.outline, um_per_px, settings.border, large)


def _measured(
    found: list[FoundObject], settings: HemocytometerSettings, counted: Array, clumps: Array, lengths: dict[str, Array]
) -> list[FoundObject]:
    rounded = {key: values.round(2).tolist() for key, values in lengths.items()}
    objects = []
    for index, (each, is_in, clump) in enumerate(zip(found, counted.tolist(), clumps.tolist(), strict=True)):
        measures: dict[str, Value] = {key: values[index] for key, values in rounded.items()}
        if clump:
            measures["clump_size"] = clump
        label = "cell" if settings.dye == "no" and each.label != "debris" else each.label
        box = each.x, each.y, each.width, each.height
        objects.append(FoundObject(each.id, *box, label, each.score, is_in, measures))
    return objects


def _warnings(
    settings: HemocytometerSettings, calibration: Calibration, area: CountedArea | None, states: set[str]
) -> list[str]:
    warnings = [calibration.warning] if calibration.warning else []
    if area is None and calibration.um_per_px:
        warnings.append(
            "The picture, or its chosen part, is too small for a counting frame, so there is no concentration."
        )
    wanted = {"the chamber": settings.chamber, "the dilution (final volume over sample volume)": settings.dilution}
    if unknown := [name for name, value in wanted.items() if value is None]:
        warnings.append(f"The concentration needs {' and '.join(unknown)}, which no image holds.")
    if settings.dye == "yes" and "cell" in states:
        warnings.append("Live and dead cells were not told apart in this analysis, so there is no viability.")
    return warnings
