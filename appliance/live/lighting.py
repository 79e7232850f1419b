"""How exposure is judged in fluorescence, where advice about the lamp and the flat field do not hold."""

from dataclasses import dataclass
from typing import Any

from appliance.assays.declaration import Assay
from appliance.imaging.exposure import MOSTLY_CLIPPED, SOME_CLIPPED, Exposure, measure_exposure
from appliance.imaging.frame import Array


@dataclass(frozen=True)
class DarkGround(Exposure):
    """It can be too bright, but never too dark: how dim it is may be the finding."""

    @property
    def is_usable(self) -> bool:
        return self.clipped <= MOSTLY_CLIPPED

    @property
    def warning(self) -> str | None:
        return super().warning if self.clipped > SOME_CLIPPED else None


def exposure_for(assay: Assay[Any], pixels: Array) -> Exposure:
    """`pixels` are the camera's own."""
    exposure = measure_exposure(pixels)
    return DarkGround(exposure.level, exposure.clipped) if assay.fluorescence else exposure
