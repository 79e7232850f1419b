"""Scores of found outlines against labelled ones. docs/evaluating.md defines them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.ndimage import find_objects

from appliance.assays.findings import FoundObject
from appliance.evaluation.overlap import hausdorff, match, ratio
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines, Window


@dataclass(frozen=True)
class Pair:
    """A find and the labelled object that it matches. `window` holds both."""

    found: int
    labelled: int
    window: Window
    dice: float
    hausdorff_px: float | None


@dataclass(frozen=True)
class Find:
    """`labelled_px` of its pixels lie on any labelled object. One in a merged outline counts only as pixels."""

    label: str
    counted: bool
    area_px: int
    labelled_px: int
    in_merged: bool
    pair: Pair | None


@dataclass(frozen=True)
class OutlineTally:
    """One image. `labelled` leaves merged outlines out, and `labelled_px` does not."""

    finds: list[Find]
    labelled: int
    labelled_px: int

    @property
    def pairs(self) -> list[Pair]:
        return [find.pair for find in self.finds if find.pair]


def tally_outlines(
    objects: Sequence[FoundObject], ids: Array, labelled: Outlines, merged: Collection[int] = ()
) -> OutlineTally:
    """`ids` holds the `objects`' ids. `merged` numbers the labelled outlines that hold several objects."""
    numbers = max(int(ids.max(initial=0)), *(each.id for each in objects), 0) + 1
    areas, on_labelled, on_merged = (
        np.bincount(pixels, minlength=numbers).tolist()
        for pixels in (ids.ravel(), ids[labelled.ids > 0], ids[np.isin(labelled.ids, list(merged))])
    )
    pairs = {pair.found: pair for pair in _pairs(ids, labelled) if pair.labelled not in merged}
    finds = [
        Find(
            label=each.label,
            counted=each.counted,
            area_px=areas[each.id],
            labelled_px=on_labelled[each.id],
            in_merged=2 * on_merged[each.id] > areas[each.id],
            pair=pairs.get(each.id),
        )
        for each in objects
    ]
    return OutlineTally(finds, len(labelled) - len(merged), int(np.count_nonzero(labelled.ids)))


def outline_scores(
    tallies: Sequence[OutlineTally], ignored: Collection[str] = (), *, all_outlined: bool = True
) -> dict[str, float | None]:
    """Finds with an `ignored` label are left out. Unless `all_outlined`, no score takes an unmatched find for false."""
    finds = [find for each in tallies for find in each.finds if find.label not in ignored and not find.in_merged]
    pairs = [find.pair for find in finds if find.pair]
    labelled = sum(each.labelled for each in tallies)
    return {
        "labelled": labelled,
        "found": len(finds),
        "matched": len(pairs),
        "unmatched": len(finds) - len(pairs),
        "unmatched_counted": sum(find.counted and not find.pair for find in finds),
        "f1": ratio(2 * len(pairs), len(finds) + labelled) if all_outlined else None,
        "precision": ratio(len(pairs), len(finds)) if all_outlined else None,
        "recall": ratio(len(pairs), labelled),
        "recall_counted": ratio(sum(find.counted for find in finds if find.pair), labelled),
        "dice": mean_of_known(pair.dice for pair in pairs),
        "dice_with_misses": ratio(sum(pair.dice for pair in pairs), labelled),
        "hausdorff_px": mean_of_known(pair.hausdorff_px for pair in pairs),
        "pixel_dice": mean_of_known(_pixel_dice(each, ignored) for each in tallies) if all_outlined else None,
    }


def labels_not_outlined(tallies: Sequence[OutlineTally]) -> list[str]:
    """The labels that the assay never counts and that mostly lie off the outlines: the labellers passed them over."""
    finds = [find for each in tallies for find in each.finds]
    never_counted = {find.label for find in finds} - {find.label for find in finds if find.counted}
    return [
        label
        for label in sorted(never_counted)
        if fmean(2 * find.labelled_px > find.area_px for find in finds if find.label == label) < 0.5
    ]


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _pixel_dice(tally: OutlineTally, ignored: Collection[str]) -> float | None:
    finds = [find for find in tally.finds if find.label not in ignored]
    return ratio(2 * sum(find.labelled_px for find in finds), sum(find.area_px for find in finds) + tally.labelled_px)


def _pairs(ids: Array, labelled: Outlines) -> list[Pair]:
    matches = match(ids, labelled.ids)
    found_windows = find_objects(ids)
    pairs = []
    for found, number, dice in zip(
        matches.found.tolist(), matches.labelled.tolist(), matches.dice.tolist(), strict=True
    ):
        rows, columns = (
            slice(min(one.start, other.start), max(one.stop, other.stop))
            for one, other in zip(found_windows[found - 1], labelled.window(number), strict=True)
        )
        distance = hausdorff(ids[rows, columns] == found, labelled.ids[rows, columns] == number)
        pairs.append(Pair(found, number, (rows, columns), dice, distance))
    return pairs
