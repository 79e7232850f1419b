"""Outlines a picture's objects with a network, at the scale that they need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, sqrt

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink
from appliance.vision.instances import Blobs, enlarged, find_blobs
from appliance.vision.maps import Prepare, Run, mirrored, predict
from appliance.vision.medians import weighted_median
from appliance.vision.outlines import Outlines

_GLANCE = 320  # the side of the first look, and of the windows of later ones
_CROP_GLANCES = (48, 112)  # a cut-out cell fills much of its picture, or little
_LADDER = 2.5  # between the zooms of the search; the networks tell sizes over a range of about 10
_CLOSE_ENOUGH = log(1.2)
_TRUSTED = log(2.2)  # a size further than this from the working one is looked at again before the whole picture is
_SURE = 0.8
_FEW = 8
_FILLING = 0.06  # of the picture
_TOO_LARGE_TO_SIZE = 0.2  # likewise
_FALLEN = 0.8
_MOST_ZOOM = 3.0
_MOST_PIXELS = 80e6


@dataclass(frozen=True)
class _Look:
    zoom: float
    blobs: Blobs
    whole: bool

    @cached_property
    def votes(self) -> Array:
        """How much each blob says of the scale."""
        votes: Array = np.maximum(self.blobs.scores - _SURE, 0) ** 2 * np.sqrt(self.blobs.areas)
        return votes

    @cached_property
    def evidence(self) -> float:
        """The sure objects' diameters together: a nucleus wins over its speckles, and many nuclei over a clump."""
        return float(self.votes.sum()) / self.zoom

    @cached_property
    def size(self) -> float:
        """The usual object's, in working diameters. From afar only the large ones are sure, so all have a say."""
        return weighted_median(self.blobs.sizes, self.blobs.scores**3)

    def outweighs(self, closer: "_Look") -> bool:
        """An object that fills the picture is judged too small, and falls to pieces when it is looked at closer."""
        fills = self.blobs.areas[self.votes.argmax()] > _TOO_LARGE_TO_SIZE * self.blobs.maps[0].size
        return bool(fills) and closer.zoom > self.zoom and closer.evidence < _FALLEN * self.evidence

    def beats(self, finer: "_Look") -> bool:
        """A small, lone blob where a finer look is sure of several is those several, seen from afar."""
        sure = self.votes > 0
        is_clump = sure.sum() < 3 <= np.count_nonzero(finer.votes) and self.blobs.areas[sure].sum() < (
            _FILLING * self.blobs.maps[0].size
        )
        return self.evidence > finer.evidence and not is_clump


