"""The patterns that people have confirmed, for lists of samples."""

from collections.abc import Callable
from functools import cache
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.store import slides
from appliance.store.samples import Sample
from appliance.store.slide_reading import read_slide


def confirmed_patterns(db: Database, assay_named: Callable[[str], Assay[Any]]) -> Callable[[Sample], str | None]:
    """Gives a sample's. It reads each slide once, so use it for one reading of the database."""

    @cache
    def on_slide(slide_id: int, assay: str) -> dict[int, str | None]:
        wells = read_slide(db, slides.get(db, slide_id), assay_named(assay)).wells
        return {each.sample_id: each.confirmed_pattern for each in wells}

    def of(sample: Sample) -> str | None:
        if sample.signed_at:
            return sample.signed_well.confirmed_pattern if sample.signed_well else None
        well = slides.well_of(db, sample.id)
        return on_slide(well.slide_id, sample.assay)[sample.id] if well else None

    return of
