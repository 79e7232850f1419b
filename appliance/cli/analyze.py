"""`scopeside analyze`: files in, results out, nothing stored."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import (
    USUAL_PROVIDER,
    AssayArgument,
    DataOption,
    JsonOption,
    MethodOption,
    PathsArgument,
    ProviderOption,
    SetOption,
    data_folder,
    parse_assignments,
)
from appliance.cli.slide_bar import slide_bar
from appliance.cli.terminal import print_json, progress_bar
from appliance.errors import UsageError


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
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Use this many cores; by default all that it may.")
    ] = None,
    provider: ProviderOption = USUAL_PROVIDER,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the work over the Dask cluster at this address.")
    ] = None,
) -> None:
    """Analyse image files and print the results."""
    from appliance.imaging.guard import start_decoder

    if scheduler is None:
        start_decoder()
    elif not scheduler.strip():
        raise UsageError("--scheduler takes an address, such as tcp://127.0.0.1:8786")
    elif not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask; install Scopeside with its extra: pip install 'scopeside[cluster]'")

    from appliance.batch.job import Analyst, Job
    from appliance.batch.local import on_this_machine
    from appliance.batch.outputs import Outputs, paths_json
    from appliance.cli.result_table import ResultTable
    from appliance.config.compute import Compute
    from appliance.imaging.files import list_files

    settings, compute = parse_assignments(assignments), Compute(threads=threads, provider=provider)
    analyst = Analyst(Job(assay, method, settings, um_per_px, data_folder(data), compute, bool(out), bool(masks)))
    files = list_files(paths)
    table = None if as_json else ResultTable(analyst.analyser.assay, files)
    outputs = Outputs(analyst.analyser.assay, files, out=out, masks=masks)
    if scheduler:
        from appliance.batch.cluster.run import on_cluster

        run = on_cluster(scheduler.strip(), paths, analyst, files, outputs, slide_bar, _tell)
    else:
        run = on_this_machine(analyst, files, outputs, slide_bar)
    all_analysed = True
    # JSON lines that scroll by are progress enough, and a bar would tear them.
    with run as results, outputs, progress_bar(len(files), shown=not (as_json and sys.stdout.isatty())) as advance:
        for path, outcome, written in results:
            result = outcome.result
            all_analysed &= result.status == "ok"
            if table:
                table.add(path, result)
            else:
                print_json(result.to_json() | paths_json(path, written))
            if result.page == result.pages:
                advance()
    if table:
        table.print()
    for note in outputs.notes:
        print(note, file=sys.stderr)
    raise typer.Exit(0 if all_analysed else 1)


def _tell(news: str) -> None:
    print(f"scopeside: {news}", file=sys.stderr)
