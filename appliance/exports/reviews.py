"""How far a stored field was reviewed, by whom, and from which model's answer."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.evaluation.conventions import CROP
from appliance.pipeline.result import Json
from appliance.pipeline.review import Review
from appliance.store import fields
from appliance.store.promotions import analysing_hashes
from appliance.store.sql import rows, value

Extent = Literal["checked", "corrected", "stages only"]


@dataclass(frozen=True, order=True)
class Model:
    """A method with the networks that it ran, each by name and hash."""

    method: str
    networks: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, listing: Json) -> "Model":
        networks = tuple(sorted(analysing_hashes(listing["model_sha256"]).items()))
        return cls(listing["method"].partition("@")[0], networks)

    def __str__(self) -> str:
        return ", ".join([f"method {self.method}", *(f"model {name} {sha256[:12]}" for name, sha256 in self.networks)])


@dataclass(frozen=True)
class Reviewed:
    """`by` are all who edited it, and `at` is the last edit's time."""

    listing: Json
    review: Review
    extent: Extent
    by: list[str]
    at: str

    @property
    def is_cut_out(self) -> bool:
        return bool(self.listing["settings"].get(CROP))


_REVIEW = TypeAdapter(Review)


def review_of(db: Database, result_id: int, assay: Assay[Any]) -> Reviewed:
    """Of a field that was corrected or checked."""
    review = _REVIEW.validate_json(value(db, "select review from reports where result_id = ?", result_id))
    sql = "select made_by, made_at from field_events where result_id = ? and action = 'edited' order by id"
    edits = rows(db, sql, result_id)
    # Stages are confirmed one by one in a gallery, which does not show what the method missed.
    only_staged = assay.staging and all(each.was and each.now for each in review.corrections)
    extent: Extent = "checked" if review.checked else "stages only" if only_staged else "corrected"
    by = list(dict.fromkeys(each["made_by"] for each in edits))
    return Reviewed(fields.listing(db, result_id), review, extent, by, edits[-1]["made_at"])
