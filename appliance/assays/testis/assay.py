"""The testis assay's declaration."""

from appliance.assays.declaration import Assay, Label, Method, Quantity
from appliance.assays.presentation import Distribution, Gallery
from appliance.assays.teaching import NOT_STAGED_FOR, STAGE, SUGGESTED_STAGE, Classing
from appliance.assays.testis.adopting import TRUNK, adopt
from appliance.assays.testis.report import CELLS, LENGTHS, pool, report
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.stages import EARLY, GROUPS, LATE, MIDDLE, SPAN_OF, UNSTAGED
from appliance.assays.testis.staging import STAGING
from appliance.assays.testis.steps import MODELS, SLIDE_STEPS, find
from appliance.assays.testis.study import study

_LENGTHS = [
    (f"{key}_{end}", title, unit) for end, unit in (("um", "µm"), ("px", "px")) for key, title in LENGTHS.items()
]
_TITLES = {group: f"{group.capitalize()} ({SPAN_OF[group]})" for group in GROUPS}

TESTIS = Assay(
    name="testis",
    title="Mouse testis",
    settings=TestisSettings,
    labels=(Label(EARLY, "#00c853"), Label(MIDDLE, "#ffab00"), Label(LATE, "#2979ff"), Label(UNSTAGED, "#9e9e9e")),
    quantities=(
        Quantity("count", "Tubules", "count", headline=True),
        Quantity("staged", "Staged", "count", headline=True),
        *(Quantity(group, title, "count") for group, title in _TITLES.items()),
        Quantity(UNSTAGED, "Unstaged", "count"),
        *(Quantity(f"{group}_share", f"{group.capitalize()}, of staged", "share", interval=True) for group in GROUPS),
        *(Quantity(key, title, "decimal", unit, headline=unit == "µm") for key, title, unit in _LENGTHS),
        Quantity("lumen_share", "Lumen", "share"),
        Quantity("roundness", "Roundness", "decimal"),
        *(Quantity(key, title, "decimal", "a tubule") for key, title in CELLS.items()),
        Quantity("measured", "Tubules in the means", "count"),
        Quantity("with_cells", "Of those, with cells counted", "count"),
        Quantity("oblique", "Oblique", "count"),
        Quantity("cut", "Cut by the edge", "count"),
        Quantity("not_tubules", "Outlines not taken for tubules", "count"),
    ),
    methods={"net": Method("Outlines tubules, finds their germ cells and suggests stages.", MODELS, find)},
    report=report,
    pool=pool,
    required_settings={},
    parts=(Label("epithelium", "#00b8ff"), Label("lumen", "#ffd600")),
    galleries=(
        *(Gallery(title, (group,), caption=(STAGE, "diameter_um")) for group, title in _TITLES.items()),
        Gallery("Unstaged", (UNSTAGED,), caption=(SUGGESTED_STAGE, "evidence", NOT_STAGED_FOR)),
    ),
    distributions=(*(Distribution(*each) for each in _LENGTHS), Distribution("lumen_share", "Lumen share")),
    study=study,
    staging=STAGING,
    classing=Classing(usually=UNSTAGED),
    whole_slides=SLIDE_STEPS,
    adopt=adopt,
    trunk=TRUNK,
)
