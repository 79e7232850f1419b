"""Whether a taught finder does better than the assay's own network, which also knows clumps and outlines."""

from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay
from appliance.errors import RefusalError
from appliance.evaluation.detection import detection_scores, tally
from appliance.teach.finder.model import Finder
from appliance.teach.finder.scenes import wanted
from appliance.teach.labelled import LabelledField
from appliance.teach.method import analyse
from appliance.vision.network import shipped_network

_MOST_FIELDS = 8


def finds_better(assay: Assay[Any], finder: Finder, fields: Sequence[LabelledField]) -> bool:
    """On fields that it learnt from, which favours it. Outlines may be better even where no more is found."""
    if finder.facts.outlines:
        return True
    networks = [shipped_network(name) for name in assay.method(assay.default_method).models]
    scores = []
    for detect in (finder.detect, None):
        tallies = []
        for field in fields[:: ceil(len(fields) / _MOST_FIELDS)]:
            boxes = np.array([(each.x, each.y, each.width, each.height) for each in wanted(field)]).reshape(-1, 4)
            found = []
            with suppress(RefusalError):
                settings = assay.parse_settings(field.settings)
                found = analyse(assay, detect, field.frame(), settings, networks).findings.objects
            tallies.append(tally(found, boxes, [""] * len(boxes)))
        scores.append(detection_scores(tallies)["f1"] or 0)
    return scores[0] > scores[1]
