"""A field whose objects are known, whether from review or from a labelled folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from appliance.assays.findings import FoundObject
from appliance.imaging.frame import Array, Frame


@dataclass(frozen=True)
class LabelledField:
    """Pixels and masks are read when asked for, as a lab's fields do not fit in memory together.

    Fields of one `group` come from one specimen. `pixels_sha256` tells a picture that a model learnt from.
    With `is_complete`, whatever is not among `objects` is background; without, only their classes are known.
    `id_mask` gives None where there are boxes alone. `settings` are those that the field is analysed under.
    """

    name: str
    group: str
    pixels_sha256: str
    objects: list[FoundObject]
    is_complete: bool
    settings: Mapping[str, object]
    frame: Callable[[], Frame]
    id_mask: Callable[[], Array | None]
    result_id: int | None = None
