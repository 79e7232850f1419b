"""Named objectives, each with the pixel size that it gives on this microscope's camera."""

from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlite_utils import Database

from appliance.errors import NotFoundError
from appliance.imaging.frame import PixelSize
from appliance.store.sql import now, put, rows

Origin = Literal["typed", "ruling", "micrometer"]


class Objective(BaseModel):
    """A sample takes a copy, so measuring an objective again leaves earlier samples alone."""

    model_config = ConfigDict(frozen=True)

    id: int
    name: str
    um_per_px: float
    origin: Origin
    made_at: str

    @property
    def pixel_size(self) -> PixelSize:
        return PixelSize(self.um_per_px, "objective")

    def __str__(self) -> str:
        return f"{self.name}, {self.um_per_px:.4g} µm a pixel"


def save_objective(db: Database, name: str, um_per_px: float, origin: Origin) -> Objective:
    """In place of any with that name."""
    put(db, "objectives", name=name, um_per_px=um_per_px, origin=origin, made_at=now())
    return objective_named(db, name)


def objectives(db: Database) -> list[Objective]:
    """The weakest first."""
    return [Objective(**row) for row in rows(db, "select * from objectives order by um_per_px desc")]


def objective_named(db: Database, name: str) -> Objective:
    for row in rows(db, "select * from objectives where name = ?", name):
        return Objective(**row)
    raise NotFoundError(f"there is no objective {name!r}")


def delete_objective(db: Database, objective_id: int) -> None:
    if not db.execute("delete from objectives where id = ?", [objective_id]).rowcount:
        raise NotFoundError(f"there is no objective {objective_id}")
