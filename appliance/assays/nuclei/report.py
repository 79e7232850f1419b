"""A field's findings under the bench's settings, and the sum of a sample's fields."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.findings import CUT_BY_THE_EDGE, LEFT_OUT_FOR, FieldReport, Findings, FoundObject, Summary
from appliance.assays.nuclei.channel import names_a_nuclear_stain
from appliance.assays.nuclei.measuring import BACKGROUNDS, CHANNEL
from appliance.assays.nuclei.settings import NucleiSettings
from appliance.assays.summaries import mean_of, pooled_mean, total_count
from appliance.imaging.frame import LIKE_PIXEL_SIZES, PixelSize
from appliance.vision.channel_choice import AUTO, in_words
from appliance.vision.raw_levels import CHANNEL_NAMES, COLOURS, GREY, numbered

# Those that a summary has, by key and title. Each nucleus is measured in later ones too.
CHANNELS = {name: name for name in (GREY, *COLOURS)} | {numbered(each): f"channel {each}" for each in range(1, 9)}
_IN_PIXELS = ("area_px", "diameter_px")
_SHAPE = ("area_um2", "diameter_um", *_IN_PIXELS, "eccentricity", "roundness", "solidity")
_LENGTHS = ("diameter", "length", "width", "perimeter")
_OF_A_PART = ("cut", "outlined", LEFT_OUT_FOR, "mean_", "intensity_", "saturated_")
_MOST_SATURATED = 0.1  # of the nuclei; more would pull the mean down


def report(findings: Findings, settings: NucleiSettings, pixel_size: PixelSize | None) -> FieldReport:
    objects = [_reported(each, findings, settings, pixel_size) for each in findings.objects]
    whole = [each.measures for each in objects if "area_px" in each.measures]
    count = sum(each.counted for each in objects)
    names, channel = findings.context.get(CHANNEL_NAMES, ()), findings.context[CHANNEL]
    channel = {numbered(number): name or str(number) for number, name in enumerate(names, 1)}.get(channel, channel)
    summary: Summary = {"count": count, "measured": len(whole), CHANNEL: channel, "channels": in_words(names) or None}
    summary |= {key: mean_of(whole, key, 3) for key in _SHAPE}
    warnings = []
    if names and settings.channel == AUTO and not names_a_nuclear_stain(channel):
        warnings.append(f"No channel is named as a nuclear stain, so channel {channel} was chosen. Set it to be sure.")
    for name, title in CHANNELS.items():
        seen = whole if name in findings.context[BACKGROUNDS] else []
        saturated = sum(bool(each.get(f"saturated_{name}")) for each in seen)
        is_saturated = saturated > _MOST_SATURATED * len(whole)
        summary[f"intensity_{name}"] = None if is_saturated else mean_of(seen, f"intensity_{name}", 3)
        summary[f"background_{name}"] = findings.context[BACKGROUNDS].get(name)
        if is_saturated:
            warnings.append(
                f"{saturated} of {len(whole)} nuclei are saturated in {title}, so there is no mean intensity in it. "
                "Shorten the exposure."
            )
    if count and not whole:
        warnings.append("No nucleus is outlined whole, so there is no mean shape or intensity.")
    elif whole and pixel_size is None:
        warnings.append("The pixel size is unknown, so sizes are in pixels.")
    return FieldReport(objects, summary, pixel_size, warnings)


def pool(fields: Sequence[Summary], settings: NucleiSettings) -> Summary:
    """Means are over all whole nuclei. One that a field with such nuclei lacks, the sample lacks too."""
    used = [field for field in fields if field["measured"]]
    summary: Summary = {
        "count": total_count(fields, "count") if fields else None,
        "measured": total_count(fields, "measured"),
        CHANNEL: ", ".join(sorted({str(field[CHANNEL]) for field in used or fields})) or None,
    }
    layouts = {field.get("channels") for field in used or fields}
    summary["channels"] = next(iter(layouts)) if len(layouts) == 1 else None
    for key in (*_SHAPE, *(f"{kind}_{name}" for name in CHANNELS for kind in ("intensity", "background"))):
        # One number may stand for different stains in different files.
        summary[key] = pooled_mean(fields, key, "measured", 3) if key in _SHAPE or len(layouts) == 1 else None
    scales = [float(field["diameter_um"] or 0) / float(field["diameter_px"] or 1) for field in used]
    if scales and max(scales) > LIKE_PIXEL_SIZES * min(scales):
        summary |= dict.fromkeys(_IN_PIXELS)
    return summary


def _reported(
    found: FoundObject, findings: Findings, settings: NucleiSettings, pixel_size: PixelSize | None
) -> FoundObject:
    """A nucleus that a person added has no outline, and counts wherever it is."""
    if not found.measures:
        return found
    is_cut_late = found.x + found.width >= findings.width or found.y + found.height >= findings.height
    is_cut = is_cut_late or found.x <= 0 or found.y <= 0
    measures = found.measures | {"cut": is_cut}
    if pixel_size and "area_px" in measures:  # one that was found as a box has no size
        scale = pixel_size.um_per_px
        measures["area_um2"] = round(float(measures["area_px"] or 0) * scale**2, 3)
        measures |= {f"{key}_um": round(float(measures[f"{key}_px"] or 0) * scale, 3) for key in _LENGTHS}
    is_left_out = {"all": False, "top-left": is_cut_late, "whole": is_cut}[settings.border]
    if is_left_out:
        measures[LEFT_OUT_FOR] = CUT_BY_THE_EDGE
    if is_cut:  # a part's size would pass for a nucleus's in histograms and tables
        measures = {key: value for key, value in measures.items() if key.startswith(_OF_A_PART)}
    return replace(found, counted=not is_left_out, measures=measures)
