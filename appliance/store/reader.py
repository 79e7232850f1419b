"""Questions to the database. Any thread or process may ask them while the daemon writes."""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from appliance.pipeline.result import Json, Result
from appliance.sources.arrival import Stamp, WatchedFile
from appliance.store.data_folder import DataFolder
from appliance.store.images import image_file_for

WITH_LAST_REPORT = """results
    cross join captures on captures.id = results.capture_id
    cross join reports on reports.id = (select max(id) from reports where result_id = results.id)"""
LISTED = "results.id, taken_at, source, replaced_by, awaits_settings, listing"
REPLACED = "select id from captures where replaced_by is not null"
AWAITING_SETTINGS = f"results where awaits_settings and assay = ? and capture_id not in ({REPLACED})"
LAST_ID = 2**63 - 1


@dataclass(frozen=True)
class Capture:
    """`image_file` is None where the file's bytes could not be had."""

    id: int
    image_file: str | None

    def holds(self, content: bytes | None) -> bool:
        if self.image_file is None or content is None:
            return self.image_file is None and content is None
        return self.image_file.startswith(image_file_for(content, name=""))


class Reader:
    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._uri = f"{folder.database.absolute().as_uri()}?mode=ro"

    def total(self) -> int:
        # As a difference, because SQLite counts a whole table far quicker than a filtered one.
        replaced = f"select count(*) from results where capture_id in ({REPLACED})"
        return int(self._value(f"select (select count(*) from results) - ({replaced})"))

    def newest(self, limit: int, before: int | None = None) -> list[Json]:
        """The public form without objects, newest first."""
        rows = self._rows(
            f"""select {LISTED} from {WITH_LAST_REPORT}
            where replaced_by is null and results.id < ? order by results.id desc limit ?""",
            LAST_ID if before is None else before,
            limit,
        )
        return [_listed(row) for row in rows]

    def whole(self, result_id: int) -> Json | None:
        """The public form with its objects, and every report made of it."""
        rows = self._rows(
            f"select {LISTED}, objects, reports.id as report_id from {WITH_LAST_REPORT} where results.id = ?", result_id
        )
        if not rows:
            return None
        history = self._rows(
            "select made_at, made_by, reason, listing from reports where result_id = ? and id <= ? order by id",
            result_id,
            rows[0]["report_id"],
        )
        for report in history:
            listing = json.loads(report.pop("listing"))
            report.update(settings=listing["settings"], summary=listing["summary"])
        return _listed(rows[0]) | {"objects": json.loads(rows[0]["objects"]), "history": history}

    def result(self, result_id: int) -> Result:
        (row,) = self._rows(
            f"select listing, objects, findings from {WITH_LAST_REPORT} where results.id = ?", result_id
        )
        record = json.loads(row["listing"]) | json.loads(row["findings"]) | {"objects": json.loads(row["objects"])}
        return Result.from_record(record)

    def thumbnail(self, result_id: int) -> bytes | None:
        jpeg: bytes | None = self._value("select thumbnail from results where id = ?", result_id)
        return jpeg

    def image_and_page(self, result_id: int) -> tuple[Path, int] | None:
        rows = self._rows(
            f"select image_file, listing from {WITH_LAST_REPORT} where results.id = ? and image_file is not null",
            result_id,
        )
        return (self.folder.images / rows[0]["image_file"], json.loads(rows[0]["listing"])["page"]) if rows else None

    def count_awaiting_settings(self, assay: str) -> int:
        return int(self._value(f"select count(*) from {AWAITING_SETTINGS}", assay))

    def ids_awaiting_settings(self, assay: str) -> list[int]:
        return [row["id"] for row in self._rows(f"select id from {AWAITING_SETTINGS}", assay)]

    def last_answer(self, assay: str) -> Json:
        stored = self._value("select settings from answers where assay = ? order by id desc limit 1", assay)
        answer: Json = json.loads(stored or "{}")
        return answer

    def sources(self) -> set[str]:
        return {row["source"] for row in self._rows("select distinct source from captures")}

    def taken_files(self) -> dict[str, Stamp]:
        """All but those that could not be read, which deserve another try."""
        with closing(self._connect()) as db:
            rows = db.execute(
                """select watched_files.path, inode, size, modified_ns, changed_ns
                from watched_files join captures on captures.id = capture_id where image_file is not null"""
            )
            return {os.fsdecode(path): Stamp(*stamp) for path, *stamp in rows}

    def captures_of(self, file: WatchedFile, *, unmodified: bool = False) -> list[Capture]:
        """What was last taken under this name, and what was taken of this inode under another.

        A deleted file's inode goes to the next new one; `unmodified` keeps to files that were only renamed.
        """
        rows = self._rows(
            """select captures.id, image_file from watched_files join captures on captures.id = capture_id
            where watched_files.path = ? or (inode = ? and image_file is not null and (modified_ns = ? or not ?))""",
            os.fsencode(file.path),
            file.stamp.inode,
            file.stamp.modified_ns,
            unmodified,
        )
        return [Capture(**row) for row in rows]

    def capture_before(self, capture: Capture) -> Capture | None:
        """What its file held until then."""
        rows = self._rows(
            """select id, image_file from captures where path = (select path from captures where id = ?1)
            and id < ?1 and replaced_by is null order by id desc limit 1""",
            capture.id,
        )
        return Capture(**rows[0]) if rows else None

    def _connect(self) -> Database:
        return Database(sqlite3.connect(self._uri, uri=True), execute_plugins=False)

    def _rows(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        with closing(self._connect()) as db:
            return list(db.query(sql, parameters))

    def _value(self, sql: str, *parameters: object) -> Any:
        rows = self._rows(sql, *parameters)
        return next(iter(rows[0].values())) if rows else None


def _listed(row: dict[str, Any]) -> Json:
    return {
        "id": row["id"],
        **json.loads(row["listing"]),
        "taken_at": row["taken_at"],
        "source": row["source"],
        "simulated": row["source"] == "simulator",
        "awaits_settings": bool(row["awaits_settings"]),
        "replaced": row["replaced_by"] is not None,
    }
