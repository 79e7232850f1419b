"""Scores of found boxes against labelled ones. docs/evaluating.md defines them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import counts_as
from appliance.evaluation.overlap import ratio
from appliance.imaging.frame import Array
from appliance.vision.clumps import clump_sizes

UNBOXED_CLUMP = 5  # labellers mostly leave clumps of this many cells without boxes
FEWEST_FOR_VIABILITY = 20


@dataclass(frozen=True)
class Tally:
    matched: int
    found: int
    labelled: int
    found_dead: int
    labelled_dead: int


def tally(objects: Sequence[FoundObject], boxes: Array, labels: Sequence[str]) -> Tally:
    """Match one image's finds one to one with the boxes that hold their centres."""
    cells = [each for each in objects if counts_as(each) != "debris"]
    boxes = boxes[[label != "debris" for label in labels]]
    centres = np.array([cell.centre for cell in cells]).reshape(-1, 2)
    offsets = centres[:, None] - boxes[None, :, :2]
    inside = ((offsets >= 0) & (offsets <= boxes[None, :, 2:])).all(axis=2)
    matched = maximum_bipartite_matching(csr_array(inside), perm_type="column") >= 0
    diameters = np.array([(cell.width + cell.height) / 2 for cell in cells])
    scored = matched | (clump_sizes(centres, diameters) < UNBOXED_CLUMP)
    dead = np.array([counts_as(cell) == "dead" for cell in cells], bool)
    return Tally(int(matched.sum()), int(scored.sum()), len(boxes), int((dead & scored).sum()), labels.count("dead"))


def detection_scores(tallies: Sequence[Tally]) -> dict[str, float | None]:
    matched = sum(each.matched for each in tallies)
    found = sum(each.found for each in tallies)
    labelled = sum(each.labelled for each in tallies)
    dead_share_errors = [
        abs(each.found_dead / max(each.found, 1) - each.labelled_dead / each.labelled)
        for each in tallies
        if each.labelled >= FEWEST_FOR_VIABILITY
    ]
    has_viability = bool(dead_share_errors) and any(each.labelled_dead for each in tallies)
    return {
        "f1": ratio(2 * matched, found + labelled),
        "precision": ratio(matched, found),
        "recall": ratio(matched, labelled),
        "count_error": ratio(sum(abs(each.found - each.labelled) for each in tallies), labelled),
        "viability_error": float(np.mean(dead_share_errors)) if has_viability else None,
    }
