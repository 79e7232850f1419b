"""Nuclei that a taught or imported network found, measured as the default method's are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.chromatin import steady
from appliance.assays.chromatin.measures import LEUKOCYTE, WITHHELD_FOR
from appliance.assays.chromatin.measuring import measure_nuclei
from appliance.assays.chromatin.net import CROP_SIZE, IS_LEUKOCYTE, WORKING_DIAMETER
from appliance.assays.chromatin.settings import ChromatinSettings
from appliance.assays.detected import BOX_ONLY, Detected
from appliance.assays.findings import LEFT_OUT_FOR, Findings, FoundObject
from appliance.assays.trunk import Sight, Trunk, density_sight
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines

_FIELD_DIAMETER = 0.9 * WORKING_DIAMETER  # as the default method shows small nuclei


def _sight(frame: Frame, settings: ChromatinSettings) -> Sight:
    return density_sight(frame.eight_bit)


TRUNK = Trunk("chromatin-net", _FIELD_DIAMETER, _sight)


def adopt(frame: Frame, settings: ChromatinSettings, networks: Sequence[Network], detected: Detected) -> Findings:
    outlines, detected = detected.outlined(frame)
    if detected.labels:
        is_leukocyte = np.array(detected.labels) == LEUKOCYTE
    else:
        is_leukocyte = _leukocytes(frame, settings, networks[0], outlines)
    findings = detected.scored(
        measure_nuclei(
            frame, outlines, is_leukocyte, method="net", find_granules=steady.find_granules, crop=settings.crop
        )
    )
    if detected.id_mask is not None:
        return findings
    # An ellipse takes in cytoplasm and leaves out the nucleus's rim, and every measure would show it.
    return replace(findings, objects=list(map(_unmeasured, findings.objects)), parts_mask=None, levels_mask=None)


def _leukocytes(frame: Frame, settings: ChromatinSettings, network: Network, outlines: Outlines) -> Array:
    if not len(outlines):
        return np.zeros(0, bool)
    diameter = WORKING_DIAMETER * CROP_SIZE if settings.crop else _FIELD_DIAMETER
    is_leukocyte: Array = _sight(frame, settings).middles(outlines, network, diameter)[:, IS_LEUKOCYTE] > 127
    return is_leukocyte


def _unmeasured(found: FoundObject) -> FoundObject:
    return found if LEFT_OUT_FOR in found.measures else replace(found, measures={WITHHELD_FOR: BOX_ONLY})
