"""`scopeside evaluate`: an assay's scores on labelled images."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import AssayArgument, JsonOption, MethodOption
from appliance.cli.terminal import print_json, print_table, progress_bar

_SCORES = {
    "images": ("Images", "{}"),
    "labelled": ("Objects labelled", "{}"),
    "found": ("Objects found", "{}"),
    "f1": ("F1", "{:.3f}"),
    "precision": ("Precision", "{:.3f}"),
    "recall": ("Recall", "{:.3f}"),
    "count_error": ("Count error", "{:.1%}"),
    "viability_error": ("Viability error", "{:.1%}"),
    "pixel_size_known": ("Images with a labelled pixel size", "{}"),
    "pixel_size_found": ("Pixel size found", "{:.0%}"),
    "pixel_size_within_4_percent": ("Pixel size within 4%", "{:.0%}"),
    "pixel_size_worst_error": ("Worst pixel size error", "{:.1%}"),
    "median_seconds": ("Median seconds an image", "{:.3f}"),
}


def evaluate(
    assay: AssayArgument,
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="A folder with images/, index.csv and objects.csv.")
    ],
    split: Annotated[str, typer.Option(metavar="NAME", help="The split in index.csv to score, or all.")] = "val",
    method: MethodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score an assay against labelled images."""
    from appliance.evaluation.dataset import read_dataset
    from appliance.evaluation.scoring import score_images
    from appliance.imaging.files import printable
    from appliance.pipeline import Analyser

    analyser = Analyser(assay, method)
    images = read_dataset(dataset, None if split == "all" else split)
    with progress_bar(len(images)) as advance:
        evaluation = score_images(analyser, images, after_each=advance)
    scores = evaluation.scores
    if as_json:
        run = {"assay": assay, "method": analyser.method, "dataset": printable(dataset), "split": split}
        print_json({**run, **scores, "errors": evaluation.errors})
    else:
        rows = [(title, form.format(scores[key])) for key, (title, form) in _SCORES.items() if scores[key] is not None]
        print_table([f"{printable(dataset.resolve().name)}, {split}", analyser.method], rows, numeric=[1])
        for image, error in evaluation.errors.items():
            print(f"{image} was not analysed, and is scored as nothing found: {error}")
    raise typer.Exit(1 if evaluation.errors else 0)
