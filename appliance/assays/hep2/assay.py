"""The HEp-2 assay's declaration."""

from collections.abc import Sequence

from appliance.assays.declaration import Assay, Method, Quantity
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hep2.adopting import TRUNK, adopt
from appliance.assays.hep2.cells import findings_of
from appliance.assays.hep2.classing import Classifier
from appliance.assays.hep2.grading import control_failure
from appliance.assays.hep2.labels import LABELS, MITOTIC, NEGATIVE, PATTERNS
from appliance.assays.hep2.plane import antibody_plane
from appliance.assays.hep2.report import pool, report
from appliance.assays.hep2.settings import Hep2Settings
from appliance.assays.hep2.teaching import CLASSING
from appliance.assays.presentation import Controls, Distribution, Gallery, Goal
from appliance.imaging.frame import Frame
from appliance.vision.fluorescence import find_nuclei
from appliance.vision.network import Network

_CLASSIFIERS = ("hep2-patterns", "hep2-texture")


def _find_with_network(frame: Frame, settings: Hep2Settings, networks: Sequence[Network]) -> Findings:
    outliner, *classifiers = networks
    plane = antibody_plane(frame, settings)
    return findings_of(plane, find_nuclei(plane, outliner, crop=settings.crop), Classifier(*classifiers), settings)


def _find_as_published(frame: Frame, settings: Hep2Settings, networks: Sequence[Network]) -> Findings:
    # Imported here because its libraries are slow to load and the default method needs none of them.
    from appliance.assays.hep2.paper.segment import find_nuclei as find_by_watershed

    plane = antibody_plane(frame, settings)
    return findings_of(plane, find_by_watershed(plane), Classifier(*networks), settings)


def _surest(cells: Sequence[FoundObject]) -> list[float]:
    return [each.score for each in cells]


HEP2 = Assay(
    name="hep2",
    title="HEp-2 immunofluorescence",
    settings=Hep2Settings,
    labels=LABELS,
    quantities=(
        Quantity("label", "Pattern", "text", headline=True),
        Quantity("icap", "ICAP code", "text", headline=True),
        Quantity("intensity", "Intensity", "text", headline=True),
        Quantity("signal", "Signal", "decimal", headline=True),
        Quantity("count", "Cells", "count"),
        Quantity(MITOTIC, "Mitotic cells", "count"),
        Quantity("agreement", "Cells with the pattern", "share"),
        Quantity("second_pattern", "Second pattern", "text"),
        Quantity("compartment", "Compartment", "text"),
    ),
    methods={
        "net": Method(
            "A network that outlines nuclei in any pattern.", ("hep2-net", *_CLASSIFIERS), _find_with_network
        ),
        "paper": Method("Tonti's adaptive marker-controlled watershed.", _CLASSIFIERS, _find_as_published),
    },
    report=report,
    pool=pool,
    required_settings={},
    method_settings=("channel", "bit_depth", "crop"),
    fluorescence=True,
    goal=Goal("count", "goal"),
    galleries=(
        Gallery("Mitotic cells", (MITOTIC,), _surest, caption=("signal",)),
        Gallery("Interphase cells", tuple(PATTERNS), _surest, caption=("signal",)),
    ),
    distributions=(Distribution("signal", "Signal of each cell"),),
    controls=Controls(
        signal="signal",
        negative="negative_control",
        positive="positive_control",
        grade="intensity",
        pattern="label",
        patterns=(NEGATIVE, *PATTERNS),
        failure=control_failure,
    ),
    adopt=adopt,
    trunk=TRUNK,
    classing=CLASSING,
)
