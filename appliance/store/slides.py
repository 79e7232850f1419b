"""Stored slides: their wells, and what people confirmed."""

from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.errors import NotFoundError
from appliance.pipeline.wells import Contents
from appliance.store.protocols import Recipe
from appliance.store.sql import Row, column, now, put, rows

_SLIDES = """select *, (select count(*) from wells where slide_id = slides.id) as well_count from slides"""


class Slide(BaseModel):
    id: int
    name: str
    created_at: str
    created_by: str
    recipe: Recipe = Field(description="That of the wells that are made on it.")
    well_count: int


@dataclass(frozen=True)
class Well:
    sample_id: int
    slide_id: int
    position: int
    contents: Contents


def add_slide(db: Database, name: str, recipe: Recipe, made_by: str) -> int:
    return put(db, "slides", name=name, created_at=now(), created_by=made_by, recipe=recipe.model_dump_json())


def get(db: Database, slide_id: int) -> Slide:
    for row in rows(db, f"{_SLIDES} where id = ?", slide_id):
        return _slide(row)
    raise NotFoundError(f"there is no slide {slide_id}")


def newest(db: Database, limit: int, before: int, sample_id: int | None) -> list[Slide]:
    sql = f"""{_SLIDES} where id < ?1 and (?2 is null or id in (select slide_id from wells where sample_id = ?2))
        order by id desc limit ?3"""
    return [_slide(row) for row in rows(db, sql, before, sample_id, limit)]


def delete_slide(db: Database, slide_id: int) -> None:
    db.execute("delete from slides where id = ?", [slide_id])


def wells_of(db: Database, slide_id: int) -> list[Well]:
    """In the order of their positions."""
    return [_well(row) for row in rows(db, "select * from wells where slide_id = ? order by position", slide_id)]


def well_of(db: Database, sample_id: int) -> Well | None:
    return next((_well(row) for row in rows(db, "select * from wells where sample_id = ?", sample_id)), None)


def save_well(db: Database, well: Well) -> None:
    put(db, "wells", sample_id=well.sample_id, slide_id=well.slide_id, position=well.position, **vars(well.contents))


def remove_well(db: Database, sample_id: int) -> None:
    db.execute("delete from wells where sample_id = ?", [sample_id])


def loose_samples(db: Database, assay: str, limit: int) -> list[int]:
    """Those that could become wells, newest first."""
    sql = """select id from samples where assay = ? and signed_at is null and id not in (select sample_id from wells)
        order by id desc limit ?"""
    return column(db, sql, assay, limit)


def add_confirmation(db: Database, well: Well, pattern: str, basis: str, made_by: str) -> None:
    place = {"slide_id": well.slide_id, "sample_id": well.sample_id}
    put(db, "confirmations", **place, made_at=now(), made_by=made_by, pattern=pattern, basis=basis)


def confirmations_of(db: Database, well: Well) -> list[Row]:
    """Oldest first."""
    sql = "select made_at, made_by, pattern, basis from confirmations where sample_id = ? and slide_id = ? order by id"
    return rows(db, sql, well.sample_id, well.slide_id)


def _slide(row: Row) -> Slide:
    return Slide.model_validate(row | {"recipe": Recipe.model_validate_json(row["recipe"])})


def _well(row: Row) -> Well:
    contents = Contents(row["role"], row["specimen"], row["dilution"])
    return Well(row["sample_id"], row["slide_id"], row["position"], contents)
