"""The objects of a picture, each with its own pixels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from appliance.imaging.frame import Array

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Outlines:
    """`ids` is int32, of the picture's size, and numbers the objects from 1 without gaps.

    Object n has `boxes[n - 1]` (x, y, width, height, in whole pixels) and `scores[n - 1]`.
    """

    ids: Array
    boxes: Array
    scores: Array

    @classmethod
    def of_mask(cls, ids: Array) -> "Outlines":
        """From any mask with a number for each object, up to a few million."""
        from scipy.ndimage import find_objects  # slow to import, and the networks' outlines need none of it

        ids = ids.astype(np.int32, copy=False)
        windows = find_objects(ids)
        boxes = [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in filter(None, windows)]
        renumbered = np.cumsum([0, *map(bool, windows)], dtype=np.int32)
        return cls(renumbered[ids], np.array(boxes, int).reshape(-1, 4), np.ones(len(boxes)))

    def __len__(self) -> int:
        return len(self.boxes)

    def window(self, number: int, margin: int = 0) -> Window:
        x, y, width, height = self.boxes[number - 1].tolist()
        return slice(max(y - margin, 0), y + height + margin), slice(max(x - margin, 0), x + width + margin)

    def each(self, margin: int = 0) -> Iterator[tuple[int, Window, Array]]:
        """Each object's number, its box with a margin, and its mask in that."""
        for number in range(1, len(self) + 1):
            window = self.window(number, margin)
            yield number, window, self.ids[window] == number

    def middle(self) -> int | None:
        """The object that a picture was cut out for: the nearest to its middle, in its own radii."""
        if not len(self):
            return None
        centres, sides = self.boxes[:, :2] + self.boxes[:, 2:] / 2, self.boxes[:, 2:]
        off_centre = np.linalg.norm(centres - np.array(self.ids.shape[::-1]) / 2, axis=1)
        return int(np.argmin((off_centre + min(self.ids.shape) / 10) / np.sqrt(sides.prod(axis=1)) / self.scores)) + 1

    @property
    def at_edge(self) -> Array:
        starts, stops = self.boxes[:, :2], self.boxes[:, :2] + self.boxes[:, 2:]
        touching: Array = ((starts == 0) | (stops == self.ids.shape[::-1])).any(axis=1)
        return touching
