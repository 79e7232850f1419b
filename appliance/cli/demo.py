"""`scopeside demo`: the daemon on the simulated microscope."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from appliance.cli.run import PortOption
from appliance.daemon.health.process import as_service


@as_service()
def demo(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the simulated results here; by default they are not kept.")
    ] = None,
    port: PortOption = None,
) -> None:
    """Count live on a simulated microscope, which moves by itself, and show it in a browser."""
    from appliance.config.web import Web
    from appliance.daemon.station import open_station
    from appliance.pipeline import Analyser
    from appliance.simulation.chamber import SimulatedChamber
    from appliance.sources.camera import parse_spec
    from appliance.store.data_folder import DataFolder
    from appliance.web.server import listen
    from appliance.web.service import serve

    web = Web() if port is None else Web(port=port)
    usual = SimulatedChamber()
    analyser = Analyser("hemocytometer", settings={"chamber": usual.chamber, "dilution": usual.dilution})
    with (
        listen(web) as listener,
        TemporaryDirectory(prefix="scopeside-demo-") as scratch,
        open_station(DataFolder(data or Path(scratch)), analyser, simulated=True) as station,
    ):
        station.start_camera(parse_spec("simulator"), opens_samples=True)
        serve(station, [], listener, web)
