"""The queue of whole slides, and what is measured of each so far."""

import json
from dataclasses import dataclass

from sqlite_utils import Database

from appliance.assays.whole_slides import Measured
from appliance.sources.arrival import Side
from appliance.store.protocols import Recipe
from appliance.store.sql import put, rows, value


@dataclass(frozen=True)
class SlideJob:
    """`um_per_px` is one that a person gave for this slide."""

    id: int
    capture_id: int
    name: str
    recipe: Recipe
    um_per_px: float | None
    sample_id: int | None
    side: Side
    replaces: int | None
    image_file: str
    sha256: str


def add_job(db: Database, capture_id: int, name: str, recipe: Recipe, **details: object) -> int:
    return put(db, "slide_jobs", capture_id=capture_id, name=name, recipe=recipe.model_dump_json(), **details)


def jobs(db: Database) -> list[SlideJob]:
    """In the order of their turns."""
    sql = "select slide_jobs.*, image_file, sha256 from slide_jobs join captures on captures.id = capture_id order by 1"
    return [SlideJob(recipe=Recipe.model_validate_json(row.pop("recipe")), **row) for row in rows(db, sql)]


def end_job(db: Database, job_id: int) -> None:
    db.execute("delete from slide_jobs where id = ?", [job_id])


def has_job(db: Database, job_id: int) -> bool:
    return bool(value(db, "select 1 from slide_jobs where id = ?", job_id))


def save_step(db: Database, job_id: int, key: str, measured: Measured) -> None:
    put(db, "slide_job_steps", job_id=job_id, key=key, measured=json.dumps(measured))


def steps_of(db: Database, job_id: int) -> dict[str, Measured]:
    found = db.execute("select key, measured from slide_job_steps where job_id = ?", [job_id])
    return {key: tuple(json.loads(measured)) for key, measured in found}
