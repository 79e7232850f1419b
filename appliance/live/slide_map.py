"""Where a sample's fields lie on the slide, and so whether the one in view is new.

Following the stage places a field whatever it holds, an empty one too. Where the track breaks, a new island of
places starts, and islands join when their objects match. A field that overlaps a counted one is left out whole.
What decides that is its place and not its count, so the fields that remain are a fair sample.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.live.landmarks import Comparison, Landmarks, compare
from appliance.pipeline import Result

Novelty = Literal["new", "counted", "unsure"]

# Of the width. Neighbouring squares share an edge, so a sliver of overlap is an error of the track.
SLIVER = 0.012
# With fewer objects a picture, a revisit would show only when it happens to hold several. Leaving those out and
# counting the others again would lower the concentration.
FEWEST_TO_RECOGNISE = 6
MOST_DUST = 20
SAME_SCALE = 0.1


@dataclass
class _Place:
    """Of a picture's top left corner, in pixels. Places compare only on one island."""

    island: object
    position: Array


@dataclass(frozen=True)
class _Field:
    landmarks: Landmarks
    region: Array  # the convex outline of the counted area
    um_per_px: float | None
    place: _Place

    @classmethod
    def of(cls, result: Result, place: _Place) -> "_Field":
        assert result.findings
        um_per_px = result.pixel_size.um_per_px if result.pixel_size else None
        return cls(Landmarks.of(result.findings), counted_region(result), um_per_px, place)

    def overlaps(self, old: "_Field", offset: Array) -> bool:
        return overlap_depth(self.region + offset, old.region) > SLIVER * float(self.landmarks.size.max())

    def is_comparable(self, old: "_Field") -> bool:
        is_rescaled = self.um_per_px and old.um_per_px and abs(self.um_per_px / old.um_per_px - 1) > SAME_SCALE
        return not is_rescaled and bool((self.landmarks.size == old.landmarks.size).all())


class SlideMap:
    def __init__(self) -> None:
        self._fields: dict[Hashable, _Field] = {}
        self._here = _Place(object(), np.zeros(2))
        self._vouched: object = None  # the island of the last field added

    def move(self, shift: Array | None) -> None:
        """None breaks the track."""
        here = self._here
        self._here = _Place(object(), np.zeros(2)) if shift is None else _Place(here.island, here.position + shift)

    def add(self, key: Hashable, result: Result) -> None:
        """The field in view."""
        self._fields[key] = _Field.of(result, _Place(self._here.island, self._here.position))
        self._vouched = self._here.island

    def restore(self, stored: Mapping[Hashable, Result]) -> None:
        """Makes these the sample's fields. Those already known keep their places."""
        places = {key: field.place for key, field in self._fields.items()}
        self._fields = {
            key: _Field.of(result, places.get(key) or _Place(object(), np.zeros(2)))
            for key, result in stored.items()
            if result.findings
        }

    def novelty(self, result: Result) -> Novelty:
        """Of the field in view. What it recognises also corrects the track."""
        new = _Field.of(result, self._here)
        fields = [old for old in self._fields.values() if new.is_comparable(old)]
        seen = [(old, compare(new.landmarks, old.landmarks)) for old in fields]
        matched = [(old, offset) for old, found in seen if (offset := self._recognised(old, found)) is not None]
        if any(self._is_contradicted(old, found) for old, found in seen):
            self.move(None)
        if matched:
            self._join(matched)
        tracked = [(old, offset) for old in fields if (offset := self._tracked(old)) is not None]
        if any(new.overlaps(old, offset) for old, offset in matched + tracked):
            return "counted"
        if len(tracked) == len(self._fields) or self._here.island is self._vouched:
            return "new"
        return "new" if fields and _are_recognisable(fields) else "unsure"

    def _tracked(self, old: _Field) -> Array | None:
        return self._here.position - old.place.position if old.place.island is self._here.island else None

    def _recognised(self, old: _Field, found: Comparison) -> Array | None:
        # A few objects in the same pixels after a tracked move are dust on the sensor.
        if found.is_unmoved and (self._tracked(old) is None or len(old.landmarks) > MOST_DUST):
            return np.zeros(2)
        return found.offset

    def _is_contradicted(self, old: _Field, found: Comparison) -> bool:
        """A jump by whole squares can pass for a small move. Cells that drift under a still stage are no jump."""
        offset = self._tracked(old)
        has_left = offset is not None and np.abs(offset).max() > SLIVER * old.landmarks.size.max()
        return offset is not None and has_left and found.contradicts(offset)

    def _join(self, matched: list[tuple[_Field, Array]]) -> None:
        nearest, offset = min(matched, key=lambda match: float(np.hypot(*match[1])))
        here = _Place(nearest.place.island, nearest.place.position + offset)
        self._merge(self._here, here)
        for old, offset in matched:
            self._merge(_Place(old.place.island, old.place.position + offset), here)
        self._here = here

    def _merge(self, place: _Place, into: _Place) -> None:
        """Two names for one spot: the first one's island becomes part of the second's."""
        if place.island is into.island:
            return
        if self._vouched is place.island:
            self._vouched = into.island
        for field in self._fields.values():
            if field.place.island is place.island:
                field.place.island = into.island
                field.place.position = field.place.position + into.position - place.position


def counted_region(result: Result) -> Array:
    """The convex outline of the counted area, or else of the picture."""
    assert result.findings
    width, height = result.findings.width, result.findings.height
    points = [point for guide in result.guides for point in guide.points]
    corners = np.array(points or [(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    return cv2.convexHull(corners).reshape(-1, 2)


def overlap_depth(one: Array, other: Array) -> float:
    """How far two convex outlines, (n, 2), must move to come apart; below 0 if they are apart.

    OpenCV's intersectConvexConvex can take squares that share an edge for one inside the other.
    """
    sides = np.concatenate([np.roll(outline, -1, axis=0) - outline for outline in (one, other)])
    angles = np.arctan2(sides[:, 1], sides[:, 0])
    normals = np.array([-np.sin(angles), np.cos(angles)])
    first, second = one @ normals, other @ normals
    return float(np.minimum(first.max(axis=0) - second.min(axis=0), second.max(axis=0) - first.min(axis=0)).min())


def _are_recognisable(fields: list[_Field]) -> bool:
    """Judged by the fields already taken, never by the one in view, and without the dust that they share."""
    marks = [field.landmarks for field in fields[-4:]]
    counts = [len(compare(new, old).new) for new, old in zip(marks[1:], marks, strict=False)] or [len(marks[0])]
    return float(np.mean(counts)) >= FEWEST_TO_RECOGNISE
