"""Scores of the parts of objects, such as a head's acrosome. docs/evaluating.md defines them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.evaluation.outlines import Pair, mean_of_known
from appliance.evaluation.overlap import dice, hausdorff, ratio
from appliance.imaging.frame import Array


@dataclass(frozen=True)
class PartTally:
    """One part in one image. The lists have a value for each pair, or None where there is none to give."""

    shared_px: int
    found_px: int
    labelled_px: int
    dice: list[float | None]
    hausdorff_px: list[float | None]


def tally_part(found: Array, labelled: Array, pairs: Sequence[Pair], ids: Array, labelled_ids: Array) -> PartTally:
    """`found` and `labelled` are the part's boolean masks. In a pair, each is cut to its own object."""
    within = [
        (
            found[pair.window] & (ids[pair.window] == pair.found),
            labelled[pair.window] & (labelled_ids[pair.window] == pair.labelled),
        )
        for pair in pairs
    ]
    shared_px, found_px, labelled_px = (int(np.count_nonzero(mask)) for mask in (found & labelled, found, labelled))
    return PartTally(
        shared_px, found_px, labelled_px, [dice(*masks) for masks in within], [hausdorff(*masks) for masks in within]
    )


def part_scores(tallies: Sequence[PartTally], *, all_outlined: bool = True) -> dict[str, float | None]:
    shared = sum(each.shared_px for each in tallies)
    either = sum(each.found_px + each.labelled_px for each in tallies) - shared
    return {
        "iou": ratio(shared, either) if all_outlined else None,
        "dice": mean_of_known(value for each in tallies for value in each.dice),
        "hausdorff_px": mean_of_known(value for each in tallies for value in each.hausdorff_px),
    }
