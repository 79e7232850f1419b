"""Deadlines that the product keeps by the clock, and that a stalled machine would miss.

In the tests' own process they are out of reach. A test of one of them sets it itself.
"""

import sys
from math import inf

LONG_S = 60
PATIENT = {
    "appliance.batch.local.WORTH_SPREADING_S": inf,
    "appliance.daemon.live.loop.CAPTURE_WAIT_S": LONG_S,
    "appliance.daemon.live.setup.FRAME_WAIT_S": LONG_S,
    "appliance.daemon.station.STOP_S": LONG_S,
    "appliance.sources.camera.mjpeg.READ_TIMEOUT_S": LONG_S,
    "appliance.sources.camera.video.OPEN_TIMEOUT_S": LONG_S,
    "appliance.sources.camera.video.READ_TIMEOUT_S": LONG_S,
    "appliance.sources.roots.PATIENCE_S": LONG_S,
}
# `scopeside`, for a test that its ending leaves nothing undone.
PATIENT_COMMAND = [
    sys.executable,
    "-c",
    f"""
from appliance.__main__ import main
from appliance.daemon import station
from appliance.daemon.health import process
from appliance.web import server, service
process.LAST_MOMENT_S = station.STOP_S = server.SHUTDOWN_S = service.REQUESTS_GRACE_S = {LONG_S}
main()
""",
]
