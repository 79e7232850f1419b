"""Runs an analyser over labelled images and scores what it finds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from appliance.assays.declaration import Assay
from appliance.assays.findings import Summary
from appliance.assays.registry import load_assay
from appliance.errors import UsageError
from appliance.evaluation.classes import NEGATIVE, ClassScore, class_scores
from appliance.evaluation.conventions import CROP, UNSTATED, Conventions, are_crops, settle
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.detection import detection_scores, tally
from appliance.evaluation.label_masks import MASKS, has_folder, has_parts
from appliance.evaluation.outline_scoring import OutlineScoring, Scores
from appliance.pipeline import Analyser, Result, pages_of_file

PIXEL_SIZE_TOLERANCE = 0.04
_CLASS = "label"  # the summary's key for the class of a whole image

Analyses = Iterator[tuple[LabelledImage, Result]]


@dataclass(frozen=True)
class Evaluation:
    """A score is None where the set has no labels for it. `errors` holds why an image was not analysed.

    The rest is for sets with masks or classes. `given` is the share of images with a value for each key of the
    summary, and `notes` say how the labels were read.
    """

    scores: Scores
    errors: dict[str, str]
    parts: dict[str, Scores] = field(default_factory=dict)
    classes: dict[str, ClassScore] = field(default_factory=dict)
    given: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def analyser_for(
    assay: Assay[Any] | str,
    images: Sequence[LabelledImage],
    method: str | None = None,
    settings: Mapping[str, object] | None = None,
    um_per_px: float | None = None,
) -> Analyser:
    """With default settings but for those given, and told that the images are crops where they look it."""
    assay = load_assay(assay) if isinstance(assay, str) else assay
    settings = dict(settings or {})
    if CROP in assay.settings.model_fields and CROP not in settings and are_crops(images):
        settings[CROP] = True
    return Analyser(assay, method, settings, um_per_px)


def score_images(
    analyser: Analyser,
    images: Sequence[LabelledImage],
    after_each: Callable[[], None] = lambda: None,
    conventions: Conventions = UNSTATED,
) -> Evaluation:
    """The assay sees each file's first page and none of its labels. An image not analysed counts as nothing found."""
    assay = analyser.assay
    outlined = has_folder(images[0], MASKS) or any(map(has_parts, images))
    classed = any(image.label for image in images) and (_declares_class(assay) or CROP in assay.settings.model_fields)
    # An assay that samples a volume measures the pixel size for itself, and finds boxes.
    only_boxed = images[0].boxes is not None and not has_folder(images[0], MASKS)
    if (outlined or classed) and not only_boxed and assay.sampling is None:
        analyses = _analyses(analyser, images, after_each, calibrated=True)
        return _score_outlines_and_classes(analyser, images, analyses, conventions, outlined=outlined, classed=classed)
    if all(image.boxes is None and image.um_per_px is None for image in images):
        raise UsageError(
            f"there is nothing to score {assay.name} against: "
            "no objects.csv, and no masks/, parts/, label or um_per_px in index.csv that apply to it"
        )
    if conventions != UNSTATED:
        raise UsageError("--object-parts, --parts, --ignore and --outlined are for a set with masks/ or parts/")
    return _score_boxes(_analyses(analyser, images, after_each, calibrated=False), given=bool(analyser.pixel_size))


def _analyses(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None], *, calibrated: bool
) -> Analyses:
    for image in images:
        um_per_px = analyser.pixel_size or (image.um_per_px if calibrated else None)
        own = Analyser(analyser.assay, analyser.method, analyser.settings, um_per_px)
        yield image, own.analyse_page(next(pages_of_file(image.path)))
        after_each()


def _score_boxes(analyses: Analyses, *, given: bool) -> Evaluation:
    """A pixel size that the user has `given` is not scored."""
    tallies, size_errors, seconds, errors = [], [], [], {}
    for image, result in analyses:
        if result.error:
            errors[result.image] = result.error
        seconds.append(result.seconds)
        if image.boxes is not None:
            tallies.append(tally(result.objects, image.boxes, image.counts_as or image.labels))
        if image.um_per_px is not None and not given:
            size_errors.append(abs(result.pixel_size.um_per_px / image.um_per_px - 1) if result.pixel_size else None)
    scores = {
        "images": len(seconds),
        "labelled": sum(each.labelled for each in tallies) if tallies else None,
        "found": sum(each.found for each in tallies) if tallies else None,
        **detection_scores(tallies),
        **_pixel_size_scores(size_errors),
        "median_seconds": _median_of_known(seconds),
    }
    return Evaluation(scores, errors)


def _score_outlines_and_classes(
    analyser: Analyser,
    images: Sequence[LabelledImage],
    analyses: Analyses,
    conventions: Conventions,
    *,
    outlined: bool,
    classed: bool,
) -> Evaluation:
    assay = analyser.assay
    crop = bool(getattr(analyser.settings, CROP)) if hasattr(analyser.settings, CROP) else are_crops(images)
    outlines = OutlineScoring(assay, settle(conventions, assay, images, crop=crop), crop=crop)
    summaries, seconds, errors = [], [], {}
    for image, result in analyses:
        if result.error:
            errors[result.image] = result.error
        seconds.append(result.seconds)
        summaries.append(result.summary)
        outlines.add(image, result)
    classed = classed and (_declares_class(assay) or any(_CLASS in summary for summary in summaries))
    if not (outlined or classed or errors):
        raise UsageError(f"there is nothing to score {assay.name} against: it gives these images no class")
    of_set, classes = _class_scores(assay, images, summaries) if classed else ({}, {})
    notes = ["Each image is taken as one cut-out cell."] if crop else []
    notes += outlines.notes() if outlined else []
    if unknown := [name for name, score in classes.items() if score.recall is None]:
        notes.append(f"Class accuracy is withheld: {assay.name} has no class {' or '.join(unknown)}.")
    scores = {
        "images": len(images),
        **(outlines.scores() if outlined else {}),
        **of_set,
        "median_seconds": _median_of_known(seconds),
    }
    given = {each.key: fmean(summary.get(each.key) is not None for summary in summaries) for each in assay.quantities}
    return Evaluation(scores, errors, outlines.parts(), classes, given, notes)


def _declares_class(assay: Assay[Any]) -> bool:
    return any(each.key == _CLASS for each in assay.quantities)


def _class_scores(
    assay: Assay[Any], images: Sequence[LabelledImage], summaries: Sequence[Summary]
) -> tuple[Scores, dict[str, ClassScore]]:
    answers = [str(summary.get(_CLASS) or "") for image, summary in zip(images, summaries, strict=True) if image.label]
    known = [label.name for label in assay.labels] + list(assay.controls.patterns if assay.controls else ())
    labelled = [image.label for image in images if image.label]
    return class_scores(labelled, answers, known, blank=(NEGATIVE, f"non_{assay.name}"))


def _median_of_known(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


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
