"""Objects that a network from outside an assay found, for the assay to measure as its own."""

from dataclasses import dataclass

from appliance.imaging.frame import Array


@dataclass(frozen=True)
class Detected:
    """`boxes` has a row of x, y, width and height for each object, in the frame's pixels.

    In `id_mask`, which has the frame's size, the object of row n is n + 1. Without it, objects are their boxes'
    ellipses. Without `labels`, the assay gives them.
    """

    boxes: Array
    scores: Array
    id_mask: Array | None = None
    labels: tuple[str, ...] | None = None
