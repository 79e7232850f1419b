"""`scopeside doctor`: finds what would keep the daemon from working, and says what to do."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.run import read_settings
from appliance.cli.terminal import print_json

SERVICE_SETTINGS = Path("/etc/scopeside/scopeside.toml")


def doctor(
    config_file: Annotated[
        Path | None, typer.Option("--config", metavar="FILE", readable=False, help="The settings file to check.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", readable=False, help="The data folder; by default ~/.local/share/scopeside."),
    ] = None,
    watch: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", readable=False, parser=Path, help="A folder to be watched. Repeat for more."),
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="SPEC", envvar="SCOPESIDE_CAMERA", help="A camera to take a picture with.")
    ] = None,
    assay: Annotated[str | None, typer.Option("--assay", metavar="ASSAY", help="The assay to be run.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="The page's port.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each finding.")] = False,
) -> None:
    """Check cameras, permissions, folders, disk, clock, port and models. It changes nothing."""
    from appliance.cli.checkup.checkup import check_all
    from appliance.imaging.files import printable

    options: dict[tuple[str | int, ...], object] = {("data",): data, ("camera",): camera, ("web", "port"): port}
    problems = 0
    for finding in check_all(lambda: read_settings(config_file, watch, assay).overruled(options)):
        problems += finding.status == "problem"
        if as_json:
            print_json(asdict(finding))
            continue
        print(printable(f"{finding.status:8} {finding.check:12} {finding.message}"), flush=True)
        if finding.advice:
            print(printable(f"{'':21} {finding.advice}"), flush=True)
    if not as_json:
        print(f"\n{problems or 'No'} {'problem' if problems == 1 else 'problems'} found.")
        if config_file is None and SERVICE_SETTINGS.exists():
            print(f"To check the service, run: sudo -u scopeside scopeside doctor --config {SERVICE_SETTINGS}")
    raise typer.Exit(1 if problems else 0)
