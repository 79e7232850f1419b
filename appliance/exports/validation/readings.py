"""A sample as one number, and whether several such numbers can be set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay, Quantity
from appliance.errors import UsageError
from appliance.exports import wording
from appliance.exports.reviews import Model
from appliance.exports.validation.agreement import COUNT
from appliance.imaging.frame import LIKE_PIXEL_SIZES
from appliance.pipeline.result import Json
from appliance.store import fields, samples


@dataclass(frozen=True)
class Reading:
    """`value` is the sample's result as reviewed, and `count` the objects behind it. `problem` says why it has none."""

    sample_id: int
    name: str
    operator: str
    counted_at: str
    signed_by: str | None
    revision: int
    fields: int
    edited: int
    settings: dict[str, str]
    models: list[Model]
    versions: list[str]
    count: int | None
    value: float | None
    problem: str | None


def measured(assay: Assay[Any]) -> Quantity:
    """What grows in step with the sample's concentration."""
    if assay.sampling is None:
        return Quantity(COUNT, "Mean count", "decimal", "a field")
    return next(each for each in assay.quantities if each.key == assay.sampling.concentrations[-1])


def read_samples(db: Database, assay: Assay[Any], ids: Sequence[int]) -> tuple[list[Reading], list[str]]:
    """Beside them, all that forbids a figure over them. None is dropped, as that would flatter the rest."""
    readings, pictures, listings, models = [], {}, [], set()
    for sample in (samples.get(db, each) for each in ids):
        if sample.assay != assay.name:
            raise UsageError(f"sample {sample.id} is of {sample.assay}, not of {assay.name}")
        members = [each for each in samples.members(db, sample.id) if each.id not in sample.pool.not_pooled]
        pooled = fields.listed(db, [each.id for each in members])
        readings.append(_reading(sample, pooled, assay))
        pictures[sample.id] = {each.picture or each.id for each in members}
        listings += pooled
        models |= {each.model for each in members}
    obstacles = [f"Sample {each.sample_id} has no value. {each.problem}" for each in readings if each.problem]
    obstacles += [
        f"Samples {one} and {other} hold the same picture. Pick only one of them."
        for one, other in combinations(ids, 2)
        if pictures[one] & pictures[other]
    ][:3]
    if len(models) > 1:
        obstacles.append("Different models analysed these samples. Pick those of one, or analyse the rest again.")
    if assay.sampling is None and _differ_in_size(listings):
        obstacles.append("The fields differ in size, so their counts do not compare. Keep to one camera and objective.")
    return readings, obstacles


def _reading(sample: samples.Sample, pooled: list[Json], assay: Assay[Any]) -> Reading:
    summary = sample.pool.summary
    count, value = summary.get(assay.sampling.count if assay.sampling else COUNT), summary.get(measured(assay).key)
    problem = None
    if not pooled:
        problem = "It has no pooled field. Add one, or pick another sample."
    elif count is None or value is None:
        problem = " ".join(sample.pool.warnings) or "Its count is withheld."
    return Reading(
        sample_id=sample.id,
        name=sample.name,
        operator=sample.operator,
        counted_at=sample.counted_at,
        signed_by=sample.signed_by,
        revision=sample.revision,
        fields=len(pooled),
        edited=sum(each["edited"] for each in pooled),
        settings=wording.settings_in_words(assay, sample.settings),
        models=sorted({Model.of(each) for each in pooled}),
        versions=sorted({each["version"] for each in pooled}),
        count=None if count is None else int(count),
        value=None if problem else float(value or 0) / (1 if assay.sampling else len(pooled)),
        problem=problem,
    )


def _differ_in_size(listings: list[Json]) -> bool:
    sides = [(each["width"] * each["height"]) ** 0.5 * (each["um_per_px"] or 1) for each in listings]
    return bool(sides) and max(sides) > LIKE_PIXEL_SIZES * min(sides)
