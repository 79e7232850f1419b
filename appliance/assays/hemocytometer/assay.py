"""The hemocytometer assay's declaration."""

from collections.abc import Sequence
from functools import partial

from appliance.assays.declaration import Assay, Label, Method, Quantity, Sampling, SizeGate
from appliance.assays.findings import Findings
from appliance.assays.hemocytometer.adopting import TRUNK, adopt
from appliance.assays.hemocytometer.calibration import calibrate
from appliance.assays.hemocytometer.doubts import UNCLEAR, signs_in
from appliance.assays.hemocytometer.net.detector import find_cells, typical_diameter
from appliance.assays.hemocytometer.report import ASSUMED_DIAMETER, report
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.assays.hemocytometer.summary import pool
from appliance.assays.hemocytometer.teaching import CLASSING
from appliance.chambers import CHAMBERS
from appliance.imaging.frame import Frame
from appliance.vision.beside import beside
from appliance.vision.network import Network

_ZOOM = "zoom"  # a key of the context: where the network's search for the cells' size ended


def _find_with_network(frame: Frame, settings: HemocytometerSettings, networks: Sequence[Network]) -> Findings:
    pixels = frame.eight_bit
    # The ruling is found meanwhile, on the core that the network leaves idle between its runs.
    with beside(partial(survey, pixels)) as surveyed:
        found = find_cells(frame, networks[0], settings.dye, (frame.earlier or {}).get(_ZOOM))
    scene = surveyed()
    context = scene.to_json() | signs_in(pixels, scene, found.objects) | {UNCLEAR: found.is_unclear, _ZOOM: found.zoom}
    return Findings(frame.width, frame.height, found.objects, context)


def _by_the_ruling(frame: Frame, settings: HemocytometerSettings) -> float | None:
    chamber = CHAMBERS[settings.chamber] if settings.chamber else None
    return calibrate(survey(frame.eight_bit).grid, chamber, None, None).um_per_px


def _find_as_published(frame: Frame, settings: HemocytometerSettings, networks: Sequence[Network]) -> Findings:
    # Imported here because its libraries are slow to load and the default method needs none of them.
    from appliance.assays.hemocytometer.paper.detector import find_cells as find_by_sliding_window

    classifier, network = networks
    diameter = typical_diameter(frame, network)
    cells = [] if diameter is None else find_by_sliding_window(frame, classifier, diameter)
    scene = survey(frame.eight_bit)
    context = scene.to_json() | signs_in(frame.eight_bit, scene, cells) | {ASSUMED_DIAMETER: diameter}
    return Findings(frame.width, frame.height, cells, context)


HEMOCYTOMETER = Assay(
    name="hemocytometer",
    title="Cell count",
    settings=HemocytometerSettings,
    labels=(Label("live", "#00c853"), Label("dead", "#ff3d71"), Label("cell", "#00b8ff"), Label("debris", "#9e9e9e")),
    quantities=(
        Quantity("cells_per_ml", "Concentration", "scientific", "cells/mL", interval=True, headline=True),
        Quantity("viability", "Viability", "share", interval=True, headline=True),
        Quantity("count", "Cells counted", "count", headline=True),
        Quantity("live", "Live", "count"),
        Quantity("dead", "Dead", "count"),
        Quantity("live_cells_per_ml", "Live concentration", "scientific", "cells/mL", interval=True),
        Quantity("area_mm2", "Counted area", "decimal", "mm²"),
        Quantity("counted_in", "Counted in", "text"),
        Quantity("diameter_um", "Mean diameter", "decimal", "µm"),
        Quantity("diameter_px", "Mean diameter in pixels", "decimal", "px"),
        Quantity("in_clumps", "In clumps", "share"),
    ),
    methods={
        "net": Method("A small network that finds cells of any size.", ("hemocytometer-net",), _find_with_network),
        "paper": Method(
            "Özkan's pipeline: edge density, a sliding window, HOG and an SVM.",
            ("hemocytometer-paper", "hemocytometer-net"),
            _find_as_published,
        ),
    },
    report=report,
    pool=pool,
    required_settings={"chamber": "improved-neubauer", "dilution": 2},
    sampling=Sampling(count="count", extent="area_mm2", concentrations=("live_cells_per_ml", "cells_per_ml")),
    size_gate=SizeGate("diameter_um", "Diameter, µm", low="min_diameter_um", high="max_diameter_um"),
    movable_area=True,
    adopt=adopt,
    trunk=TRUNK,
    ruler=_by_the_ruling,
    classing=CLASSING,
)
