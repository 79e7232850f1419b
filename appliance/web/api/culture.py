"""Seeding, and growth curves."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.assays.declaration import Quantity
from appliance.culture.growth import Doubling, Point, doubling_time
from appliance.culture.seeding import Mixture, mixture_for
from appliance.store import samples
from appliance.store.search import Moment
from appliance.web.api.common import Body, TheStation

MOST_POINTS = 200
Amount = Annotated[float, Field(ge=1e-9, le=1e15)]

router = APIRouter(tags=["culture"])


class Seeding(Body):
    stock_per_ml: Amount = Field(description="Live cells.")
    target_per_ml: Amount
    final_ml: Amount | None = Field(None, description="How much to make. Without it, all the stock is diluted.")
    in_hand_ml: Amount | None = None


class Growth(BaseModel):
    quantity: Quantity | None = Field(description="What is plotted: the live concentration, if every point has one.")
    points: list[Point] = Field(description="Oldest first. Samples without a concentration are left out.")
    doubling: Doubling | None
    withheld: str | None = Field(description="Why there is no doubling time.")


@router.post("/seeding")
def seeding(body: Seeding) -> Mixture:
    """Only calculates; nothing is stored."""
    return mixture_for(body.stock_per_ml, body.target_per_ml, body.final_ml, body.in_hand_ml)


@router.get("/growth")
def growth(
    station: TheStation,
    culture: Annotated[str, Query(description="The samples' culture, or their name where they have none.")],
    since: Moment | None = None,
    until: Moment | None = None,
) -> Growth:
    with station.reading() as db:
        counts = samples.of_culture(db, culture, since, until, MOST_POINTS)
    quantity, points = _curve(station, counts)
    fit = doubling_time(points)
    doubling, withheld = (None, fit) if isinstance(fit, str) else (fit, None)
    return Growth(quantity=quantity, points=points, doubling=doubling, withheld=withheld)


def _curve(station: TheStation, counts: list[samples.Sample]) -> tuple[Quantity | None, list[Point]]:
    """One quantity for all the points: live and total concentrations must not share a line."""
    for name in dict.fromkeys(each.assay for each in reversed(counts)):
        assay = station.bench.assay_named(name)
        keys = assay.sampling.concentrations if assay.sampling else ()
        known = [each for each in counts if each.assay == name and any(_has(each, key) for key in keys)]
        for key in keys:
            if known and all(_has(each, key) for each in known):
                return next(each for each in assay.quantities if each.key == key), [_point(each, key) for each in known]
    return None, []


def _has(sample: samples.Sample, key: str) -> bool:
    return sample.pool.summary.get(key) is not None


def _point(sample: samples.Sample, key: str) -> Point:
    value, low, high = (float(sample.pool.summary[key + end] or 0) for end in ("", "_low", "_high"))
    return Point(sample.id, datetime.fromisoformat(sample.counted_at), value, low, high)
