"""What is remembered of each camera, under its name, which holds no password."""

from pydantic import BaseModel, ConfigDict, Field
from sqlite_utils import Database

from appliance.live.advice import USUAL_PRECISION
from appliance.sources.camera.settings import BaslerSettings
from appliance.store.sql import put, rows


class LiveSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    precision: float = Field(default=USUAL_PRECISION, ge=0.01, le=0.5, description="0.1 for a count within 10%.")
    hands_free: bool = Field(default=True, description="Capture new fields with no key pressed.")
    basler: BaslerSettings = BaslerSettings()


def load_camera(db: Database, name: str) -> tuple[LiveSettings, bytes | None]:
    """Its settings, and its flat field as a PNG file."""
    for row in rows(db, "select * from cameras where name = ?", name):
        return LiveSettings.model_validate_json(row["settings"]), row["flat_field"]
    return LiveSettings(), None


def save_camera(db: Database, name: str, settings: LiveSettings, flat_field: bytes | None) -> None:
    put(db, "cameras", name=name, settings=settings.model_dump_json(), flat_field=flat_field)
