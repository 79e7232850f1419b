"""`scopeside run`: the daemon."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli.options import MethodOption, SetOption, parse_assignments
from appliance.daemon.health.process import as_service
from appliance.errors import UsageError

if TYPE_CHECKING:
    from appliance.config.file import Config

PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="The page's port, by default 8420; 0 takes a free one."),
]


@as_service()
def run(
    config_file: Annotated[
        Path | None, typer.Option("--config", metavar="FILE", help="The settings file. Options win over it.")
    ] = None,
    watch: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            readable=False,
            parser=Path,
            help="Analyse each image in this folder and its subfolders. Repeat for more.",
        ),
    ] = None,
    sample_pattern: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="Which part of a file's path names its sample; by default a subfolder."),
    ] = None,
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
    assay: Annotated[
        str | None, typer.Option("--assay", metavar="ASSAY", help="What to measure; by default hemocytometer.")
    ] = None,
    method: MethodOption = None,
    um_per_px: Annotated[float | None, typer.Option(metavar="X", help="The pixel size in micrometres.")] = None,
    assignments: SetOption = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where results are kept; by default ~/.local/share/scopeside.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Listen here, not on 127.0.0.1. It needs accounts and TLS.")
    ] = None,
    port: PortOption = None,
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
    from appliance.config.web import plain_address

    config = read_settings(config_file, watch, assay)
    try:
        host = None if host is None else plain_address(host)
    except ValueError as error:
        raise UsageError(f"--host: {error}") from None
    options: dict[tuple[str | int, ...], object] = {
        ("data",): data,
        ("method",): method,
        ("um_per_px",): um_per_px,
        ("camera",): camera,
        ("always_analyse",): always_analyse or None,
        ("webhook",): webhook_url,
        ("web", "host"): host,
        ("web", "port"): port,
    }
    options |= {("settings", key): value for key, value in parse_assignments(assignments).items()}
    options |= {("folder", index, "sample_pattern"): sample_pattern for index in range(len(config.folder))}
    _run(config.overruled(options))


def read_settings(config_file: Path | None, watch: list[Path] | None, assay: str | None) -> "Config":
    """With the two options that replace more than one key."""
    from appliance.config.file import DEFAULT_ASSAY, Config, read_config
    from appliance.config.folder import Folder

    config = read_config(config_file) if config_file else Config()
    if assay not in (None, config.assay or DEFAULT_ASSAY):  # the file's method and settings are another assay's
        config = config.model_copy(update={"method": None, "settings": {}})
    described = {os.path.normpath(each.path): each for each in config.folder}  # such a folder keeps its description
    folders = tuple(described.get(os.path.normpath(each.absolute()), Folder(path=each)) for each in watch or ())
    return config.overruled({("folder",): folders or None, ("assay",): assay})


def _run(config: "Config") -> None:
    from appliance.imaging.guard import start_decoder

    if config.folder:  # so that the first file need not wait for it
        start_decoder()

    from appliance.daemon.launch import bench_analyser, folder_sources, plan_of, webhook_of
    from appliance.daemon.station import open_station
    from appliance.web.server import check_access, listen
    from appliance.web.service import serve

    (spec, simulated, data), webhook = plan_of(config), webhook_of(config)
    analyser = bench_analyser(config, data)
    check_access(config.web, data)
    with (
        listen(config.web) as listener,
        open_station(
            data, analyser, simulated=simulated, storage=config.storage, method_is_fixed=config.method is not None
        ) as station,
    ):
        sources = folder_sources(config, station)
        if spec:
            station.start_camera(spec, always_analyse=config.always_analyse, beside_folder=bool(sources))
        if webhook:
            station.courier.start(webhook)
        serve(station, sources, listener, config.web)
        if not station.stop():
            os._exit(0)  # as safe as a power cut; closing the database under a running thread is not
