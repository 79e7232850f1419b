"""The chromatin assay's declaration."""

from collections.abc import Sequence

from appliance.assays.chromatin import paper, reference, steady
from appliance.assays.chromatin.adopting import TRUNK, adopt
from appliance.assays.chromatin.granules import LEVELS, USUAL_LEVEL
from appliance.assays.chromatin.measures import LEUKOCYTE, MAIN, NUCLEUS, OF_GRANULES, Measure
from appliance.assays.chromatin.measuring import GranuleFinder, measure_nuclei
from appliance.assays.chromatin.report import pool, report
from appliance.assays.chromatin.settings import ChromatinSettings
from appliance.assays.chromatin.study import study
from appliance.assays.chromatin.teaching import CLASSING
from appliance.assays.chromatin.unusual import unusualness
from appliance.assays.chromatin.upright import find_nuclei_upright
from appliance.assays.declaration import Assay, Label, Method, Quantity
from appliance.assays.findings import Findings
from appliance.assays.presentation import Distribution, Gallery, Levels, Reference
from appliance.imaging.frame import Frame
from appliance.vision.network import Network

_GRANULE_COLOUR = "#ffd600"
_HEADLINES = {"granules", "granule_area_um2", "nearest_um", "eccentricity"}


def _method(name: str, description: str, find_granules: GranuleFinder) -> Method[ChromatinSettings]:
    def find(frame: Frame, settings: ChromatinSettings, networks: Sequence[Network]) -> Findings:
        outlines, is_leukocyte = find_nuclei_upright(frame, networks[0], crop=settings.crop)
        return measure_nuclei(
            frame, outlines, is_leukocyte, method=name, find_granules=find_granules, crop=settings.crop
        )

    return Method(description, ("chromatin-net",), find)


def _in_both_units(measures: Sequence[Measure]) -> dict[str, tuple[str, str]]:
    """Each key's title and unit. A result has values in micrometres or in pixels, never both."""
    return {each.key(in_um=in_um): (each.title, each.unit(in_um=in_um)) for in_um in (True, False) for each in measures}


CHROMATIN = Assay(
    name="chromatin",
    title="Chromatin pattern",
    settings=ChromatinSettings,
    labels=(Label(NUCLEUS, "#00c853", "nuclei"), Label(LEUKOCYTE, "#9e9e9e", "leukocytes")),
    quantities=(
        Quantity("count", "Nuclei", "count", headline=True),
        Quantity("measured", "Nuclei with granule measures", "count"),
        *(
            Quantity(key, title, "decimal", unit, headline=key in _HEADLINES)
            for key, (title, unit) in _in_both_units(MAIN).items()
        ),
        Quantity("leukocytes", "Leukocytes", "count"),
        Quantity("measured_by", "Measured by method", "text"),
        Quantity("measured_at_um_per_px", "Measured at", "decimal", "µm/px"),
    ),
    methods={
        "net": _method("net", "Dark round spots, graded so that the counts are steady.", steady.find_granules),
        "paper": _method("paper", "Tang's fuzzy c-means, with its five darkest clusters.", paper.find_granules),
    },
    report=report,
    pool=pool,
    required_settings={},
    method_settings=("crop",),
    parts=(Label(NUCLEUS, "#00b8ff"), Label("granule", _GRANULE_COLOUR)),
    levels=Levels("Sensitivity", len(LEVELS), USUAL_LEVEL, _GRANULE_COLOUR, tuple(_in_both_units(OF_GRANULES))),
    galleries=(Gallery("Most unusual first", (NUCLEUS,), unusualness, caption=("granules", "area_um2", "area_px")),),
    distributions=tuple(Distribution(key, title, unit) for key, (title, unit) in _in_both_units(MAIN).items()),
    study=study,
    reference=Reference(reference.build, reference.compare),
    adopt=adopt,
    trunk=TRUNK,
    classing=CLASSING,
)
