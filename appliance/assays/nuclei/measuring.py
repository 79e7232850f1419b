"""Each nucleus's shape, in pixels, and its raw brightness in each channel."""

from collections.abc import Sequence

import numpy as np

from appliance.assays.findings import Findings, FoundObject, Value
from appliance.imaging.channels import Channel
from appliance.imaging.frame import Array
from appliance.vision.medians import quantiles
from appliance.vision.outlines import Outlines
from appliance.vision.raw_levels import CHANNEL_NAMES, clipping_level, full_scale, sample_of
from appliance.vision.shape import shape_of

NUCLEUS = "nucleus"
CHANNEL, BACKGROUNDS = "channel", "backgrounds"  # keys of the context
_MOST_CLIPPED = 0.05  # of a nucleus's pixels


def findings_of(
    channels: dict[str, Array], channel: str, outlines: Outlines, described: Sequence[Channel] = ()
) -> Findings:
    inside = np.flatnonzero(outlines.ids.ravel() > 0)
    owners = outlines.ids.ravel()[inside] - 1
    areas = np.bincount(owners, minlength=len(outlines))
    is_outside = sample_of(outlines.ids) == 0
    backgrounds, columns = {}, {}
    for name, plane in channels.items():
        backgrounds[name] = background = _background(sample_of(plane)[is_outside])
        values = plane.ravel()[inside]
        means = np.bincount(owners, values, len(outlines)) / areas
        clipped = np.bincount(owners[values >= clipping_level(plane, full_scale(plane))], minlength=len(outlines))
        columns[f"mean_{name}"] = means.round(2).tolist()
        if background is not None:
            columns[f"intensity_{name}"] = (means - background).round(2).tolist()
            columns[f"total_{name}"] = ((means - background) * areas).round().tolist()
        columns[f"saturated_{name}"] = (clipped > _MOST_CLIPPED * areas).tolist()

    objects = []
    boxes, scores = outlines.boxes.tolist(), outlines.scores.astype(float).round(3).tolist()
    for number, _, mask in outlines.each():
        measures = _shape(mask) | {key: column[number - 1] for key, column in columns.items()}
        x, y, width, height = boxes[number - 1]
        objects.append(FoundObject(number, x, y, width, height, NUCLEUS, scores[number - 1], measures=measures))
    height, width = outlines.ids.shape
    names = {CHANNEL_NAMES: [each.name for each in described]} if described else {}
    return Findings(width, height, objects, {CHANNEL: channel, BACKGROUNDS: backgrounds, **names}, outlines.ids)


def _background(outside: Array) -> float | None:
    return round(float(quantiles(outside, 0.5)), 2) if outside.size else None


def _shape(mask: Array) -> dict[str, Value]:
    shape = shape_of(mask)
    return {
        "area_px": round(shape.area),
        "diameter_px": round(shape.diameter, 2),
        "length_px": round(shape.length, 2),
        "width_px": round(shape.width, 2),
        "perimeter_px": round(shape.perimeter, 2),
        "eccentricity": round(shape.eccentricity, 3),
        "roundness": round(shape.roundness, 3),
        "solidity": round(shape.solidity, 3),
    }
