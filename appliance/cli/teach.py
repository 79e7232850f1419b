"""`scopeside teach`: a lab's own method, from labelled images or from what was confirmed in review."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from appliance.cli.options import AssayArgument, DataOption, JsonOption, data_folder
from appliance.cli.terminal import print_json, print_table, progress_bar
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.pipeline import Analyser
    from appliance.teach.card import Check
    from appliance.teach.examples import Examples


def teach(
    assay: AssayArgument,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What the new method is to be called.")],
    dataset: Annotated[
        Path | None,
        typer.Argument(metavar="DATASET", help="Labelled images. Without it, what was confirmed in the data folder."),
    ] = None,
    data: DataOption = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split to learn from, or all; by default train, if any is.")
    ] = None,
    classifier: Annotated[
        Literal["softmax", "lda", "qda", "svm", "forest"], typer.Option(help="For a module that selects its features.")
    ] = "softmax",
    um_per_px: Annotated[
        float | None, typer.Option(metavar="X", help="The pixel size in micrometres, in place of index.csv's.")
    ] = None,
    taught_by: Annotated[str, typer.Option("--by", metavar="PERSON", help="Who teaches it, for the record.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Teach a method to give stages, and check it on specimens that it did not learn from."""
    from appliance.assays.registry import load_assay
    from appliance.imaging.files import printable
    from appliance.pipeline import Analyser
    from appliance.store.database import reading
    from appliance.teach.from_store import confirmed_examples
    from appliance.teach.shelf import Shelf

    declared, folder = load_assay(assay), data_folder(data)
    shelf = Shelf(declared, folder)
    shelf.check_free(name)
    if dataset:
        examples = _of_folder(Analyser(declared, um_per_px=um_per_px), dataset, split)
    elif split or um_per_px:
        raise UsageError("--split and --um-per-px go with a DATASET")
    else:
        with reading(folder) as db:
            examples = confirmed_examples(db, declared)
    from appliance.teach.lesson import learn

    model = shelf.save(name, learn(declared, examples, classifier, taught_by))
    card = model.card
    if as_json:
        about = {"name": name, "sha256": model.sha256, "path": printable(model.path), "passed": card.stages_by_itself}
        print_json(about | card.model_dump(exclude={"features"}))
        return
    for check in card.checks:
        _print_check(check, examples.staging.thing, examples.staging.specimen)
    use = f"Use it with --method {name} --data {printable(folder.root)}"
    ending = use if card.stages_by_itself else "It stages nothing. Add what it lacks, and teach it again."
    print(*card.notes, f"Saved as {printable(model.path)}", ending, sep="\n")


def _of_folder(analyser: "Analyser", dataset: Path, split: str | None) -> "Examples":
    from appliance.evaluation.dataset import read_dataset
    from appliance.teach.staged_folder import folder_examples

    every = read_dataset(dataset)
    split = split or ("train" if any(each.split == "train" for each in every) else "all")
    images = every if split == "all" else read_dataset(dataset, split)
    with progress_bar(len(images)) as advance:
        examples = folder_examples(analyser, images, advance)
    if len(images) < len(every):
        examples.remarks.append(f"It learnt from the split {split}: {len(images)} of {len(every)} images.")
    return examples


def _print_check(check: "Check", thing: str, specimen: str) -> None:
    reached = "" if check.accuracy is None else f", {check.accuracy:.1%} right on {specimen}s held out"
    print(f"{check.title}: {'NOT passed' if check.lacking else 'passed'}{reached}\n")
    given = [f"Given {each.stage}" for each in check.classes] if check.confusion else []
    rows = (
        [each.title, *map(str, (each.examples, each.specimens, *(check.confusion[row] if check.confusion else ())))]
        for row, each in enumerate(check.classes)
    )
    print_table(
        ["Class", f"{thing.capitalize()}s", f"{specimen.capitalize()}s", *given], rows, range(1, 3 + len(given))
    )
    chosen = [f"Features: {', '.join(check.selected)}"] if check.selected else []
    print("", *(lines := [*check.lacking, *chosen]), sep="\n", end="\n\n" if lines else "\n")