@dataclass(frozen=True)
class Outliner:
    """`preparer` is shown the whole picture at a zoom, and returns what turns parts of it into the network's input.

    A cut-out cell is looked at `crop_size` working diameters large. A field is zoomed no more than it takes to
    bring its objects within `sizes`.
    """

    network: Run
    working_diameter: float
    preparer: Callable[[Array], Prepare]
    lowest_score: float = 0.5
    crop_size: float = 1.0
    sizes: tuple[float, float] = (1.0, 1.0)

    def outline(self, pixels: Array, *, crop: bool, likely_px: float | None = None) -> tuple[Outlines, Blobs]:
        """The objects, and the same in the network's maps, which cover the picture at some other size.

        `likely_px` is a diameter to try first.
        """
        blobs = (self._crop(pixels) if crop else self._field(pixels, likely_px)).blobs
        smallest = (self.working_diameter / 10) ** 2
        found = blobs.only((blobs.scores >= self.lowest_score) & (blobs.areas >= smallest))
        outlines, kept = enlarged(found, pixels.shape[1], pixels.shape[0])
        return outlines, found.only(kept)

    def _field(self, pixels: Array, likely_px: float | None) -> _Look:
        likely = self._look(pixels, self.working_diameter / likely_px, window=True) if likely_px else None
        first, *others = [likely] if likely and likely.evidence else self._search(pixels)
        look = self._at_working_scale(pixels, first)
        if others and others[0].evidence > 3 * look.evidence:  # what seemed an object from afar was none
            look = max(look, self._at_working_scale(pixels, others[0]), key=lambda each: each.evidence)
        return look

    def _at_working_scale(self, pixels: Array, look: _Look) -> _Look:
        if look.evidence and abs(log(look.size)) > _TRUSTED:
            closer = self._look(pixels, self._zoom_for(look), window=True)
            look = closer if closer.evidence else look
        for tolerance in (_CLOSE_ENOUGH, 2 * _CLOSE_ENOUGH):
            if look.evidence and (not look.whole or abs(log(self._zoom_for(look) / look.zoom)) > tolerance):
                again = self._look(pixels, self._zoom_for(look))
                if look.whole and look.outweighs(again):
                    break
                look = again
        return look

    def _zoom_for(self, look: _Look) -> float:
        least, most = (size * look.zoom / look.size for size in self.sizes)
        return min(max(1.0, least), most, _MOST_ZOOM)

    def _search(self, pixels: Array) -> list[_Look]:
        """Looks at several zooms, the most telling first. Without any evidence, that is one at the whole picture."""
        zoom = min(1.0, _GLANCE / sqrt(pixels.shape[0] * pixels.shape[1]))
        looks = [self._look(pixels, zoom)]
        for steps in (1, 2):  # the second is for one object that fills the picture
            if steps == 1 or 2 * self.working_diameter < _GLANCE / _LADDER**2:
                coarser = self._look(pixels, zoom / _LADDER**steps)
                if coarser.beats(looks[0]) and coarser.size > _LADDER ** (steps - 2):
                    looks.insert(0, coarser)
        # A large picture may hold a few small objects, which from afar look like one or like none.
        while zoom < (1 / _LADDER if looks[0].evidence else 1) and np.count_nonzero(looks[0].votes) < _FEW:
            zoom = min(zoom * _LADDER, 1)
            finer = self._look(pixels, zoom, window=True)
            looks.insert(0 if finer.evidence and not looks[0].beats(finer) else 1, finer)
        return [looks[0], *sorted(looks[1:], key=lambda each: -each.evidence)]

    def _crop(self, pixels: Array) -> _Look:
        side = sqrt(pixels.shape[0] * pixels.shape[1])
        look = max((self._look(pixels, glance / side) for glance in _CROP_GLANCES), key=lambda each: _middle(each)[0])
        for _ in range(2):
            evidence, size = _middle(look)
            if evidence and abs(log(size / self.crop_size)) > _CLOSE_ENOUGH / 2:
                closer = self._look(pixels, look.zoom * self.crop_size / size)
                look = closer if _middle(closer)[0] > evidence / 3 else look
        return replace(self, network=mirrored(self.network))._look(pixels, look.zoom)

    def _look(self, pixels: Array, zoom: float, *, window: bool = False) -> _Look:
        height, width = pixels.shape[:2]
        zoom = min(zoom, _MOST_ZOOM, sqrt(_MOST_PIXELS / (height * width)))
        whole = not window or zoom**2 * height * width < 7 * _GLANCE**2
        part = pixels if whole else pixels[_busiest(pixels, round(_GLANCE / zoom))]
        zoomed = shrink(
            part, (2 * max(1, round(part.shape[1] * zoom / 2)), 2 * max(1, round(part.shape[0] * zoom / 2)))
        )
        return _Look(zoom, find_blobs(predict(zoomed, self.preparer(zoomed), self.network)), whole)


def _middle(look: _Look) -> tuple[float, float]:
    """The evidence for the object in the middle, and its size."""
    blobs, (height, width) = look.blobs, look.blobs.maps.shape[1:]
    if not len(blobs.areas):
        return 0.0, 1.0
    rows, columns = np.divmod(blobs.at, width)
    nearness = np.exp(-12 * (((rows + 0.5) / height - 0.5) ** 2 + ((columns + 0.5) / width - 0.5) ** 2))
    evidence = np.sqrt(np.bincount(blobs.owners, nearness**2, len(blobs.areas)) / (height * width)) * blobs.scores**3
    best = int(evidence.argmax())
    return float(evidence[best]), float(blobs.sizes[best])


def _busiest(pixels: Array, side: int) -> tuple[slice, slice]:
    """The square with most detail."""
    height, width = pixels.shape[:2]
    step = max(1, side // 64)
    small = shrink(pixels, (max(1, width // step), max(1, height // step))).astype(np.float32)
    detail = np.square(small - cv2.blur(small, (7, 7))).reshape(*small.shape[:2], -1).sum(axis=2)
    busy = cv2.blur(cv2.blur(detail, (32, 32), borderType=cv2.BORDER_CONSTANT), (16, 16))
    x, y = cv2.minMaxLoc(busy)[3]
    top, left = (max(0, min(at * step - side // 2, length - side)) for at, length in ((y, height), (x, width)))
    return slice(top, top + side), slice(left, left + side)
