"""The nuclei assay's declaration."""

from collections.abc import Sequence

from appliance.assays.declaration import Assay, Label, Method, Quantity
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.nuclei.adopting import TRUNK, adopt
from appliance.assays.nuclei.channel import fluorescent_channels
from appliance.assays.nuclei.measuring import NUCLEUS, findings_of
from appliance.assays.nuclei.report import CHANNELS, pool, report
from appliance.assays.nuclei.settings import NucleiSettings
from appliance.assays.presentation import Distribution, Gallery
from appliance.imaging.frame import Frame
from appliance.vision.fluorescence import find_nuclei
from appliance.vision.network import Network


def _find_with_network(frame: Frame, settings: NucleiSettings, networks: Sequence[Network]) -> Findings:
    channels, channel = fluorescent_channels(frame, settings.channel)
    return findings_of(channels, channel, find_nuclei(channels[channel], networks[0], crop=False), frame.channels)


def _least_solid(nuclei: Sequence[FoundObject]) -> list[float]:
    """Merged and broken outlines come first."""
    return [-float(each.measures.get("solidity") or 1) for each in nuclei]


NUCLEI = Assay(
    name="nuclei",
    title="Fluorescent nuclei",
    settings=NucleiSettings,
    labels=(Label(NUCLEUS, "#ffd600", "nuclei"),),
    quantities=(
        Quantity("count", "Nuclei counted", "count", headline=True),
        Quantity("area_um2", "Mean area", "decimal", "µm²", headline=True),
        Quantity("diameter_um", "Mean diameter", "decimal", "µm"),
        Quantity("area_px", "Mean area in pixels", "decimal", "px"),
        Quantity("diameter_px", "Mean diameter in pixels", "decimal", "px"),
        Quantity("eccentricity", "Mean eccentricity", "decimal"),
        Quantity("roundness", "Mean roundness", "decimal"),
        Quantity("solidity", "Mean solidity", "decimal"),
        *(Quantity(f"intensity_{name}", f"Mean intensity, {title}", "decimal") for name, title in CHANNELS.items()),
        *(Quantity(f"background_{name}", f"Background, {title}", "decimal") for name, title in CHANNELS.items()),
        Quantity("measured", "Whole nuclei measured", "count"),
        Quantity("channel", "Nuclear channel", "text"),
        Quantity("channels", "Channels", "text"),
    ),
    methods={"net": Method("A small network that outlines nuclei of any size.", ("nuclei-net",), _find_with_network)},
    report=report,
    pool=pool,
    required_settings={},
    method_settings=("channel",),
    fluorescence=True,
    adopt=adopt,
    trunk=TRUNK,
    galleries=(Gallery("Nuclei, least regular first", rank=_least_solid, caption=("area_um2", "solidity")),),
    distributions=(
        Distribution("area_um2", "Area", "µm²"),
        Distribution("area_px", "Area in pixels", "px"),
        Distribution("eccentricity", "Eccentricity"),
        *(Distribution(f"intensity_{name}", f"Intensity, {title}") for name, title in CHANNELS.items()),
    ),
)
