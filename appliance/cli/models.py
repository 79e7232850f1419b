"""`scopeside models`: the networks that are installed, and a lab's own on their way in and out."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli.options import DataOption, JsonOption, data_folder
from appliance.cli.terminal import print_json
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.store.data_folder import DataFolder
    from appliance.teach.importing.listing import LabModel

models = typer.Typer()

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="A taught or imported method.")]
AssayOption = Annotated[str | None, typer.Option("--assay", metavar="ASSAY", help="The assay that the model is for.")]


@models.callback(invoke_without_command=True)
def list_models(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List the shipped, taught and imported models, with the hash that results record and the path of each card."""
    context.obj = data
    if context.invoked_subcommand:
        return
    from appliance.assays.teaching import TAUGHT
    from appliance.imaging.files import printable
    from appliance.teach.importing.listing import lab_models
    from appliance.vision.network import MODELS

    folder = data_folder(data)
    shipped = [
        (path.parent.name, path, path.with_name("README.md"), {"origin": "shipped"})
        for path in sorted(MODELS.glob("*/model.onnx"))
    ]
    own = [(TAUGHT + each.name, each.path, each.path, _about(folder, each)) for each in lab_models(folder)]
    for name, path, card_path, about in shipped + own:
        content = path.read_bytes()
        facts = {"sha256": hashlib.sha256(content).hexdigest(), "card": printable(card_path), **about}
        if as_json:
            print_json({"name": name, "bytes": len(content), **facts})
        else:
            lines = {"size": f"{len(content) / 1000:,.0f} kB", **facts}
            print(name, *(f"  {key:<8}{value}" for key, value in lines.items()), sep="\n")


@models.command()
def add(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="An ONNX file, a bioimage.io package or an exported model.")
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The method's name; by default the file's.")
    ] = None,
    assay: AssayOption = None,
    card: Annotated[
        Path | None, typer.Option("--card", metavar="FILE", help="Its card; by default the TOML file of the same name.")
    ] = None,
    data: DataOption = None,
    added_by: Annotated[str, typer.Option("--by", metavar="PERSON", help="Who adds it, for the record.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Check a network from elsewhere, and make it a method."""
    from appliance.config.toml_text import MOST_BYTES
    from appliance.imaging.files import printable
    from appliance.teach.importing.adding import add_model
    from appliance.teach.importing.opening import Offer

    if card and not (card.is_file() and card.stat().st_size <= MOST_BYTES):
        raise UsageError(f"there is no card at {printable(card)}: a TOML file of up to {MOST_BYTES // 1000} kB")
    folder, given = data_folder(data or context.obj), (printable(card), card.read_bytes()) if card else None
    model = add_model(folder, Offer(path, printable(path.name or path), assay, given), name, added_by)
    if as_json:
        print_json({"name": model.name, "assay": model.card.assay, "sha256": model.sha256, "notes": model.card.notes})
    else:
        use = f"Use it with --method {model.name} --data {printable(folder.root)}"
        print(*model.card.notes, f"Saved as {printable(model.path)}", use, sep="\n")


@models.command()
def export(
    context: typer.Context,
    name: NameArgument,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="A file or a folder; by default NAME.onnx here.")
    ] = None,
    assay: AssayOption = None,
    data: DataOption = None,
) -> None:
    """Write a taught or imported model as one file, for another Scopeside to add."""
    from appliance.imaging.files import printable
    from appliance.teach.importing.listing import lab_model
    from appliance.teach.model import TaughtModel

    model, out = lab_model(data_folder(data or context.obj), name, assay), out or Path()
    TaughtModel(model.path, content := model.path.read_bytes())
    target = out / model.path.name if out.is_dir() else out
    if target.exists() and target.read_bytes() != content:  # such as the network that it was made from
        raise UsageError(f"{printable(target)} exists; name another file with --out")
    target.write_bytes(content)
    print(f"Wrote {printable(target)}. Add it elsewhere with: scopeside models add {printable(target.name)}")


@models.command()
def remove(context: typer.Context, name: NameArgument, assay: AssayOption = None, data: DataOption = None) -> None:
    """Remove a taught or imported model that is not in use."""
    from contextlib import nullcontext

    from appliance.assays.registry import load_assay
    from appliance.store.database import reading
    from appliance.teach.importing.listing import lab_model
    from appliance.teach.importing.removing import remove_model

    folder = data_folder(data or context.obj)
    model = lab_model(folder, name, assay)
    with reading(folder) if folder.database.exists() else nullcontext() as db:
        remove_model(db, folder, load_assay(model.assay), model.name)
    print(f"Removed {model.name}. Its results stay as they are.")


def _about(folder: "DataFolder", model: "LabModel") -> dict[str, str]:
    from appliance.assays.registry import load_assay
    from appliance.teach.shelf import Shelf

    about = {"assay": model.assay, "method": model.name}
    try:
        shelf = Shelf(load_assay(model.assay), folder)
        loaded = shelf.model(model.name)
    except UsageError as error:
        return about | {"problem": str(error)}
    problem = shelf.obstacle(loaded) or (None if loaded.card.is_usable else "it did not pass its check")
    origin = "imported" if loaded.card.finder in ("imported", "retrained") else "taught"
    return about | {"origin": origin} | ({"problem": problem} if problem else {})
