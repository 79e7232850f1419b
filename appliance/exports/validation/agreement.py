"""The machine's counts against the reviewed ones, for each model."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.exports.reviews import Model, Reviewed, review_of
from appliance.exports.validation.design import Design
from appliance.exports.validation.estimates import Limits, limits_of_agreement
from appliance.pipeline import report_again
from appliance.store import fields
from appliance.store.samples import FIRST_MOMENT, LAST_MOMENT
from appliance.store.sql import rows, stamp
from appliance.store.staged import IS_REVIEWED

COUNT = "count"
FEWEST, ADVISED = 5, 30
FEWEST_FOR_SHARE = 10  # objects in a field; among fewer, one object is a large percentage
_REVIEWED = f"""select results.id, pixels_sha256 from results join findings on findings.result_id = results.id
    where assay = ? and taken_at >= ? and taken_at < ? and {IS_REVIEWED} order by results.id desc"""


@dataclass(frozen=True)
class Pair:
    field_id: int
    machine: int
    reviewed: int

    @property
    def mean(self) -> float:
        return (self.machine + self.reviewed) / 2

    @property
    def difference(self) -> int:
        return self.machine - self.reviewed


@dataclass(frozen=True)
class Agreement:
    """Differences are machine less reviewed. `in_percent` is over the mean of the two, in the fuller fields."""

    model: Model
    versions: list[str]
    pairs: list[Pair]
    samples: int
    checked: int
    reviewers: dict[str, int]
    first_reviewed_at: str
    last_reviewed_at: str
    in_objects: Limits | None
    in_percent: Limits | None
    advice: list[str]


def agreements(db: Database, assay: Assay[Any], design: Design) -> tuple[list[Agreement], dict[str, int]]:
    """The newest model first. Beside them, how many reviewed fields are not used, by cause."""
    by_model: dict[Model, dict[object, tuple[Reviewed, Pair]]] = defaultdict(dict)
    unused: Counter[str] = Counter()
    for row in rows(db, _REVIEWED, assay.name, stamp(design.since or FIRST_MOMENT), stamp(design.until or LAST_MOMENT)):
        reviewed, picture = review_of(db, row["id"], assay), row["pixels_sha256"] or row["id"]
        model = Model.of(reviewed.listing)
        if reviewed.is_cut_out:
            unused["cut-out cells"] += 1
        elif reviewed.extent == "stages only":
            unused["with only their stages confirmed"] += 1
        elif picture in by_model[model]:
            unused["copies of another"] += 1
        elif pair := _pair(db, reviewed, assay):
            by_model[model][picture] = reviewed, pair
        else:
            unused["whose count is withheld"] += 1
    return [_agreement(model, list(used.values())[::-1]) for model, used in by_model.items() if used], dict(unused)


def _pair(db: Database, reviewed: Reviewed, assay: Assay[Any]) -> Pair | None:
    """Both counts are under the present settings and in the same area, so that only the corrections differ."""
    listing = reviewed.listing
    machine = count = listing["summary"].get(COUNT)
    if reviewed.review.corrections:
        result = fields.load_result(db, listing["id"], objects=False)
        result = replace(result, findings=result.findings and replace(result.findings, region=reviewed.review.region))
        machine = report_again(result, assay, assay.parse_settings(result.settings)).summary.get(COUNT)
    return None if machine is None or count is None else Pair(listing["id"], int(machine), int(count))


def _agreement(model: Model, used: list[tuple[Reviewed, Pair]]) -> Agreement:
    reviews, pairs = [each for each, _ in used], [each for _, each in used]
    percents = [100 * each.difference / each.mean for each in pairs if each.mean >= FEWEST_FOR_SHARE]
    samples = len({each.listing["sample_id"] for each in reviews} - {None})
    checked = sum(each.extent == "checked" for each in reviews)
    return Agreement(
        model=model,
        versions=sorted({each.listing["version"] for each in reviews}),
        pairs=pairs,
        samples=samples,
        checked=checked,
        reviewers=dict(Counter(name for each in reviews for name in each.by)),
        first_reviewed_at=min(each.at for each in reviews),
        last_reviewed_at=max(each.at for each in reviews),
        in_objects=limits_of_agreement([each.difference for each in pairs]) if len(pairs) >= FEWEST else None,
        in_percent=limits_of_agreement(percents) if len(percents) >= FEWEST else None,
        advice=_advice(pairs, samples, checked),
    )


def _advice(pairs: list[Pair], samples: int, checked: int) -> list[str]:
    if len(pairs) < FEWEST:
        return [f"Limits of agreement need {FEWEST} reviewed fields. Review at least {FEWEST - len(pairs)} more."]
    advice = []
    if len(pairs) < ADVISED:
        advice.append(f"The limits are uncertain with fewer than {ADVISED} fields. Review {ADVISED - len(pairs)} more.")
    if not checked:
        advice.append(
            "Only corrected fields are here, which overstates the differences. Mark the right ones as checked too."
        )
    if samples < 3:
        advice.append("Fields of one sample are alike. Review fields of three samples or more.")
    if len({each.difference for each in pairs}) == 1:
        advice.append("Every difference is the same, so no interval can be given.")
    return advice
