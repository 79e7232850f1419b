"""How far replicates of one suspension scatter."""

from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.exports.validation.estimates import Scatter, scatter_of
from appliance.exports.validation.readings import Reading, read_samples

FEWEST, ADVISED = 3, 10
FEWEST_EXPECTED = 5  # objects in a replicate, for the test against chance to hold


@dataclass(frozen=True)
class Repeatability:
    """Where there is no `scatter`, `advice` says why."""

    readings: list[Reading]
    scatter: Scatter | None
    advice: list[str]


def repeatability(db: Database, assay: Assay[Any], ids: list[int]) -> Repeatability:
    readings, obstacles = read_samples(db, assay, sorted(ids))
    counts = [each.count or 0 for each in readings]
    if len(ids) < FEWEST:
        obstacles.append(f"A CV needs {FEWEST} replicates. Add at least {FEWEST - len(ids)} more.")
    if not obstacles and (0 in counts or sum(counts) < FEWEST_EXPECTED * len(counts)):
        obstacles.append("Too few objects were counted for a CV. Add fields to the samples, or use denser ones.")
    if obstacles:
        return Repeatability(readings, None, obstacles)
    advice = []
    if len(ids) < ADVISED:
        advice.append(f"The CV is uncertain with fewer than {ADVISED} replicates. Add {ADVISED - len(ids)} more.")
    if len({each.operator for each in readings}) > 1:
        advice.append("The operators differ, so the CV also holds the differences between them.")
    return Repeatability(readings, scatter_of([each.value or 0.0 for each in readings], counts), advice)
