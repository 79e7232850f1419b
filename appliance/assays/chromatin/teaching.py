"""How taught classes meet this assay. What turns out to be a nucleus is measured, and a leukocyte loses its parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.chromatin import steady
from appliance.assays.chromatin.measures import LEUKOCYTE, METHOD, NUCLEUS, TOO_COARSE, WITHHELD_FOR
from appliance.assays.chromatin.measuring import measure_nuclei
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.teaching import Analysis, Classing, Given, give_labels
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

_MEASURES = ("regularity", "optical_density", "margination", "density_sd", "texture_contrast", "texture_entropy")


def _features(analysis: Analysis, nuclei: Sequence[FoundObject]) -> Array:
    return np.array([[float(each.measures.get(key) or 0) for key in _MEASURES] for each in nuclei])


def _give(analysis: Analysis, given: Given) -> Findings:
    findings = give_labels(analysis, given)
    pairs = zip(analysis.findings.objects, findings.objects, strict=True)
    changed = {now.id: now.label for was, now in pairs if was.label != now.label}
    if not changed or findings.id_mask is None or findings.parts_mask is None:
        return findings
    is_new = np.array([changed.get(each.id) == NUCLEUS for each in findings.objects])
    if any(each.measures.get(WITHHELD_FOR) == TOO_COARSE for each in findings.objects):
        is_new[:] = False
    outlines = Outlines(findings.id_mask, _boxes(findings.objects), np.array([each.score for each in findings.objects]))
    again = measure_nuclei(
        analysis.frame,
        outlines,
        ~is_new,
        method=findings.context[METHOD],
        find_granules=steady.find_granules,
        crop=analysis.settings.crop,
    )
    objects = [new if each else old for each, new, old in zip(is_new, again.objects, findings.objects, strict=True)]
    parts, levels = findings.parts_mask.copy(), None if findings.levels_mask is None else findings.levels_mask.copy()
    for number, label in changed.items():
        window = outlines.window(number)
        inside = outlines.ids[window] == number
        for mask, measured in ((parts, again.parts_mask), (levels, again.levels_mask)):
            if mask is not None and measured is not None:
                mask[window][inside] = measured[window][inside] * (label == NUCLEUS)
    return replace(findings, objects=objects, parts_mask=parts, levels_mask=levels)


def _boxes(objects: Sequence[FoundObject]) -> Array:
    return np.array([(each.x, each.y, each.width, each.height) for each in objects], int)


CLASSING = Classing(features=_features, give=_give, kept=(LEUKOCYTE,), foreign=LEUKOCYTE)
