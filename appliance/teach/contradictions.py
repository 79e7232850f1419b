"""Labels that cannot all be right. A few are left out; more say that the rest cannot be trusted either."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.findings import FoundObject
from appliance.errors import UsageError
from appliance.teach.labelled import LabelledField

_MOST = 0.05  # of the pictures, or of the objects
_NAMES_TOLD = 5


class ContradictionError(UsageError):
    """There are examples enough, but their labels do not agree."""


def without_copies(fields: Sequence[LabelledField]) -> tuple[list[LabelledField], list[str]]:
    """A picture or a box that comes twice counts once. Also gives notes on those whose labels differ."""
    copies = defaultdict(list)
    for each in fields:
        copies[each.pixels_sha256].append(each)
    kept, pictures, boxes = [], [], []
    for same in copies.values():
        if len({(each.label, *sorted(one.label for one in each.objects)) for each in same}) > 1:
            pictures.append(" and ".join(each.name for each in same))
            continue
        objects, disputed = _once(same[0])
        kept.append(replace(same[0], objects=objects))
        boxes += disputed
    return kept, [
        *_noted("picture", pictures, len(copies)),
        *_noted("box", boxes, sum(len(each.objects) for each in kept)),
    ]


def _once(field: LabelledField) -> tuple[list[FoundObject], list[str]]:
    """A box with several labels is still an object, of no known class."""
    copies = defaultdict(list)
    for each in field.objects:
        copies[each.x, each.y, each.width, each.height].append(each)
    objects, disputed = [], []
    for same in copies.values():
        first, labels = same[0], sorted({each.label for each in same})
        objects.append(first if len(labels) == 1 else replace(first, label=""))
        if len(labels) > 1:
            disputed.append(f"{' and '.join(labels)} at {first.x:g}, {first.y:g} in {field.name}")
    return objects, disputed


def _noted(thing: str, disputed: Sequence[str], total: int) -> list[str]:
    if not disputed:
        return []
    more = f"; and {len(disputed) - _NAMES_TOLD} more" if len(disputed) > _NAMES_TOLD else ""
    cure = f"Keep the right one of {'; '.join(disputed[:_NAMES_TOLD])}{more}."
    if len(disputed) > _MOST * total:
        raise ContradictionError(f"The labels contradict each other: the same {thing} comes with others. {cure}")
    return [f"Left out the labels of a {thing} that comes twice with different ones. {cure}"]
