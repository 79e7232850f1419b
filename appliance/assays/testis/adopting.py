"""Tubules that a taught or imported network found, measured and staged as the default method's are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.detected import BOX_ONLY, Detected
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.teaching import NOT_STAGED_FOR, STAGE, STAGEABLE, SUGGESTED_STAGE
from appliance.assays.testis.doubts import CUT
from appliance.assays.testis.edges import within_stop
from appliance.assays.testis.net import WORKING_DIAMETER, parts_of
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.steps import tubule_findings, with_cells
from appliance.assays.trunk import Sight, Trunk, density_sight
from appliance.imaging.frame import Frame
from appliance.vision.network import Network

_LUMEN_SIZE = 1.5  # in working diameters; a narrow lumen gains from more pixels


def _sight(frame: Frame, settings: TestisSettings) -> Sight:
    return density_sight(within_stop(frame.eight_bit)[0])


TRUNK = Trunk("testis-net", WORKING_DIAMETER, _sight)


def adopt(frame: Frame, settings: TestisSettings, networks: Sequence[Network], detected: Detected) -> Findings:
    tubules, detected = detected.outlined(frame)
    pixels, stop = within_stop(frame.eight_bit)
    if detected.id_mask is None or not len(tubules):
        found = tubule_findings(frame, pixels, stop, tubules, np.zeros(tubules.ids.shape, np.uint8))
        found = replace(found, objects=list(map(_unmeasured, found.objects)), parts_mask=None)
    else:
        maps = density_sight(pixels).maps_around(tubules, networks[0], _LUMEN_SIZE * WORKING_DIAMETER)
        found = tubule_findings(frame, pixels, stop, tubules, parts_of(maps, tubules.ids))
        found = with_cells(found, frame, settings, networks)
    return detected.labelled(detected.scored(found))


def _unmeasured(tubule: FoundObject) -> FoundObject:
    kept = {key: tubule.measures[key] for key in (CUT, STAGE, SUGGESTED_STAGE, STAGEABLE)}
    return replace(tubule, measures=kept | {NOT_STAGED_FOR: BOX_ONLY})
