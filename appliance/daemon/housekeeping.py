"""Looks after the data folder while the daemon runs."""

from appliance.config.storage import Storage
from appliance.daemon.bench import Bench
from appliance.store.database import Writer


class Housekeeper:
    def __init__(self, bench: Bench, writer: Writer, storage: Storage) -> None:
        self._bench, self._writer, self._storage = bench, writer, storage

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def check_room(self) -> None:
        """Raises `OSError` while the disk is too full for new pictures."""

    def problem(self) -> str | None:
        """A filling or full disk, in words."""
        return None
