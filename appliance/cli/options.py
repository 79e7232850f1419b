"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import UsageError

AssayArgument = Annotated[str, typer.Argument(metavar="ASSAY", help="The assay, such as hemocytometer.")]
PathsArgument = Annotated[list[Path], typer.Argument(metavar="PATH", help="Image files or folders.", readable=False)]
MethodOption = Annotated[
    str | None, typer.Option("--method", metavar="NAME", help="Another method than the assay's default, such as paper.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the assay. Repeat for more.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON lines instead of a table.")]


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
