"""A sample's stage frequencies beside the published ones, and its tubules' measures by stage."""

from collections import Counter
from collections.abc import Sequence

from appliance.assays.findings import FoundObject, Value
from appliance.assays.own_classes import counts_as
from appliance.assays.presentation import PooledField, Table
from appliance.assays.summaries import mean_of
from appliance.assays.teaching import PERSON
from appliance.assays.testis.report import CELLS, IN_MEANS, LENGTHS
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.stages import GROUP_OF, GROUPS, MIDDLE_STAGES, PUBLISHED_SHARES, SPAN_OF, UNSPLIT, stage_of
from appliance.assays.testis.staging import STAGING
from appliance.statistics import binomial_interval

_COLUMNS = ("Stage", "Tubules", "Share (%)", "95% interval (%)", "Xu et al. 2021 (%)")


def study(fields: Sequence[PooledField], settings: TestisSettings) -> list[Table]:
    tubules = [each for field in fields for each in field.report.objects if each.counted]
    frequencies = _frequencies(tubules)
    return [frequencies, _by_group(tubules)] if frequencies.rows else [frequencies]


def _frequencies(tubules: Sequence[FoundObject]) -> Table:
    stages = Counter(stage for each in tubules if (stage := stage_of(each)))
    staged = stages.total()
    if not staged:
        return Table("Stage frequencies", _COLUMNS, [], "No tubule is staged yet. Suggestions count once confirmed.")

    def row(title: str, members: Sequence[str], *, is_known: bool = True) -> tuple[Value, ...]:
        count = sum(stages[each] for each in members)
        low, high = binomial_interval(count, staged)
        share = (round(100 * count / staged, 1), f"{100 * low:.1f} to {100 * high:.1f}") if is_known else (None, None)
        return title, count, *share, round(100 * sum(PUBLISHED_SHARES.get(each, 0) for each in members), 1)

    rows = [
        row(f"{group.capitalize()} ({SPAN_OF[group]})", [stage for stage in GROUP_OF if GROUP_OF[stage] == group])
        for group in GROUPS
    ]
    rows[2:2] = [row(stage, [stage], is_known=not stages[UNSPLIT]) for stage in MIDDLE_STAGES]
    notes = [f"Staged: {staged} of {len(tubules)} tubules."]
    if taught := sum(STAGING.staged_by(each) not in (None, PERSON) for each in tubules):
        notes.append(f"A taught method staged {taught} of them, and a person {staged - taught}.")
    if staged < len(tubules):
        notes.append("The shares are of those alone, and are biased if some stages were staged more readily.")
    if stages[UNSPLIT]:
        notes.append(f"The middle stages have no shares until every middle tubule is split ({stages[UNSPLIT]} to go).")
    notes.append("The published shares are of 2,314 tubules from normal C57BL/6 mice.")
    return Table("Stage frequencies", _COLUMNS, rows, " ".join(notes))


def _by_group(tubules: Sequence[FoundObject]) -> Table:
    titles = {f"{key}_um": f"{title} (µm)" for key, title in LENGTHS.items()} | CELLS

    def row(group: str) -> tuple[Value, ...]:
        own = [each.measures for each in tubules if counts_as(each) == group and each.measures.get(IN_MEANS)]
        return group.capitalize(), len(own), *(mean_of(own, key, 1) for key in titles)

    note = "Means of the tubules in cross-section. Cells are nuclei seen in one section."
    return Table("Tubules by stage group", ("Group", "Tubules", *titles.values()), [row(each) for each in GROUPS], note)
