"""The results that have yet to reach their output folder, or to be taken out of it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from sqlite_utils import Database


def queue(db: Database, result_id: int) -> None:
    """Does nothing for a result whose file came with no output folder."""
    db.execute(
        """insert into outputs (result_id, folder) select results.id, output
        from results join captures on captures.id = capture_id where results.id = ? and output is not null""",
        [result_id],
    )


def waiting(db: Database, folder: Path, most: int) -> list[tuple[int, int]]:
    """Each one's place in the queue, and its result's id."""
    sql = "select id, result_id from outputs where folder = ? order by id limit ?"
    return list(db.execute(sql, [os.fsencode(folder), most]))


def forget(db: Database, places: Sequence[int]) -> None:
    db.execute("delete from outputs where id in (select value from json_each(?))", [json.dumps(places)])
