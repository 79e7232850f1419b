"""Which results were measured alike, and so may be pooled or compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from appliance.assays.findings import Summary
from appliance.imaging.frame import LIKE_PIXEL_SIZES


@dataclass(frozen=True)
class Optics:
    um_per_px: float | None
    method: str

    @classmethod
    def of(cls, summary: Summary) -> "Optics":
        size = summary["measured_at_um_per_px"]
        return cls(None if size is None else float(size), str(summary["measured_by"]))

    def __str__(self) -> str:
        size = "an unknown pixel size" if self.um_per_px is None else f"{self.um_per_px:.3g} µm a pixel"
        return f"method {self.method} at {size}"


def are_alike(optics: Sequence[Optics]) -> bool:
    sizes = [each.um_per_px for each in optics if each.um_per_px is not None]
    same_size = not sizes or (len(sizes) == len(optics) and max(sizes) <= LIKE_PIXEL_SIZES * min(sizes))
    return same_size and len({each.method for each in optics}) <= 1


def mismatch(summaries: Sequence[Summary]) -> str | None:
    """Why these fields' measures cannot be pooled, if so. A field with no nucleus has none."""
    optics = [Optics.of(each) for each in summaries if each["count"]]
    if are_alike(optics):
        return None
    kinds = "; ".join(dict.fromkeys(map(str, optics)))
    return f"the fields were not measured alike ({kinds}); leave out the odd ones, or make a sample of each kind"
