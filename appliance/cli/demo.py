"""`scopeside demo`: the daemon on simulated fields."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from appliance.cli.run import DEFAULT_PORT, PortOption


def demo(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the simulated results here; by default they are not kept.")
    ] = None,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Count simulated chamber fields and show them in a browser. No microscope is needed."""
    from appliance.daemon.station import open_station
    from appliance.pipeline import Analyser
    from appliance.sources.simulator import SAMPLE, SimulatorSource
    from appliance.store.data_folder import DataFolder
    from appliance.web.server import listen, serve

    analyser = Analyser("hemocytometer", settings={"chamber": SAMPLE.chamber, "dilution": SAMPLE.dilution})
    with (
        listen(port) as listener,
        TemporaryDirectory(prefix="scopeside-demo-") as scratch,
        open_station(DataFolder(data or Path(scratch)), analyser, simulated=True) as station,
    ):
        serve(station, [SimulatorSource()], listener)
