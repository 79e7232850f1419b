"""`scopeside analyze`: files in, results out, nothing stored."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import (
    AssayArgument,
    DataOption,
    JsonOption,
    MethodOption,
    PathsArgument,
    SetOption,
    assay_with_taught,
    parse_assignments,
)
from appliance.cli.slide_bar import slide_bar
from appliance.cli.terminal import print_json, progress_bar


def analyze(
    assay: AssayArgument,
    paths: PathsArgument,
    method: MethodOption = None,
    um_per_px: Annotated[
        float | None, typer.Option(metavar="X", help="The pixel size in micrometres, if you know it.")
    ] = None,
    assignments: SetOption = None,
    as_json: JsonOption = False,
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write each image's object mask here.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write results.csv and overlays here.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Analyse image files and print the results."""
    from appliance.cli.result_table import ResultTable
    from appliance.exports.outputs import Outputs
    from appliance.imaging.files import list_files, printable
    from appliance.pipeline import Analyser, read_ahead

    analyser = Analyser(assay_with_taught(assay, data), method, parse_assignments(assignments), um_per_px)
    files = list_files(paths)
    table = ResultTable(analyser.assay, files)
    all_analysed = True
    with ExitStack() as stack:
        outputs = stack.enter_context(Outputs(analyser.assay, files, out=out, masks=masks))
        # JSON lines that scroll by are progress enough, and a bar would tear them.
        advance = stack.enter_context(progress_bar(len(files), shown=not (as_json and sys.stdout.isatty())))
        for path, page in read_ahead(files, slides=analyser.takes_slides):
            with slide_bar(page) as run:
                result = analyser.analyse_page(page, run)
            all_analysed &= result.status == "ok"
            written = outputs.write(path, page, result)
            if as_json:
                print_json({**result.to_json(), "path": printable(path), **written})
            else:
                table.add(path, result)
            if page.number == page.of:
                advance()
    if not as_json:
        table.print()
    for note in outputs.notes:
        print(note, file=sys.stderr)
    raise typer.Exit(0 if all_analysed else 1)
