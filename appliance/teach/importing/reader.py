"""What the readers of all kinds of output share."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from appliance.assays.detected import Detected
from appliance.errors import RefusalError
from appliance.imaging.frame import Array
from appliance.teach.importing.description import OBJECT, Description, MisfitError, shape_in_words
from appliance.teach.importing.steps import as_planes, processed
from appliance.teach.importing.tiling import Span

MOST_OBJECTS = 50_000
_GRIDS = (1, 2, 4, 8, 16, 32)

Window = tuple[Span, Span]  # rows and columns
Shape = tuple[int, int]  # height and width


class CrowdedError(RefusalError):
    """A network sees more in a picture than can be counted."""


class Reader(Protocol):
    """It is made for a picture as the network sees it, and given the outputs for each window."""

    def __init__(self, description: Description, shape: Shape) -> None: ...

    def take(self, outputs: list[Array], window: Window) -> None: ...

    def detected(self, frame: Shape) -> Detected: ...


def owned_map(
    description: Description, outputs: Sequence[Array], place: int, window: Window
) -> tuple[Array, Shape, tuple[slice, slice]]:
    """The part of an output that the window owns, its grid, and where that part lies in the whole picture's map."""
    output = description.outputs[min(place, len(description.outputs) - 1)]
    planes = as_planes(outputs[place], output.axes)
    seen = [each.length - 2 * each.cropped for each in window]
    down, across = (whole / max(part, 1) for whole, part in zip(seen, planes.shape[1:], strict=True))
    if down not in _GRIDS or across not in _GRIDS or not planes.size:
        lengths = {"1": 1, "c": "channels", "y": seen[0], "x": seen[1]}
        raise MisfitError(
            "output",
            f"expected a map of {shape_in_words(tuple(lengths[each] for each in output.axes))}, or of a half, a "
            f"quarter and so on of that height and width, found {shape_in_words(outputs[place].shape)}",
        )
    grid = int(down), int(across)
    (rows, whole_rows), (columns, whole_columns) = window[0].cells(grid[0]), window[1].cells(grid[1])
    return processed(finite(planes[:, rows, columns]), output.steps), grid, (whole_rows, whole_columns)


def finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise MisfitError("normalise", "the network answers with values that are no numbers (NaN or infinity)")
    return values


def check_chances(values: Array, key: str, cure: str) -> None:
    if values.size and not -0.01 <= values.min() <= values.max() <= 1.01:
        found = f"{values.min():.3g} to {values.max():.3g}"
        raise MisfitError(key, f"expected probabilities from 0 to 1, found {found}; {cure}")


def check_channels(description: Description, found: int, shape: tuple[int, ...]) -> None:
    if found != (count := len(description.meanings)):
        cure = '; name each, as in labels = ["background", "object"]' * (description.labels is None)
        raise MisfitError(
            "labels",
            f"expected {count} output channel{'s' * (count > 1)}, one for each label, "
            f"found {found} in {shape_in_words(shape)}{cure}",
        )


def check_count(objects: int) -> None:
    if objects > MOST_OBJECTS:
        raise CrowdedError(f"the network finds more than {MOST_OBJECTS:,} objects; it does not suit this picture")


def labels_of(description: Description, classes: Array) -> tuple[str, ...] | None:
    meanings = description.meanings
    return None if OBJECT in meanings else tuple(meanings[each] for each in classes.tolist())


def outlined(description: Description, ids: Array, scores: Array, classes: Array) -> Detected:
    """`ids` numbers the rows from 1. One that has no pixel is left out."""
    from scipy.ndimage import find_objects  # slow to import

    windows = find_objects(ids, len(scores)) if len(scores) else []
    kept = np.array([each is not None for each in windows], bool)
    boxes = [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in filter(None, windows)]
    ids = ids if kept.all() else np.r_[0, np.cumsum(kept)].astype(np.int32)[ids]
    return Detected(np.array(boxes, float).reshape(-1, 4), scores[kept], ids, labels_of(description, classes[kept]))
