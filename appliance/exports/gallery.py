"""The objects of a sample's pooled fields, in the order of one of its assay's galleries."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.assays.presentation import Gallery, PooledField
from appliance.exports.close_up import MARGIN

USUAL_PERCENTILE = 90
TIGHTEST_MARGIN, WIDEST_MARGIN = 1.15, 3.0  # with more, its neighbours could be taken for it


@dataclass(frozen=True)
class Exhibit:
    """`span` is how many of its field's pixels to show across, so that all of a usual size are at one scale."""

    result_id: int
    object: FoundObject
    span: int


def exhibits(fields: Mapping[int, PooledField], gallery: Gallery) -> list[Exhibit]:
    """The counted ones come first, since only they bear on the result."""
    chosen = [
        (result_id, found)
        for result_id, field in fields.items()
        for found in field.report.objects
        if not gallery.labels or found.label in gallery.labels
    ]
    if not chosen:
        return []
    scores = gallery.rank([found for _, found in chosen]) if gallery.rank else [0.0] * len(chosen)
    order = sorted(range(len(chosen)), key=lambda place: (not chosen[place][1].counted, -scores[place]))
    scales = _scales(fields)
    lengths = [max(found.width, found.height) * scales[result_id] for result_id, found in chosen]
    usual = MARGIN * float(np.percentile(lengths, USUAL_PERCENTILE))
    spans = [min(max(usual, TIGHTEST_MARGIN * length), WIDEST_MARGIN * length) for length in lengths]
    return [Exhibit(*chosen[place], max(1, round(spans[place] / scales[chosen[place][0]]))) for place in order]


def _scales(fields: Mapping[int, PooledField]) -> dict[int, float]:
    """Each field's pixel in micrometres; in pixels, unless all are known."""
    known = {key: size.um_per_px for key, field in fields.items() if (size := field.report.pixel_size)}
    return known if len(known) == len(fields) else dict.fromkeys(fields, 1.0)
