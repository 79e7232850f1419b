"""A sample's place on a slide, and the pattern that a person confirmed there."""

from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.store import slides
from appliance.store.samples import Sample, SampleWell
from appliance.store.slide_reading import read_slide


def sample_well(db: Database, sample: Sample, assay: Assay[Any]) -> SampleWell | None:
    """A signed sample keeps it as it was signed, whatever becomes of the slide."""
    if sample.signed_at:
        return sample.signed_well
    if assay.controls is None or (well := slides.well_of(db, sample.id)) is None:
        return None
    slide = read_slide(db, slides.get(db, well.slide_id), assay)
    reading = next(each for each in slide.wells if each.sample_id == sample.id)
    return SampleWell(
        slide_id=slide.id,
        slide_name=slide.name,
        position=well.position,
        **vars(well.contents),
        no_grade_because=reading.no_grade_because,
        confirmed_pattern=reading.confirmed_pattern,
        confirmed_by=reading.confirmations[-1].made_by if reading.confirmed_pattern else None,
    )
