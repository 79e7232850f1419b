"""One method's objects in a field, against the reviewed ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from appliance.assays.findings import FoundObject
from appliance.evaluation.detection import Tally
from appliance.store.rehearsals import Mark, MarkKind

_NEIGHBOURS = 4


@dataclass(frozen=True)
class Comparison:
    """`classes` has the reviewed and the given label of each pair. `kinds` is by the id of a reviewed object.

    There is no `tally` where the review says nothing of what else the field holds.
    """

    tally: Tally | None
    classes: list[tuple[str, str]]
    kinds: dict[int, MarkKind]
    marks: list[Mark]
    extras: list[FoundObject]


def pair_up(known: Sequence[FoundObject], found: Sequence[FoundObject]) -> dict[int, int]:
    """Places in `found` by those in `known`: one to one, nearest first, where a box holds the find's centre.

    Unlike a data set's labels, a review leaves no clump out, so every find is scored.
    """
    if not (known and found):
        return {}
    centres, finds = (np.array([each.centre for each in objects]) for objects in (known, found))
    distances, nearest = KDTree(finds).query(centres, k=list(range(1, min(_NEIGHBOURS, len(found)) + 1)))
    reach = np.array([(each.width / 2, each.height / 2) for each in known])
    places, ranks = np.nonzero((np.abs(finds[nearest] - centres[:, None]) <= reach[:, None]).all(axis=2))
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for index in np.argsort(distances[places, ranks], kind="stable"):
        place, other = int(places[index]), int(nearest[places[index], ranks[index]])
        if place not in pairs and other not in taken:
            pairs[place] = other
            taken.add(other)
    return pairs


def compare(known: Sequence[FoundObject], found: Sequence[FoundObject], *, is_complete: bool) -> Comparison:
    """Only what counts is scored, as people seldom correct the rest. An empty label is an unknown class."""
    known, found = ([each for each in objects if each.counted] for objects in (known, found))
    pairs = pair_up(known, found)
    classes, kinds, marks = [], {}, []
    for place, each in enumerate(known):
        other = found[pairs[place]] if place in pairs else None
        kind: MarkKind = "missed" if other is None else "right" if each.label in ("", other.label) else "other class"
        kinds[each.id] = kind
        marks.append(_mark(kind, other or each))
        if each.label and (other or not is_complete):  # with no tally, only this shows that it was lost
            classes.append((each.label, other.label if other else ""))
    taken = set(pairs.values())
    extras = [each for place, each in enumerate(found) if is_complete and place not in taken]
    tally = Tally(len(pairs), len(found), len(known), 0, 0) if is_complete else None
    return Comparison(tally, classes, kinds, marks + [_mark("extra", each) for each in extras], extras)


def disagreements(old: Comparison, new: Comparison) -> int:
    """The objects on which the two differ."""
    extras = len(old.extras) + len(new.extras) - 2 * len(pair_up(old.extras, new.extras))
    return extras + sum(kind != new.kinds[key] for key, kind in old.kinds.items())


def _mark(kind: MarkKind, found: FoundObject) -> Mark:
    return Mark(kind=kind, box=(round(found.x, 1), round(found.y, 1), round(found.width, 1), round(found.height, 1)))
