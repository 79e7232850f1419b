"""`scopeside teach`: a lab's own method, from labelled images or from what was reviewed."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from appliance.cli.evaluate import part_numbers
from appliance.cli.options import (
    USUAL_PROVIDER,
    AssayArgument,
    DataOption,
    DatasetPixelSizeOption,
    JsonOption,
    ObjectPartsOption,
    ProviderOption,
    SetOption,
    data_folder,
    parse_assignments,
)
from appliance.cli.terminal import print_json, print_table
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.teach.card import Check
    from appliance.teach.model import TaughtModel


def teach(
    assay: AssayArgument,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What the new method is to be called.")],
    dataset: Annotated[
        Path | None,
        typer.Argument(metavar="DATASET", help="Labelled images. Without it, what was reviewed in the data folder."),
    ] = None,
    data: DataOption = None,
    subject: Annotated[
        Literal["all", "finding", "classes"], typer.Option("--learn", help="all is whatever the examples can teach.")
    ] = "all",
    counts_as: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS=LABEL", help="What a class of your own counts as. Repeat for more."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split to learn from, or all; by default train, if any is.")
    ] = None,
    assignments: SetOption = None,
    classifier: Annotated[
        Literal["softmax", "lda", "qda", "svm", "forest"], typer.Option(help="For a module that selects its features.")
    ] = "softmax",
    um_per_px: DatasetPixelSizeOption = None,
    object_parts: ObjectPartsOption = None,
    hold_back: Annotated[
        bool, typer.Option("--hold-back", help="Leave about a quarter of the fields for a rehearsal.")
    ] = False,
    taught_by: Annotated[str, typer.Option("--by", metavar="PERSON", help="Who teaches it, for the record.")] = "",
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Threads for each network, and at most for learning."),
    ] = None,
    provider: ProviderOption = USUAL_PROVIDER,
    progress: Annotated[bool, typer.Option("--progress", help="Print each step as a JSON line.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Teach a method to find a lab's own cells, and to give their classes or stages."""
    from appliance.config.compute import Compute
    from appliance.imaging.files import printable
    from appliance.store.own_classes import with_kept_classes
    from appliance.teach.shelf import Shelf
    from appliance.vision.network import run_networks_on

    run_networks_on(Compute(threads=threads, provider=provider))
    folder = data_folder(data)
    declared = with_kept_classes(assay, folder)
    shelf = Shelf(declared, folder)
    shelf.check_free(name)
    if not dataset and (split or um_per_px or assignments or object_parts):
        raise UsageError("--split, --set, --object-parts and --um-per-px go with a DATASET")
    from appliance.teach.gathering import Source, gather
    from appliance.teach.lesson import Lesson, learn

    tell = _print_step if progress else _show_step
    wanted = Lesson(subject=subject, classifier=classifier, counts_as=_counts_as(counts_as or []), taught_by=taught_by)
    settings, parts = parse_assignments(assignments), part_numbers(object_parts)
    source = Source(dataset, split, settings, um_per_px, parts) if dataset else folder
    model = shelf.save(name, learn(declared, gather(declared, source, wanted, tell, hold_back=hold_back), tell))
    tell("Done", 1, 1)
    if as_json:
        about = {"name": name, "sha256": model.sha256, "path": printable(model.path), "passed": model.card.is_usable}
        print_json(about | model.card.model_dump(exclude={"features"}))
    elif not progress:
        _print_model(model, declared.staging.thing if declared.staging else "object", printable(folder.root))


def _counts_as(assignments: list[str]) -> dict[str, str]:
    pairs = [[part.strip().lower() for part in each.partition("=")] for each in assignments]
    if not all(map(all, pairs)):
        raise UsageError("--counts-as takes CLASS=LABEL, such as budding=live")
    return {name: label for name, _, label in pairs}


def _print_step(step: str, done: int, total: int) -> None:
    print_json({"step": step, "done": done, "total": total})


def _show_step(step: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        line = "" if step == "Done" else f"{step} {done}/{total}" if total > 1 else step
        print(f"\x1b[K{line}\r", end="", file=sys.stderr, flush=True)


def _print_model(model: "TaughtModel", thing: str, data: str) -> None:
    from appliance.imaging.files import printable

    card = model.card
    if card.finder:
        print("Finding: learnt. To know how well, evaluate or rehearse it on fields that it did not learn from.\n")
    for check in card.checks:
        _print_check(check, thing)
    own = [f"{each.name} is a class of your own, and counts as {each.counts_as}." for each in card.own_classes]
    use = f"Use it with --method {model.name} --data {data}"
    ending = use if card.is_usable else "It stages nothing. Add what it lacks, and teach it again."
    print(*own, *card.notes, f"Saved as {printable(model.path)}", ending, sep="\n")


def _print_check(check: "Check", thing: str) -> None:
    reached = "" if check.accuracy is None else f", {check.accuracy:.1%} right on {check.held_out}s held out"
    print(f"{check.title}: {'NOT passed' if check.lacking else 'passed'}{reached}\n")
    given = [f"Given {each.stage}" for each in check.classes] if check.confusion else []
    rows = (
        [each.title, *map(str, (each.examples, each.specimens, *(check.confusion[row] if check.confusion else ())))]
        for row, each in enumerate(check.classes)
    )
    print_table(["Class", f"{thing.capitalize()}s", "Specimens", *given], rows, range(1, 3 + len(given)))
    chosen = [f"Features: {', '.join(check.selected)}"] if check.selected else []
    print("", *(lines := [*check.lacking, *chosen]), sep="\n", end="\n\n" if lines else "\n")
