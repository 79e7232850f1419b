"""A field whose objects are known, whether from review or from a labelled folder."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.imaging.frame import Array, Frame

MERGED = "merged"  # a measure, true of an outline that holds several objects


@dataclass(frozen=True)
class LabelledField:
    """Pixels and masks are read when asked for, as a lab's fields do not fit in memory together.

    Fields of one `group` come from one specimen. `pixels_sha256` tells a picture that a model learnt from.
    With `is_complete`, whatever is not among `objects` is background; without, only their classes are known.
    `id_mask` gives None where there are boxes alone. `settings` are those that the field is analysed under.
    An object's label is empty where its class is not known. `label` is the class of a cut-out cell, or of all the
    cells of a field, which may then have no `objects`. A whole slide has no `frame` to read.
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
    label: str = ""
    is_cut_out: bool = False
    is_slide: bool = False


def pixels_sha256(frame: Frame) -> str:
    """Of the pixels, not the file: the same picture saved in two formats is still one picture."""
    return hashlib.sha256(np.ascontiguousarray(frame.pixels).data).hexdigest()
