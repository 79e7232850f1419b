"""Objects that a network from outside an assay found, for the assay to measure as its own."""

from dataclasses import dataclass, replace

import numpy as np

from appliance.assays.ellipses import draw_ellipses
from appliance.assays.findings import Findings, FoundObject
from appliance.imaging.frame import Array, Frame
from appliance.vision.outlines import Outlines

BOX_ONLY = "found as a box, with no outline"


@dataclass(frozen=True)
class Detected:
    """`boxes` has a row of x, y, width and height for each object, in the frame's pixels.

    In `id_mask`, which has the frame's size, the object of row n is n + 1. Without it, objects are their boxes'
    ellipses. Without `labels`, the assay gives them. `is_unclear` says that the finder was far less sure than usual.
    """

    boxes: Array
    scores: Array
    id_mask: Array | None = None
    labels: tuple[str, ...] | None = None
    is_unclear: bool = False

    def outlined(self, frame: Frame) -> tuple[Outlines, "Detected"]:
        """The outlines, and the same objects row for row. One with no pixel in the frame is in neither.

        The outlines all score 1: the finder has decided, and its scores are not on the scale of the assay's doubts.
        """
        from scipy.ndimage import find_objects  # slow to import

        ids = self._ellipses(frame) if self.id_mask is None else self.id_mask.astype(np.int32, copy=False)
        windows = find_objects(ids, len(self.scores)) if len(self.scores) else []
        kept = np.array([window is not None for window in windows], bool)
        if not kept.all():
            ids = np.r_[0, np.cumsum(kept)].astype(np.int32)[ids]
        boxes = [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in filter(None, windows)]
        outlines = Outlines(ids, np.array(boxes, int).reshape(-1, 4), np.ones(len(boxes)))
        labels = self.labels and tuple(np.array(self.labels)[kept].tolist())
        return outlines, Detected(outlines.boxes, self.scores[kept], None if self.id_mask is None else ids, labels)

    def scored(self, findings: Findings) -> Findings:
        """Findings that were made of `outlined`, with the finder's own scores again."""
        scores = self.scores.astype(float).round(3).tolist()
        return replace(findings, objects=[replace(each, score=scores[each.id - 1]) for each in findings.objects])

    def labelled(self, findings: Findings) -> Findings:
        """Likewise with the finder's labels, if it gives any."""
        if not (labels := self.labels):
            return findings
        return replace(findings, objects=[replace(each, label=labels[each.id - 1]) for each in findings.objects])

    def as_objects(self, label: str) -> list[FoundObject]:
        """With no measures."""
        rows = zip(self.boxes.astype(float).round(1).tolist(), self.scores.astype(float).round(3).tolist(), strict=True)
        return [FoundObject(number, x, y, w, h, label, score) for number, ((x, y, w, h), score) in enumerate(rows, 1)]

    def _ellipses(self, frame: Frame) -> Array:
        ids = np.zeros((frame.height, frame.width), np.int32)
        draw_ellipses(ids, self.as_objects(""))
        return ids
