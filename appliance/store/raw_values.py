"""What is known of a field's raw pixel values: their range, and the exposure that gave them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from appliance.store.sql import column, put, rows

_CHOSEN = "result_id in (select value from json_each(?))"


@dataclass(frozen=True)
class PixelRange:
    """`dark` and `bright` leave out dead and hot pixels. `full_scale` is the most that its file can hold."""

    depth: str
    dark: float
    bright: float
    full_scale: float


def save_range(db: Database, result_id: int, measured: PixelRange) -> None:
    put(db, "pixel_ranges", result_id=result_id, **vars(measured))


def ranges_of(db: Database, ids: Sequence[int]) -> list[PixelRange]:
    sql = f"select depth, dark, bright, full_scale from pixel_ranges where {_CHOSEN}"
    return [PixelRange(**row) for row in rows(db, sql, json.dumps(ids))]


def unmeasured(db: Database, slide_id: int) -> list[int]:
    sql = """select id from wells join results using (sample_id) where slide_id = ? and status = 'ok' and not replaced
        and id not in (select result_id from pixel_ranges)"""
    return column(db, sql, slide_id)


def save_exposure(db: Database, result_id: int, setup: str) -> None:
    put(db, "exposures", result_id=result_id, setup=setup)


def exposures_of(db: Database, ids: Sequence[int]) -> list[str]:
    """A field that came as a file has none."""
    return column(db, f"select setup from exposures where {_CHOSEN}", json.dumps(ids))
