"""`scopeside validate`: a validation report from stored results, whether or not the daemon runs."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import AssayArgument, data_folder
from appliance.cli.stored_results import FirstDay, LastDay, StoredData, period, whole_or_not_at_all
from appliance.errors import UsageError


def validate(
    assay: AssayArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The printable report, as HTML.")] = None,
    level: Annotated[
        list[str] | None,
        typer.Option(metavar="SAMPLE=X", help="A sample of a dilution series and its relative concentration. Repeat."),
    ] = None,
    replicates: Annotated[
        list[str] | None, typer.Option(metavar="IDS", help="Samples of one suspension, as 7,8,9. Repeat for more sets.")
    ] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who makes the report; by default your login.")] = None,
    data: StoredData = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Report agreement with reviewed counts, linearity and repeatability."""
    from pydantic_core import to_json

    from appliance.exports.validation.design import read_design
    from appliance.exports.validation.report import validation_html, validation_of

    if out is None and not as_json:
        raise UsageError("give --out FILE for the report, or --json for its figures")
    folder, design = data_folder(data), read_design(level or [], replicates or [], *period(first_day, last_day))
    validation = validation_of(folder, assay, design, by or getpass.getuser())
    if out:
        with whole_or_not_at_all(out, folder) as file:
            file.write(validation_html(validation).encode(errors="replace"))
    if as_json:
        print(to_json(validation, ensure_ascii=True).decode())
