"""How taught classes meet this assay. They stand in for the shape class, so the limits of size still hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.findings import LEFT_OUT_FOR, Findings, FoundObject, Value
from appliance.assays.sperm.criteria import AMORPHOUS, UNCLASSIFIED
from appliance.assays.teaching import Analysis, Classing, Given
from appliance.imaging.frame import Array

_MEASURES = ("ratio", "ellipticity", "acrosome_share", "vacuole_share")


def _features(analysis: Analysis, heads: Sequence[FoundObject]) -> Array:
    """The shipped classifier's chances, the head's measures, and its width and stain from tip to neck."""
    from appliance.assays.sperm.close_up import close_up
    from appliance.assays.sperm.head import head_of
    from appliance.assays.sperm.shape_class import SHAPES
    from appliance.vision.outlines import Outlines

    findings, rows = analysis.findings, []
    assert findings.id_mask is not None and findings.parts_mask is not None
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in findings.objects], int)
    outlines = Outlines(findings.id_mask, boxes, np.ones(len(boxes)))
    for found in heads:
        head = head_of(outlines, findings.parts_mask, found.id)
        view = close_up(analysis.frame.eight_bit, outlines.ids, findings.parts_mask, head)
        bands = (each.reshape(16, -1).mean(axis=1)[2:-2] for each in (view.head, view.stain * view.head, view.stain))
        sure = float(found.measures["shape_score"] or 0)
        chances = [sure if each == found.measures["shape"] else (1 - sure) / 3 for each in SHAPES]
        rows.append(np.concatenate([chances, [float(found.measures.get(key) or 0) for key in _MEASURES], *bands]))
    return np.array(rows)


def _give(analysis: Analysis, given: Given) -> Findings:
    from appliance.assays.sperm.cells import labelled

    def measures(label: str, chance: float) -> dict[str, Value]:
        if label == UNCLASSIFIED:
            return {"shape": None, "shape_score": None, LEFT_OUT_FOR: "debris"}
        return {"shape": label, "shape_score": chance}

    objects = [
        replace(each, measures=each.measures | measures(*given[each.id])) if each.id in given else each
        for each in analysis.findings.objects
    ]
    return replace(analysis.findings, objects=labelled(objects, analysis.frame, analysis.settings))


CLASSING = Classing(
    is_classed=lambda head: bool(head.measures.get("shape")),
    give=_give,
    features=_features,
    withheld=(UNCLASSIFIED,),
    usually=AMORPHOUS,
    foreign=UNCLASSIFIED,
)
