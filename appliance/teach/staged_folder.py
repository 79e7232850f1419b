"""A folder of labelled images, analysed, with each stage matched to the object that it is of."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.assays.findings import FoundObject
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
class Labelled:
    """`found` is None where the analysis has nothing in the label's place."""

    image: LabelledImage
    result: Result
    stage: str
    found: FoundObject | None
    picture: str


def stages_in(folder: Path, staging: Staging) -> dict[Path, list[str | None]]:
    """For each image, its boxes' stages in order; or in a set without boxes, that of its one object."""
    table = folder / "objects.csv" if (folder / "objects.csv").exists() else folder / "index.csv"
    stages = defaultdict(list)
    for row in read_rows(table, ["image"]):
        stages[folder / "images" / row.text("image")].append(_stage_in(row, staging))
    return stages


def labelled_objects(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> Iterator[Labelled]:
    stages = stages_in(images[0].dataset, staging_of(analyser.assay))
    for image in images:
        if any(stages[image.path]):
            own = Analyser(analyser.assay, analyser.method, analyser.settings, analyser.pixel_size or image.um_per_px)
            page = next(pages_of_file(image.path, slides=own.takes_slides))
            picture = pixels_sha256(page.frame) if isinstance(page.frame, Frame) else ""
            result, matched = _analysed(own, image, page)
            pairs = zip(stages[image.path], matched, strict=True)
            yield from (Labelled(image, result, stage, found, picture) for stage, found in pairs if stage)
        after_each()


def folder_examples(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> StageExamples:
    staging = staging_of(analyser.assay)
    examples, stages = StageExamples(staging), stages_in(images[0].dataset, staging)
    examples.left_out["no stage, or too vague a one"] = sum(stages[each.path].count(None) for each in images)
    for each in labelled_objects(analyser, images, after_each):
        if each.result.findings and each.found:
            examples.add(each.result.findings, each.found, each.stage, each.image.group, each.picture)
            examples.groups.add(each.image.group)
        else:
            examples.left_out[each.result.error or "not found whole where the label is"] += 1
    if not all(each.group for each in images):
        examples.remarks.append(f"Images with no `group` in index.csv count as one {staging.specimen}.")
    return examples


def _stage_in(row: Row, staging: Staging) -> str | None:
    stages = []
    for column in _COLUMNS:
        try:
            stages.append(staging.read(row.text(column)))
        except ValueError:
            known = ", ".join([*staging.stages, *dict.fromkeys(staging.stages.values()), staging.unstaged])
            raise row.error(f"{column} is {row.text(column)!r}; write it like one of {known}") from None
    if len({staging.label_of(each) for each in stages if each}) > 1:
        raise row.error(" contradicts ".join(f"{column} {row.text(column)!r}" for column in _COLUMNS))
    return next(filter(None, stages), None)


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
