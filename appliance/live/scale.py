"""The scale of a sample that names no objective.

A plain ruling may give its scale only with cells to judge it by. Taking just those fields would lose the empty
ones and raise the count, so the first field's scale holds for the rest, and cells must not decide which is first.
"""

from collections.abc import Iterable
from dataclasses import replace

from appliance.imaging.frame import PixelSize
from appliance.pipeline import Analyser, Result, report_again

CROWDED = 10  # objects; a sample that gives such fields gives next to no empty ones


def scale_from(fields: Iterable[Result], extent: str) -> PixelSize | None:
    """`extent` is the summary's key for the counted area."""
    sizes = (each.pixel_size for each in fields if each.summary.get(extent))
    return next((size for size in sizes if size and size.source == "ruling"), None)


def owes_scale_to_few_cells(result: Result, analyser: Analyser, extent: str) -> bool:
    if result.given_pixel_size or result.findings is None or len(result.objects) >= CROWDED:
        return False
    emptied = replace(result, findings=replace(result.findings, objects=[]))
    return not report_again(emptied, analyser.assay, analyser.settings).summary.get(extent)
