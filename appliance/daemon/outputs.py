"""Writes each result of a watched folder as a JSON file into an output folder."""

import json
import logging
import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from threading import Event

from appliance.imaging.files import printable
from appliance.sources.mounts import lost_mount, mount_of
from appliance.sources.pulse import Pulse
from appliance.store import fields, folder_mounts, output_queue
from appliance.store.database import Writer, reading
from appliance.store.images import sync

TICK_S = 0.2
RETRY_S = 2
FILES_PER_TURN = 100
MOST_NAME_BYTES = 200

log = logging.getLogger(__name__)


class OutputFolder:
    """A result is queued in the transaction that stores it, and leaves the queue once its file is on the disk."""

    def __init__(self, path: Path, writer: Writer) -> None:
        self._path, self._writer = path, writer
        self._pulse = Pulse()
        self._cause: str | None = None

    @property
    def problem(self) -> str | None:
        cause = "it does not answer" if self._pulse.is_unanswered else self._cause
        return cause and f"Results wait for the output folder {printable(self._path)}: {cause}. None is lost."

    def run(self, stop: Event) -> None:
        done_at = None
        while not stop.is_set():
            self._pulse.beat()
            revision = self._writer.revision
            try:
                if revision == done_at or not self._write_next(stop):
                    done_at = revision
                    stop.wait(TICK_S)
                self._cause = None
            except Exception as error:
                if self._cause is None and not stop.is_set():
                    log.warning("results cannot be written to %s: %s", printable(self._path), error)
                self._cause = getattr(error, "strerror", None) or str(error)
                stop.wait(RETRY_S)

    def _write_next(self, stop: Event) -> bool:
        with reading(self._writer.folder) as db:
            waiting = output_queue.waiting(db, self._path, FILES_PER_TURN)
            earlier = folder_mounts.last_mount(db, self._path)
        if not waiting:
            return False
        folder = self._path.resolve()
        # Results in a bare mount point would be hidden when the share is back.
        if (lost := lost_mount(folder, earlier)) and not any(folder.glob("*.json")):
            raise OSError(f"{printable(lost.point)} is not mounted")
        folder.mkdir(parents=True, exist_ok=True)
        for _, result_id in waiting:
            if stop.is_set():
                return False
            self._write(folder, result_id)
            self._pulse.beat()
        with suppress(OSError):  # not every share syncs a folder
            sync(folder)
        with self._pulse.working(), self._writer.transaction() as db:
            output_queue.forget(db, [place for place, _ in waiting])
            folder_mounts.note_mount(db, self._path, mount_of(folder))
        return True

    def _write(self, folder: Path, result_id: int) -> None:
        with reading(self._writer.folder) as db:
            if not (listed := fields.listed(db, [result_id])):
                return
            public = fields.load_result(db, result_id).to_json() | {"id": result_id}
        public |= {key: listed[0][key] for key in ("taken_at", "sample_id", "sample_name")}
        path = folder / f"{_plain_name(listed[0]['image'])}.{result_id}.json"
        if listed[0]["replaced"]:
            path.unlink(missing_ok=True)
            return
        unfinished = folder / f".{path.name}.part"
        with unfinished.open("w") as file:
            file.write(json.dumps(public) + "\n")
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def _plain_name(image: str) -> str:
    """One that a Windows share takes too."""
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", PurePosixPath(image).name)
    return name.encode()[:MOST_NAME_BYTES].decode(errors="ignore")
