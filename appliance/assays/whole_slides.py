"""What an assay declares so that it can be run on a whole slide, which is too large to be one frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from appliance.assays.findings import Findings, Value
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network

SettingsT = TypeVar("SettingsT")
Measured: TypeAlias = tuple[dict[str, Value], list[float] | None]  # an object's further measures, and its features


@dataclass(frozen=True)
class SlideSteps(Generic[SettingsT]):
    """They stand in for the `find` of each of the assay's methods, and are handed that method's networks.

    `outline` sees an overview of the slide, and gives an id mask and a parts mask. Its measures that end in `_px`
    are lengths. `measure` sees one object's box, wider by `margin` of its shorter side, and the object's own parts;
    it gives no length in pixels. It is not asked about an object whose measure `skip_if` is true.
    Both run in other processes too, so they must be a module's own functions. `things` names the objects.
    """

    outline: Callable[[Frame, SettingsT, Sequence[Network]], Findings]
    overview_um_per_px: float
    measure: Callable[[Frame, Array, SettingsT, Sequence[Network]], Measured]
    detail_um_per_px: float
    margin: float
    skip_if: str
    feature_names: Sequence[str]
    things: str
