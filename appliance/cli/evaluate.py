"""`scopeside evaluate`: an assay's scores on labelled images."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from appliance.cli.options import (
    AssayArgument,
    DataOption,
    DatasetPixelSizeOption,
    JsonOption,
    MethodOption,
    ObjectPartsOption,
    SetOption,
    assay_with_taught,
    parse_assignments,
)
from appliance.cli.terminal import print_json, print_table, progress_bar
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.evaluation.scoring import Evaluation

_SCORES = {
    "images": ("Images", "{}"),
    "labelled": ("Objects labelled", "{}"),
    "found": ("Objects found", "{}"),
    "matched": ("Matched", "{}"),
    "unmatched": ("Unmatched finds", "{}"),
    "unmatched_counted": ("Unmatched finds that are counted", "{}"),
    "f1": ("F1", "{:.3f}"),
    "f1_ignoring_none": ("F1 with no label ignored", "{:.3f}"),
    "precision": ("Precision", "{:.3f}"),
    "recall": ("Recall", "{:.3f}"),
    "recall_counted": ("Recall of the finds that are counted", "{:.3f}"),
    "dice": ("Dice of the matched", "{:.3f}"),
    "dice_with_misses": ("Dice with misses as 0", "{:.3f}"),
    "hausdorff_px": ("Hausdorff distance, pixels", "{:.2f}"),
    "pixel_dice": ("Pixel Dice", "{:.3f}"),
    "mean_part_iou": ("Mean IoU of the parts", "{:.3f}"),
    "class_accuracy": ("Class accuracy", "{:.3f}"),
    "no_label": ("Images given no label", "{}"),
    "blanks": ("Images that should get no class", "{}"),
    "blanks_given_a_class": ("Those that got one", "{}"),
    "count_error": ("Count error", "{:.1%}"),
    "viability_error": ("Viability error", "{:.1%}"),
    "pixel_size_known": ("Images with a labelled pixel size", "{}"),
    "pixel_size_found": ("Pixel size found", "{:.0%}"),
    "pixel_size_within_4_percent": ("Pixel size within 4%", "{:.0%}"),
    "pixel_size_worst_error": ("Worst pixel size error", "{:.1%}"),
    "median_seconds": ("Median seconds an image", "{:.3f}"),
}
_PART_SCORES = {"iou": "IoU", "dice": "Dice", "hausdorff_px": "Hausdorff, pixels"}


def evaluate(
    assay: AssayArgument,
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help="A folder with images/, index.csv and labels.")],
    split: Annotated[str, typer.Option(metavar="NAME", help="The split in index.csv to score, or all.")] = "val",
    method: MethodOption = None,
    assignments: SetOption = None,
    um_per_px: DatasetPixelSizeOption = None,
    object_parts: ObjectPartsOption = None,
    parts: Annotated[
        str | None, typer.Option(metavar="NAMES", help="The assay's parts to score, with commas between, or none.")
    ] = None,
    ignore: Annotated[
        str | None, typer.Option(metavar="LABELS", help="Leave out the finds with these labels, or none.")
    ] = None,
    outlined: Annotated[
        Literal["all", "some"] | None, typer.Option(help="Whether the masks outline all real objects.")
    ] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score an assay against labelled images."""
    from appliance.evaluation.conventions import Conventions
    from appliance.evaluation.dataset import read_dataset
    from appliance.evaluation.scoring import analyser_for, score_images
    from appliance.imaging.files import printable
    from appliance.teach.scoring import has_stages, score_stages

    declared = assay_with_taught(assay, data)
    all_outlined = None if outlined is None else outlined == "all"
    conventions = Conventions(part_numbers(object_parts), _names(parts), _names(ignore), all_outlined)
    images = read_dataset(dataset, None if split == "all" else split)
    analyser = analyser_for(declared, images, method, parse_assignments(assignments), um_per_px)
    with progress_bar(len(images)) as advance:
        if has_stages(analyser, images):
            evaluation = score_stages(analyser, images, advance)
        else:
            evaluation = score_images(analyser, images, advance, conventions)
    if as_json:
        run = {"assay": assay, "method": analyser.method, "dataset": printable(dataset), "split": split}
        details = {key: value for key, value in asdict(evaluation).items() if value and key not in ("scores", "errors")}
        print_json({**run, **evaluation.scores, **details, "errors": evaluation.errors})
    else:
        headlines = {each.key: each.title for each in declared.quantities if each.headline}
        _print_tables([f"{printable(dataset.resolve().name)}, {split}", analyser.method], evaluation, headlines)
    raise typer.Exit(1 if evaluation.errors else 0)


def _names(listed: str | None) -> tuple[str, ...] | None:
    if listed is None:
        return None
    return tuple(name for name in listed.lower().replace(",", " ").split() if name != "none")


def part_numbers(listed: str | None) -> tuple[int, ...] | None:
    names = _names(listed)
    if names is None:
        return None
    if not names or not all(name.isdecimal() and int(name) for name in names):
        raise UsageError(f"--object-parts takes numbers from 1, such as 1,2,3, not {listed!r}")
    return tuple(map(int, names))


def _print_tables(headers: list[str], evaluation: "Evaluation", headlines: dict[str, str]) -> None:
    scores = evaluation.scores
    rows = [(title, form.format(scores[key])) for key, (title, form) in _SCORES.items() if scores.get(key) is not None]
    rows += [
        (f"Images with a value for: {headlines[key]}", f"{share:.0%}")
        for key, share in evaluation.given.items()
        if key in headlines
    ]
    print_table(headers, rows, numeric=[1])
    if evaluation.parts:
        print()
        parts = ([name, *(_shown(part[key]) for key in _PART_SCORES)] for name, part in evaluation.parts.items())
        print_table(["Part", *_PART_SCORES.values()], parts, numeric=[1, 2, 3])
    if evaluation.classes:
        print()
        classes = (
            [
                name,
                str(each.images),
                _shown(each.recall),
                ", ".join(f"{answer} {n}" for answer, n in each.given.items()),
            ]
            for name, each in evaluation.classes.items()
        )
        print_table(["Class", "Images", "Recall", "Given"], classes, numeric=[1, 2])
    if evaluation.notes:
        print("", *evaluation.notes, sep="\n")
    for image, error in evaluation.errors.items():
        print(f"{image} was not analysed, and is scored as nothing found: {error}")


def _shown(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"
