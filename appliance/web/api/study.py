"""What is worked out about a sample when it is asked for: galleries, histograms, tables and its well."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from appliance.errors import NotFoundError
from appliance.exports.gallery import Exhibit, exhibits
from appliance.exports.study import SampleStudy, study_of
from appliance.store import samples
from appliance.store.pooled import pooled_fields
from appliance.store.sample_well import sample_well
from appliance.store.sql import LAST_ID
from appliance.web.api.common import PathId, TheStation

Amount = Annotated[int, Query(ge=0, le=LAST_ID)]

router = APIRouter(prefix="/samples/{sample_id}")


class GalleryPage(BaseModel):
    total: int
    exhibits: list[Exhibit]


class WellOfSample(BaseModel):
    well: samples.SampleWell | None


@router.get("/study")
def study(station: TheStation, sample_id: PathId) -> SampleStudy:
    with station.reading() as db:
        sample = samples.get(db, sample_id)
        return study_of(db, sample, station.bench.assay_named(sample.assay))


@router.get("/well")
def well(station: TheStation, sample_id: PathId) -> WellOfSample:
    with station.reading() as db:
        sample = samples.get(db, sample_id)
        return WellOfSample(well=sample_well(db, sample, station.bench.assay_named(sample.assay)))


@router.get("/galleries/{gallery_id}")
def gallery(
    station: TheStation, sample_id: PathId, gallery_id: PathId, offset: Amount = 0, limit: Amount = 48
) -> GalleryPage:
    """An assay's galleries are numbered from 0, as it declares them."""
    with station.reading() as db:
        sample = samples.get(db, sample_id)
        declared = station.bench.assay_named(sample.assay).galleries
        if gallery_id >= len(declared):
            raise NotFoundError(f"{sample.assay} has no gallery {gallery_id}")
        ranked = exhibits(pooled_fields(db, sample), declared[gallery_id])
    return GalleryPage(total=len(ranked), exhibits=ranked[offset : offset + limit])
