"""Heads that a taught or imported network found, with their parts, tails and classes as for the default method."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.detected import Detected
from appliance.assays.findings import (
    CUT_BY_THE_EDGE,
    FOUND_AS,
    LEFT_OUT_FOR,
    NOT_THE_MIDDLE_CELL,
    Findings,
    FoundObject,
)
from appliance.assays.sperm.cells import findings_of
from appliance.assays.sperm.criteria import UNCLASSIFIED
from appliance.assays.sperm.net import LARGEST, PREPARE, WORKING_DIAMETER, flattened, parts_of
from appliance.assays.sperm.report import DOUBT
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.trunk import Sight, Trunk
from appliance.imaging.frame import Frame
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines

_NO_OUTLINES = "This model finds boxes and no outlines, so heads are counted but not measured."


def _sight(frame: Frame, settings: SpermSettings) -> Sight:
    return Sight(flattened(frame.eight_bit, crop=settings.crop), lambda _: PREPARE)


TRUNK = Trunk("sperm-net", WORKING_DIAMETER, _sight)


def adopt(frame: Frame, settings: SpermSettings, networks: Sequence[Network], detected: Detected) -> Findings:
    """The finder's labels overrule the criteria, as a reviewer's do."""
    heads, detected = detected.outlined(frame)
    if detected.id_mask is None or not len(heads):
        return _counted_only(frame, settings, heads, detected)
    outliner, classifier = networks
    diameter = WORKING_DIAMETER * (LARGEST if settings.crop else 1.1)
    parts = parts_of(_sight(frame, settings).maps_around(heads, outliner, diameter), heads.ids)
    findings = detected.scored(findings_of(frame, heads, parts, classifier, settings, has_all_parts=True))
    if findings.context[DOUBT]:  # the shipped classifier does not know these cells, so it cannot call any debris
        findings = replace(findings, objects=list(map(_not_debris, findings.objects)))
    labelled = detected.labelled(findings).objects
    return replace(
        findings, objects=[new if new.counted else old for old, new in zip(findings.objects, labelled, strict=True)]
    )


def _counted_only(frame: Frame, settings: SpermSettings, heads: Outlines, detected: Detected) -> Findings:
    middle, objects = heads.middle(), []
    for each, is_cut in zip(detected.as_objects(UNCLASSIFIED), heads.at_edge.tolist(), strict=True):
        counted = each.id == middle if settings.crop else not is_cut
        label = detected.labels[each.id - 1] if detected.labels and counted else UNCLASSIFIED
        reason = {} if counted else {LEFT_OUT_FOR: NOT_THE_MIDDLE_CELL if settings.crop else CUT_BY_THE_EDGE}
        objects.append(replace(each, label=label, counted=counted, measures={FOUND_AS: UNCLASSIFIED, **reason}))
    return Findings(frame.width, frame.height, objects, {DOUBT: _NO_OUTLINES if objects else None}, heads.ids)


def _not_debris(head: FoundObject) -> FoundObject:
    if head.measures.get(LEFT_OUT_FOR) != "debris":
        return head
    return replace(
        head, counted=True, measures={key: value for key, value in head.measures.items() if key != LEFT_OUT_FOR}
    )
