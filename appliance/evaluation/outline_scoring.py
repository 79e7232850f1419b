"""Compares result after result with a data set's masks."""

from typing import Any

import numpy as np

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.evaluation.conventions import Conventions
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.label_masks import MASKS, PARTS, has_folder, has_parts, labelled_objects, read_mask
from appliance.evaluation.outlines import (
    OutlineTally,
    labels_not_outlined,
    mean_of_known,
    outline_scores,
    tally_outlines,
)
from appliance.evaluation.parts import PartTally, part_scores, tally_part
from appliance.pipeline import Result

Scores = dict[str, float | None]


class OutlineScoring:
    """`conventions` are settled. Only tallies are kept, so a set of any size fits in memory."""

    def __init__(self, assay: Assay[Any], conventions: Conventions, *, crop: bool) -> None:
        self._conventions, self._crop = conventions, crop
        self._all_outlined = bool(conventions.all_outlined)
        self._part_numbers = {part.name: number for number, part in enumerate(assay.parts, start=1)}
        self._tallies: list[OutlineTally] = []
        self._part_tallies: dict[str, list[PartTally]] = {name: [] for name in conventions.parts or ()}
        self._merged = 0

    def add(self, image: LabelledImage, result: Result) -> None:
        if not (has_folder(image, MASKS) or has_parts(image)):
            return
        findings = result.findings
        shape = (findings.height, findings.width) if findings else None
        labelled, merged = labelled_objects(image, self._conventions.object_parts, crop=self._crop, shape=shape)
        nothing = np.zeros_like(labelled.ids)
        ids = nothing if findings is None or findings.id_mask is None else findings.id_mask
        if result.objects and ids is nothing:
            raise UsageError(f"{result.assay} finds boxes and no outlines, so it is scored against an objects.csv")
        tally = tally_outlines(result.objects, ids, labelled, merged)
        self._tallies.append(tally)
        self._merged += len(merged)
        if not (self._part_tallies and has_parts(image)):
            return
        found_parts = nothing if findings is None or findings.parts_mask is None else findings.parts_mask
        labelled_parts = read_mask(image, PARTS, ids.shape)
        for name, tallies in self._part_tallies.items():
            number = self._part_numbers[name]
            truth = read_mask(image, name, ids.shape) > 0 if has_folder(image, name) else labelled_parts == number
            in_objects = not self._conventions.object_parts or number in self._conventions.object_parts
            pairs = tally.pairs if in_objects else []
            tallies.append(tally_part(found_parts == number, truth, pairs, ids, labelled.ids))

    def scores(self) -> Scores:
        ignored = self._ignored()
        every_find = outline_scores(self._tallies, all_outlined=self._all_outlined) if ignored else {}
        return {
            **outline_scores(self._tallies, ignored, all_outlined=self._all_outlined),
            "f1_ignoring_none": every_find.get("f1"),
            "mean_part_iou": mean_of_known(each["iou"] for each in self.parts().values()),
        }

    def parts(self) -> dict[str, Scores]:
        return {name: part_scores(each, all_outlined=self._all_outlined) for name, each in self._part_tallies.items()}

    def notes(self) -> list[str]:
        """How the labels were read."""
        notes = []
        if object_parts := self._conventions.object_parts:
            notes.append(f"An object is what parts/ numbers {' or '.join(map(str, object_parts))} (--object-parts).")
        if self._merged:
            notes.append(f"Merged outlines ({self._merged}) and the finds in them count only in pixel Dice.")
        if ignored := self._ignored():
            notes.append(f"Finds labelled {' or '.join(ignored)} are ignored, as not outlined (--ignore).")
        if not self._all_outlined:
            notes.append("Only some objects are outlined, so an unmatched find may be a real one (--outlined).")
        return notes

    def _ignored(self) -> list[str]:
        if self._conventions.ignored is not None:
            return list(self._conventions.ignored)
        return labels_not_outlined(self._tallies) if self._all_outlined else []
