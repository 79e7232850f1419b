"""Runs an analyser over labelled images and scores what it finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from appliance.errors import UsageError
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.detection import detection_scores, tally
from appliance.pipeline import Analyser, pages_of_file

PIXEL_SIZE_TOLERANCE = 0.04


@dataclass(frozen=True)
class Evaluation:
    """A score is None where the set has no labels for it. `errors` holds why an image was not analysed."""

    scores: dict[str, float | None]
    errors: dict[str, str]


def score_images(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> Evaluation:
    """The assay sees each file's first page and none of its labels. An image not analysed counts as nothing found."""
    if all(image.boxes is None and image.um_per_px is None for image in images):
        raise UsageError("there is nothing to score against: no objects.csv, and no um_per_px in index.csv")
    tallies, size_errors, seconds, errors = [], [], [], {}
    for image in images:
        result = analyser.analyse_page(next(pages_of_file(image.path)))
        if result.error:
            errors[result.image] = result.error
        if result.seconds is not None:
            seconds.append(result.seconds)
        if image.boxes is not None:
            tallies.append(tally(result.objects, image.boxes, image.labels))
        if image.um_per_px is not None:
            size_errors.append(abs(result.pixel_size.um_per_px / image.um_per_px - 1) if result.pixel_size else None)
        after_each()
    scores = {
        "images": len(images),
        "labelled": sum(each.labelled for each in tallies) if tallies else None,
        "found": sum(each.found for each in tallies) if tallies else None,
        **detection_scores(tallies),
        **_pixel_size_scores(size_errors),
        "median_seconds": median(seconds) if seconds else None,
    }
    return Evaluation(scores, errors)


def _pixel_size_scores(relative_errors: Sequence[float | None]) -> dict[str, float | None]:
    """None stands for a withheld size: it is a miss, but no error."""
    known = len(relative_errors)
    found = [error for error in relative_errors if error is not None]
    return {
        "pixel_size_known": known or None,
        "pixel_size_found": len(found) / known if known else None,
        "pixel_size_within_4_percent": sum(error <= PIXEL_SIZE_TOLERANCE for error in found) / known if known else None,
        "pixel_size_worst_error": max(found, default=None),
    }
