"""Nuclei that a taught or imported network found, measured as the default method's are."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.assays.detected import Detected
from appliance.assays.findings import Findings
from appliance.assays.nuclei.channel import fluorescent_channels
from appliance.assays.nuclei.measuring import findings_of
from appliance.assays.nuclei.settings import NucleiSettings
from appliance.assays.trunk import Sight, Trunk
from appliance.imaging.depth import finite
from appliance.imaging.frame import Frame
from appliance.vision.fluorescence import WORKING_DIAMETER, preparer
from appliance.vision.network import Network


def _sight(frame: Frame, settings: NucleiSettings) -> Sight:
    channels, channel = fluorescent_channels(frame, settings.channel)
    return Sight(finite(channels[channel]), preparer)


TRUNK = Trunk("nuclei-net", WORKING_DIAMETER, _sight)


def adopt(frame: Frame, settings: NucleiSettings, networks: Sequence[Network], detected: Detected) -> Findings:
    channels, channel = fluorescent_channels(frame, settings.channel)
    outlines, detected = detected.outlined(frame)
    findings = detected.labelled(detected.scored(findings_of(channels, channel, outlines, frame.channels)))
    if detected.id_mask is not None:
        return findings
    # An ellipse has neither the nucleus's shape nor just its pixels.
    return replace(findings, objects=[replace(each, measures={"outlined": False}) for each in findings.objects])
