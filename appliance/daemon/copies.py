"""Tells a copy of a picture by where its objects lie, even if it was resized, turned by right angles or mirrored."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from appliance.imaging.frame import Array
from appliance.live.landmarks import Landmarks
from appliance.live.repeats import Sighting, repeats

STEPS = 48  # from a picture's middle to its edge
PLACES = STEPS * (STEPS + 1) // 2
ALIKE = 0.5  # of the way from what two layouts share by chance to all
MOST_TRIED = 2
SAME_SHAPE = 0.01


def layout_of(sighting: Sighting | None) -> int:
    """A bit for each place that holds an object. The picture is folded into an eighth, which no turn changes."""
    if sighting is None:
        return 0
    outwards = np.abs(sighting.landmarks.centres / sighting.landmarks.size - 0.5)
    near, far = np.sort((2 * STEPS * outwards).astype(int).clip(max=STEPS - 1)).T
    return _bits(far * (far + 1) // 2 + near, PLACES)


def likeliest(layout: int, layouts: Mapping[int, int]) -> list[int]:
    """The keys of those that it may be a copy of. The first come first: of several copies, the oldest is pooled."""
    filled = layout.bit_count()
    needed = filled * (ALIKE + (1 - ALIKE) * filled / PLACES)
    apart = {key: (layout ^ each).bit_count() for key, each in layouts.items() if (layout & each).bit_count() > needed}
    limit = min(min(apart.values(), default=0) + filled / 2, filled)
    return [key for key in apart if apart[key] <= limit][:MOST_TRIED]


def is_copy(new: Sighting, old: Sighting) -> bool:
    wanted = _unfolded(old)
    best = max(
        _laid_over(new, old.landmarks.size), key=lambda each: (_unfolded(each) & wanted).bit_count(), default=None
    )
    return best is not None and repeats(best, old)


def _laid_over(sighting: Sighting, size: Array) -> Iterator[Sighting]:
    """In each way that it fits a picture of that size."""
    marks = sighting.landmarks
    for axes, mirrored in product(([0, 1], [1, 0]), product((False, True), repeat=2)):
        scale = size / marks.size[axes]
        if abs(scale[0] / scale[1] - 1) <= SAME_SHAPE:
            moved = (each[:, axes] * scale for each in (marks.centres, sighting.region))
            centres, region = (np.where(mirrored, size - each, each) for each in moved)
            yield replace(sighting, landmarks=Landmarks(centres, marks.diameters * scale[0], size), region=region)


def _unfolded(sighting: Sighting) -> int:
    squares = (sighting.landmarks.centres / sighting.landmarks.size * 2 * STEPS).astype(int).clip(0, 2 * STEPS - 1)
    return _bits(squares @ (1, 2 * STEPS), 4 * STEPS**2)


def _bits(places: Array, count: int) -> int:
    return int.from_bytes(np.packbits(np.bincount(places, minlength=count) > 0).tobytes())
