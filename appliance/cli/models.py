"""`scopeside models`: the networks that are installed."""

import hashlib

import typer

from appliance.cli.options import DataOption, JsonOption, data_folder
from appliance.cli.terminal import print_json

models = typer.Typer()


@models.callback(invoke_without_command=True)
def list_models(context: typer.Context, data: DataOption = None, as_json: JsonOption = False) -> None:
    """List the shipped and the taught models, with the hash that results record and the path of each one's card."""
    if context.invoked_subcommand:
        return
    from appliance.assays.teaching import TAUGHT
    from appliance.imaging.files import printable
    from appliance.vision.network import MODELS

    shipped = [(path.parent.name, path, path.with_name("README.md")) for path in sorted(MODELS.glob("*/model.onnx"))]
    taught = [(TAUGHT + path.stem, path, path) for path in sorted(data_folder(data).taught.glob("*/*.onnx"))]
    for name, path, card_path in shipped + taught:
        content = path.read_bytes()
        sha256, card = hashlib.sha256(content).hexdigest(), printable(card_path)
        if as_json:
            print_json({"name": name, "bytes": len(content), "sha256": sha256, "card": card})
        else:
            print(f"{name}\n  size    {len(content) / 1000:,.0f} kB\n  sha256  {sha256}\n  card    {card}")
