"""The fields of a labelled folder, whether it has boxes, masks or a class for each image."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay
from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import COUNTS_AS
from appliance.errors import UsageError
from appliance.evaluation.conventions import CROP, Conventions, are_crops, settle
from appliance.evaluation.dataset import LabelledImage, read_dataset, splits_in
from appliance.evaluation.label_masks import MASKS, has_folder, has_parts, labelled_objects, read_mask
from appliance.imaging.frame import Array, Frame, PixelSize
from appliance.pipeline import pages_of_file
from appliance.teach.labelled import MERGED, LabelledField, pixels_sha256


def images_to_learn_from(folder: Path, split: str | None = None) -> list[LabelledImage]:
    """By default the split train, or all where there is none."""
    split = split or ("train" if "train" in splits_in(folder) else "all")
    return read_dataset(folder, None if split == "all" else split)


def fields_of_folder(
    assay: Assay[Any],
    folder: Path,
    split: str | None = None,
    settings: Mapping[str, object] | None = None,
    um_per_px: float | None = None,
    object_parts: tuple[int, ...] | None = None,
) -> list[LabelledField]:
    """Labels are read as `scopeside evaluate` reads them. Images that have none are passed over."""
    images, settings = images_to_learn_from(folder, split), dict(settings or {})
    crop = are_crops(images)
    if CROP in assay.settings.model_fields:
        crop = bool(getattr(assay.parse_settings({CROP: crop} | settings), CROP))
        settings[CROP] = crop
    is_outlined = images[0].boxes is None and not crop and any(map(_is_outlined, images))
    conventions = settle(Conventions(object_parts), assay, images, crop=False) if is_outlined else None
    return [
        replace(
            _field(assay, image, conventions if _is_outlined(image) else None, settings, um_per_px), is_cut_out=crop
        )
        for image in images
        if image.boxes is not None or image.label or (conventions and _is_outlined(image))
    ]


def _is_outlined(image: LabelledImage) -> bool:
    return has_folder(image, MASKS) or has_parts(image)


def _field(
    assay: Assay[Any],
    image: LabelledImage,
    conventions: Conventions | None,
    settings: Mapping[str, object],
    um_per_px: float | None,
) -> LabelledField:
    # An assay that samples a volume measures the pixel size for itself.
    read = partial(_frame, image.path, um_per_px or (None if assay.sampling else image.um_per_px))
    frame = read()
    field = LabelledField(
        name=image.path.name,
        group=image.group,
        pixels_sha256=pixels_sha256(frame),
        objects=[],
        is_complete=False,
        settings=settings,
        frame=read,
        id_mask=lambda: None,
        label=_label(assay, image.label),
    )
    if image.boxes is not None:
        objects = _objects(image.boxes, [_label(assay, each) for each in image.labels])
        for found, label, counted_as in zip(objects, image.labels, image.counts_as, strict=False):
            found.measures.update({COUNTS_AS: counted_as} if counted_as != label else {})
        if has_folder(image, MASKS):  # the image's row n in objects.csv is n in its mask
            field = replace(field, id_mask=partial(read_mask, image, MASKS, frame.pixels.shape[:2]))
        return replace(field, objects=objects, is_complete=not image.only_staged)
    if conventions is None:
        return field
    outlined = partial(labelled_objects, image, conventions.object_parts, crop=False, shape=frame.pixels.shape[:2])
    outlines, merged = outlined()
    objects = _objects(outlines.boxes, [field.label] * len(outlines), merged)
    return replace(
        field, objects=objects, is_complete=bool(conventions.all_outlined), id_mask=lambda: outlined()[0].ids
    )


def _objects(boxes: Array, labels: Sequence[str], merged: Sequence[int] = ()) -> list[FoundObject]:
    return [
        FoundObject(number, x, y, width, height, label, 1.0, measures={MERGED: True} if number in merged else {})
        for number, ((x, y, width, height), label) in enumerate(zip(boxes.tolist(), labels, strict=True), start=1)
    ]


def _label(assay: Assay[Any], text: str) -> str:
    if assay.staging is None:
        return text
    try:
        stage = assay.staging.read(text)
    except ValueError:
        return ""
    return assay.staging.label_of(stage) if stage else ""


def _frame(path: Path, um_per_px: float | None) -> Frame:
    frame = next(pages_of_file(path)).frame
    if not isinstance(frame, Frame):
        raise UsageError(f"{path} cannot be learnt from: {frame}")
    return replace(frame, pixel_size=PixelSize(um_per_px, "user")) if um_per_px else frame
