"""`scopeside run`: the daemon."""

import os
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import MethodOption, SetOption, assay_with_taught, parse_assignments
from appliance.errors import UsageError

DEFAULT_PORT = 8420
PortOption = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The page's port; 0 takes a free one.")]


def run(
    watch: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Analyse each image in this folder and its subfolders.")
    ] = None,
    sample_pattern: Annotated[
        str, typer.Option(metavar="PATTERN", help="Which part of a file's path names its sample, such as {sample}_*.")
    ] = "{sample}/*",
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SPEC",
            envvar="SCOPESIDE_CAMERA",
            help="Count live from simulator, basler, basler:SERIAL, v4l2:NUMBER or a stream's URL.",
        ),
    ] = None,
    always_analyse: Annotated[
        bool, typer.Option("--always-analyse", help="Keep the live analysis running with nobody watching.")
    ] = False,
    assay: Annotated[str, typer.Option("--assay", metavar="ASSAY", help="What to measure.")] = "hemocytometer",
    method: MethodOption = None,
    um_per_px: Annotated[float | None, typer.Option(metavar="X", help="The pixel size in micrometres.")] = None,
    assignments: SetOption = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where results are kept; by default ~/.local/share/scopeside.")
    ] = None,
    port: PortOption = DEFAULT_PORT,
    webhook_url: Annotated[
        str | None,
        typer.Option(
            "--webhook",
            metavar="URL",
            envvar="SCOPESIDE_WEBHOOK",
            help="Send each signed sample here, signed with the secret in SCOPESIDE_WEBHOOK_SECRET.",
        ),
    ] = None,
) -> None:
    """Analyse a camera's frames or images as they are saved, keep the results and show them in a browser."""
    from appliance.config.web import Web
    from appliance.daemon.station import open_station
    from appliance.daemon.webhook import SECRET_VARIABLE, Webhook
    from appliance.pipeline import Analyser
    from appliance.sources.camera import parse_spec
    from appliance.sources.folder import FolderSource
    from appliance.sources.naming import SamplePattern
    from appliance.store.data_folder import DataFolder
    from appliance.web.server import listen
    from appliance.web.service import serve

    if watch and watch.exists() and not watch.is_dir():
        raise UsageError(f"--watch takes a folder, and {watch} is a file")
    spec = None if camera is None else parse_spec(camera)
    simulated = spec is not None and spec.kind == "simulator"
    if always_analyse and spec is None:
        raise UsageError("--always-analyse needs a --camera")
    if simulated and watch:
        raise UsageError("simulated results are kept apart from real ones, so the simulator does not go with --watch")
    webhook = Webhook(webhook_url, os.fsencode(os.environ.get(SECRET_VARIABLE, ""))) if webhook_url else None
    pattern = SamplePattern(sample_pattern)
    folder = DataFolder(data) if data else DataFolder.default_simulated() if simulated else DataFolder.default()
    analyser = Analyser(assay_with_taught(assay, folder.root), method, parse_assignments(assignments), um_per_px)
    with listen(Web(port=port)) as listener, open_station(folder, analyser, simulated=simulated) as station:
        sources = [FolderSource(watch, station.taken_files(), folder.images, pattern=pattern)] if watch else []
        if spec:
            station.start_camera(spec, always_analyse=always_analyse)
        if webhook:
            station.courier.start(webhook)
        serve(station, sources, listener, Web(port=port))
