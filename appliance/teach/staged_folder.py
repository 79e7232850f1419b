"""A folder of labelled images, analysed, with each stage matched to the object that it is of."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import COUNTS_AS
from appliance.assays.teaching import STAGE, Staging
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.overlap import MATCHING_IOU
from appliance.evaluation.table import Row, read_rows
from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser, Result, pages_of_file
from appliance.pipeline.pages import Page
from appliance.teach.examples import StageExamples, staging_of
from appliance.teach.labelled import pixels_sha256

_COLUMNS = (STAGE, "label")  # the finer first
_MARGIN = 0.1  # of a cut-out's longer side


@dataclass(frozen=True)
class Written:
    """What a row says of its object. A `label` that is no stage is a class of the lab's `own`."""

    stage: str | None
    own: str | None
    counts_as: str | None
    is_unstaged: bool

    @property
    def is_known(self) -> bool:
        return bool(self.stage or self.own)


@dataclass(frozen=True)
class Labelled:
    """`found` is None where the analysis has nothing in the label's place.

    `named` is its class of the lab's own, or `Staging.others`. It is None in a set that has no such classes.
    """

    image: LabelledImage
    result: Result
    stage: str | None
    named: str | None
    found: FoundObject | None
    picture: str


def stages_in(folder: Path, staging: Staging) -> dict[Path, list[Written]]:
    """For each image, of its boxes in order; or in a set without boxes, of its one object."""
    table = folder / "objects.csv" if (folder / "objects.csv").exists() else folder / "index.csv"
    stages = defaultdict(list)
    for row in read_rows(table, ["image"]):
        stages[folder / "images" / row.text("image")].append(_written_in(row, staging))
    return stages


def labelled_objects(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> Iterator[Labelled]:
    staging = staging_of(analyser.assay)
    stages = stages_in(images[0].dataset, staging)
    has_own = any(each.own for image in images for each in stages[image.path])

    def class_of(written: Written, image: LabelledImage) -> str | None:
        is_other = written.stage or (written.is_unstaged and not image.only_staged)
        return written.own or (staging.others if has_own and is_other else None)

    for image in images:
        labels = [(each.stage, class_of(each, image)) for each in stages[image.path]]
        if any(map(any, labels)):
            own = Analyser(analyser.assay, analyser.method, analyser.settings, analyser.pixel_size or image.um_per_px)
            page = next(pages_of_file(image.path, slides=own.takes_slides))
            picture = pixels_sha256(page.frame) if isinstance(page.frame, Frame) else ""
            result, matched = _analysed(own, image, page)
            pairs = zip(labels, matched, strict=True)
            yield from (Labelled(image, result, *label, found, picture) for label, found in pairs if any(label))
        after_each()


def folder_examples(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> StageExamples:
    staging = staging_of(analyser.assay)
    examples, stages = StageExamples(staging), stages_in(images[0].dataset, staging)
    written = [each for image in images for each in stages[image.path]]
    examples.own = {each.own: each.counts_as for each in written if each.own}
    examples.left_out["no stage, or too vague a one"] = sum(not each.is_known for each in written)
    for each in labelled_objects(analyser, images, after_each):
        if not (each.result.findings and each.found):
            lost = examples if each.stage else examples.classed
            lost.left_out[each.result.error or "not found whole where the label is"] += 1
            continue
        examples.groups.add(each.image.group)
        if each.stage:
            examples.add(each.result.findings, each.found, each.stage, each.image.group, each.picture)
        if each.named:
            examples.add_class(each.result.findings, each.found, each.named, each.image.group, each.picture)
    if not all(each.group for each in images):
        examples.remarks.append(f"Images with no `group` in index.csv count as one {staging.specimen}.")
    return examples


def _written_in(row: Row, staging: Staging) -> Written:
    stages, own = [], None
    for column in _COLUMNS:
        try:
            stages.append(staging.read(row.text(column)))
        except ValueError:
            if column != STAGE:
                own = " ".join(row.text(column).lower().split())
                continue
            known = ", ".join([*staging.stages, *dict.fromkeys(staging.stages.values()), staging.unstaged])
            raise row.error(f"{column} is {row.text(column)!r}; write it like one of {known}") from None
    if len({staging.label_of(each) for each in stages if each}) > 1:
        raise row.error(" contradicts ".join(f"{column} {row.text(column)!r}" for column in _COLUMNS))
    is_unstaged = row.text("label").lower() == staging.unstaged
    return Written(next(filter(None, stages), None), own, row.text(COUNTS_AS).lower() or None, is_unstaged)


def _analysed(analyser: Analyser, image: LabelledImage, page: Page) -> tuple[Result, list[FoundObject | None]]:
    result = analyser.analyse_page(page)
    if image.boxes is not None:
        return result, [_in_box(result.objects, box) for box in image.boxes]
    if _in_the_middle(result) is None and isinstance(page.frame, Frame):  # a tight cut-out looks cut by the edge
        result = analyser.analyse_page(replace(page, frame=_with_margin(page.frame)))
    return result, [_in_the_middle(result)]


def _in_box(objects: Sequence[FoundObject], box: Array) -> FoundObject | None:
    def iou(found: FoundObject) -> float:
        own = np.array([found.x, found.y, found.width, found.height])
        shared = (np.minimum(own[:2] + own[2:], box[:2] + box[2:]) - np.maximum(own[:2], box[:2])).clip(0).prod()
        return float(shared / (own[2:].prod() + box[2:].prod() - shared))

    best = max((each for each in objects if each.counted), key=iou, default=None)
    return best if best and iou(best) > MATCHING_IOU else None


def _in_the_middle(result: Result) -> FoundObject | None:
    if result.findings is None:
        return None
    x, y = result.findings.width / 2, result.findings.height / 2
    over = (each for each in result.objects if 0 < x - each.x < each.width and 0 < y - each.y < each.height)
    best = min(over, key=lambda each: math.dist(each.centre, (x, y)), default=None)
    return best if best and best.counted else None


def _with_margin(frame: Frame) -> Frame:
    """In the colour of its corners."""
    pixels, margin = frame.eight_bit, round(_MARGIN * max(frame.width, frame.height)) + 1
    wider = np.empty((frame.height + 2 * margin, frame.width + 2 * margin, *pixels.shape[2:]), np.uint8)
    wider[:] = np.median(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)
    wider[margin:-margin, margin:-margin] = pixels
    return Frame(wider, frame.pixel_size)
