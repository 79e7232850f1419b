"""Teaching, rehearsing and promoting methods."""

from appliance.daemon.bench import Bench
from appliance.daemon.intake import Intake
from appliance.store.database import Writer


class ModelDesk:
    def __init__(self, bench: Bench, writer: Writer, intake: Intake) -> None:
        self._bench, self._writer, self._intake = bench, writer, intake

    def start(self) -> None: ...

    def stop(self) -> None: ...
