"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.assays.declaration import Assay
    from appliance.store.data_folder import DataFolder

AssayArgument = Annotated[str, typer.Argument(metavar="ASSAY", help="The assay, such as hemocytometer.")]
PathsArgument = Annotated[list[Path], typer.Argument(metavar="PATH", help="Image files or folders.", readable=False)]
DatasetPixelSizeOption = Annotated[
    float | None, typer.Option(metavar="X", help="The pixel size in micrometres, in place of index.csv's.")
]
ObjectPartsOption = Annotated[
    str | None, typer.Option(metavar="NUMBERS", help="The numbers in parts/ that make up an object, as 1,2,3.")
]
MethodOption = Annotated[
    str | None, typer.Option("--method", metavar="NAME", help="Another method than the assay's default, such as paper.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the assay. Repeat for more.")
]
DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="Where taught methods are; by default ~/.local/share/scopeside."),
]
ProviderOption = Annotated[str, typer.Option(metavar="NAME", help="The onnxruntime provider that runs the networks.")]
USUAL_PROVIDER = "CPUExecutionProvider"
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON lines instead of a table.")]


def data_folder(data: Path | None) -> "DataFolder":
    from appliance.store.data_folder import DataFolder

    return DataFolder(data) if data else DataFolder.default()


def assay_with_taught(name: str, data: Path | None) -> "Assay[Any]":
    from appliance.assays.registry import load_assay
    from appliance.teach.rehearsal.editions import with_editions

    return with_editions(load_assay(name), data_folder(data), pinned=False)


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    """The values of `--set`, still as text. The assay's declaration checks them."""
    values: dict[str, str] = {}
    for assignment in assignments or []:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}")
        key = key.lower().replace("-", "_")
        if key in ("um_per_px", "method"):
            raise UsageError(f"{key} is an option of its own: give --{key.replace('_', '-')} {value}")
        if values.setdefault(key, value) != value:
            raise UsageError(f"{key} is set twice, to {values[key]} and to {value}")
    return values
