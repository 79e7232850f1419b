"""Instruments, and what was measured on their pictures."""

from dataclasses import asdict, dataclass

from sqlite_utils import Database

from appliance.errors import NotFoundError
from appliance.store.fields import AGAIN_OF
from appliance.store.sql import Row, column, put, rows, update


@dataclass(frozen=True)
class Setup:
    source: str
    assay: str
    objective: str
    width: int
    height: int


@dataclass(frozen=True)
class Instrument(Setup):
    id: int
    um_per_px: float | None
    last_result_id: int
    normal_from: str | None
    normal_by: str | None


@dataclass(frozen=True)
class Reading:
    blur: float | None
    brightness: float | None
    evenness: float | None
    dust: int | None
    pixel_size: float | None


def unsampled(db: Database, most: int) -> list[Row]:
    """The results that the sampler has not come to yet, oldest first. An old picture says nothing of today's lamp."""
    sql = f"""select results.id, results.assay, taken_at, source, origin, image_file,
            status = 'ok' and not replaced and image_file is not null and listing ->> 'page' = 1
                and listing ->> 'whole_slide' is null and {AGAIN_OF} is null as is_usable,
            listing ->> 'image' as image, listing ->> 'width' as width, listing ->> 'height' as height,
            listing ->> 'pages' as pages, listing ->> 'um_per_px' as um_per_px,
            samples.objective ->> 'name' as objective,
            (select max(modified_ns) from watched_files where capture_id = captures.id) as modified_ns
        from results join captures on captures.id = results.capture_id join reports on result_id = results.id
        left join samples on samples.id = sample_id
        where results.id > coalesce((select last_result_id from health_progress), 0) order by results.id limit ?"""
    return rows(db, sql, most)


def note_progress(db: Database, result_id: int) -> None:
    put(db, "health_progress", id=1, last_result_id=result_id)


def instruments(db: Database, most: int) -> list[Instrument]:
    """The last used first."""
    return [
        Instrument(**row) for row in rows(db, "select * from instruments order by last_result_id desc limit ?", most)
    ]


def instruments_of(db: Database, setup: Setup) -> list[Instrument]:
    """The last used first."""
    sql = """select * from instruments where (source, assay, objective, width, height) = (?, ?, ?, ?, ?)
        order by last_result_id desc"""
    return [Instrument(**row) for row in rows(db, sql, *vars(setup).values())]


def instrument(db: Database, instrument_id: int) -> Instrument:
    for row in rows(db, "select * from instruments where id = ?", instrument_id):
        return Instrument(**row)
    raise NotFoundError(f"there is no instrument {instrument_id}")


def add_instrument(db: Database, setup: Setup) -> int:
    return put(db, "instruments", **asdict(setup))


def note_use(db: Database, instrument_id: int, result_id: int, um_per_px: float | None) -> None:
    sql = "update instruments set last_result_id = ?, um_per_px = coalesce(um_per_px, ?) where id = ?"
    db.execute(sql, [result_id, um_per_px, instrument_id])


def take_as_normal(db: Database, instrument_id: int, day: str, made_by: str) -> None:
    update(db, "instruments", instrument(db, instrument_id).id, normal_from=day, normal_by=made_by)


def add_reading(db: Database, instrument_id: int, day: str, hour: int, reading: Reading) -> None:
    put(db, "health_readings", instrument_id=instrument_id, day=day, hour=hour, **asdict(reading))


def hours_read(db: Database, instrument_id: int, day: str) -> list[int]:
    return column(db, "select hour from health_readings where instrument_id = ? and day = ?", instrument_id, day)


def readings(db: Database, instrument_id: int) -> list[Row]:
    return rows(db, "select * from health_readings where instrument_id = ? order by day", instrument_id)


def shades(db: Database, instrument_id: int) -> list[bytes]:
    return column(db, "select png from health_shades where instrument_id = ? order by result_id", instrument_id)


def add_shade(db: Database, instrument_id: int, result_id: int, png: bytes, most: int) -> None:
    sql = "insert or replace into health_shades select id, ?, ? from results where id = ?"  # unless deleted meanwhile
    db.execute(sql, [instrument_id, png, result_id])
    sql = """delete from health_shades where result_id in
        (select result_id from health_shades where instrument_id = ? order by result_id desc limit -1 offset ?)"""
    db.execute(sql, [instrument_id, most])
