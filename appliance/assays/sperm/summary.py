"""The numbers of a field or a sample. Both follow from a tally of cells, and tallies add up."""

from collections import Counter
from collections.abc import Iterable, Sequence

from appliance.assays.findings import Summary
from appliance.assays.sperm.criteria import (
    AMORPHOUS,
    MIDPIECE_CRITERIA,
    NORMAL,
    PYRIFORM,
    SMALL,
    TAIL_CRITERIA,
    TAPERED,
    UNCLASSIFIED,
    Judgement,
)
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.summaries import total_count, with_interval
from appliance.statistics import binomial_interval

WHO_LIMIT = 0.04
LEAST_JUDGED = 0.5  # of the cells; a share among fewer may say more about which could be judged than about the sample
LEAST_TAILS_JUDGED = 0.25  # of the cells, for a result to be one of whole cells

CLASS_SHARES = {"normal_heads": NORMAL, TAPERED: TAPERED, PYRIFORM: PYRIFORM, SMALL: SMALL, AMORPHOUS: AMORPHOUS}
DEFECT_SHARES = {
    "abnormal_length": "length",
    "abnormal_width": "width",
    "abnormal_ratio": "ratio",
    "abnormal_acrosome": "acrosome",
    "vacuolated": "vacuoles",
    **{name: name for name in MIDPIECE_CRITERIA + TAIL_CRITERIA},
}
_SHARES = (*CLASS_SHARES, *DEFECT_SHARES)
_TALLIES = (
    "count",
    "left_out",
    "tails_judged",
    *(f"{key}_lost" for key in TAIL_CRITERIA),
    "normal_forms_count",
    "normal_forms_undecided",
    *(key + end for key in _SHARES for end in ("_count", "_judged")),
)


def tally(cells: Iterable[tuple[Judgement, bool]], left_out: int, *, is_sized: bool) -> Counter[str]:
    """Each cell comes with whether its tail leaves the picture. Without sizes none is judged to be normal or small."""
    counts = Counter(left_out=left_out)
    for cell, tail_leaves_picture in cells:
        counts["count"] += 1
        if cell.label == UNCLASSIFIED:
            continue
        verdicts = {key: cell.verdicts[name] for key, name in DEFECT_SHARES.items()}
        verdicts |= {
            key: cell.label == name for key, name in CLASS_SHARES.items() if is_sized or name not in (NORMAL, SMALL)
        }
        for key, failed in verdicts.items():
            counts[f"{key}_judged"] += failed is not None
            counts[f"{key}_count"] += bool(failed)
        for key in TAIL_CRITERIA:
            counts[f"{key}_lost"] += verdicts[key] is None and not (tail_leaves_picture or cell.failed(TAIL_CRITERIA))
        if is_sized:
            counts["tails_judged"] += cell.is_normal_in(TAIL_CRITERIA) is not None
            counts["normal_forms_count"] += bool(cell.is_normal_form)
            counts["normal_forms_undecided"] += cell.is_normal_form is None
    return counts


def summarise(counts: Counter[str], settings: SpermSettings) -> Summary:
    summary: Summary = {"count": counts["count"]}
    for key in _SHARES:
        hits, judged = counts[f"{key}_count"], counts[f"{key}_judged"]
        # A tail that was lost inside the picture may well be short or coiled, so beside it "none" is no finding.
        is_known = judged and judged >= LEAST_JUDGED * counts["count"] and (hits or not counts[f"{key}_lost"])
        summary |= with_interval(
            key, (hits / judged, *_interval(hits, counts["count"] - judged, counts["count"])) if is_known else None
        )
    forms = None if summary["normal_heads"] is None else _normal_forms(counts)
    summary |= with_interval("normal_forms", forms)
    summary["who_limit"] = WHO_LIMIT if forms else None
    is_complete = counts["normal_heads_judged"] >= settings.goal
    summary["against_who_limit"] = _against_limit(*forms[1:]) if forms and is_complete else None
    return summary | {key: counts[key] for key in _TALLIES}


def pool(fields: Sequence[Summary], settings: SpermSettings) -> Summary:
    """All cells of all fields. A field whose finds could not be classed brings none to the goal."""
    used = [field for field in fields if field.get(f"{TAPERED}_judged")] or fields
    counts = Counter({key: total_count(used, key) for key in _TALLIES})
    label = {"label": fields[0].get("label")} if len(fields) == 1 else {}
    return summarise(counts, settings) | label | ({} if fields else {"count": None})


def _normal_forms(counts: Counter[str]) -> tuple[float, float, float] | None:
    """An abnormal head settles its cell. A normal one whose tail could not be judged leaves it undecided.

    The estimate takes those to be like the decided ones.
    """
    cells, heads = counts["normal_heads_judged"], counts["normal_heads_count"]
    normal, undecided = counts["normal_forms_count"], counts["normal_forms_undecided"]
    decided = heads - undecided
    if decided < LEAST_JUDGED * heads or counts["tails_judged"] < LEAST_TAILS_JUDGED * cells:
        return None
    estimate = normal / decided * heads / cells if heads else 0.0
    return estimate, *_interval(normal, undecided + counts["count"] - cells, counts["count"])


def _interval(hits: int, unjudged: int, cells: int) -> tuple[float, float]:
    """Holds whatever the unjudged cells are, since a defect may be the very reason that they could not be judged."""
    return binomial_interval(hits, cells)[0], binomial_interval(hits + unjudged, cells)[1]


def _against_limit(low: float, high: float) -> str:
    return "above" if low > WHO_LIMIT else "below" if high < WHO_LIMIT else "too close to tell"
