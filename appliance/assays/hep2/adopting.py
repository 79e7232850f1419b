"""Cells that a taught or imported network found, classed and graded as the default method's are."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.detected import Detected
from appliance.assays.findings import FOUND_AS, Findings, FoundObject
from appliance.assays.hep2.cells import findings_of
from appliance.assays.hep2.classing import Classifier
from appliance.assays.hep2.labels import UNCLASSIFIED
from appliance.assays.hep2.light import SEEN_AS
from appliance.assays.hep2.plane import antibody_plane
from appliance.assays.hep2.settings import Hep2Settings
from appliance.assays.trunk import Sight, Trunk
from appliance.imaging.depth import finite
from appliance.imaging.frame import Frame
from appliance.vision.fluorescence import WORKING_DIAMETER, preparer
from appliance.vision.network import Network


def _sight(frame: Frame, settings: Hep2Settings) -> Sight:
    return Sight(finite(antibody_plane(frame, settings)), preparer)


TRUNK = Trunk("hep2-net", WORKING_DIAMETER, _sight)


def adopt(frame: Frame, settings: Hep2Settings, networks: Sequence[Network], detected: Detected) -> Findings:
    """A cell's score stays that of its pattern."""
    outlines, detected = detected.outlined(frame)
    findings = findings_of(antibody_plane(frame, settings), outlines, Classifier(*networks[1:]), settings)
    objects = findings.objects
    if detected.id_mask is None:
        objects = [replace(each, measures=each.measures | {"area_px": None}) for each in objects]
    if detected.labels:
        rows = [(outlines.middle() or 1) if settings.crop else each.id for each in objects]
        objects = [_seen_as(each, detected.labels[row - 1]) for each, row in zip(objects, rows, strict=True)]
    return replace(findings, objects=objects)


def _seen_as(cell: FoundObject, label: str) -> FoundObject:
    """Too dark a field names no pattern, whichever network saw one."""
    shown = UNCLASSIFIED if cell.label == UNCLASSIFIED else label
    return replace(cell, label=shown, measures=cell.measures | {SEEN_AS: label, FOUND_AS: shown})
