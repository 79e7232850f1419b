"""Hands-free capture: a field is taken when the stage is still, the picture is sharp and the field is new."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

import numpy as np

from appliance.imaging.exposure import Exposure, measure_exposure
from appliance.imaging.focus import blur_px
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import halved_grey
from appliance.live.lighting import DarkGround
from appliance.live.slide_map import Novelty, SlideMap
from appliance.live.tracking import Tracker
from appliance.pipeline import Result

State = Literal["new", "counted", "unsure", "moving", "blurred", "blank", "badly-lit", "unusable"]

STILL_S = 0.4
FOCUS_EVERY_S = 0.15  # while the picture hardly changes; measuring it is the dearest part of watching
LONGEST_GAP_S = 1.5  # between frames; after a longer one the stage could be anywhere
# The most blur that counts as sharp. Real pictures in focus mostly measure 0.06 to 0.18 of a cell's diameter, and
# the count falls off beyond 0.2.
OF_DIAMETER = 0.2
OF_WIDTH, USUAL_DIAMETER_UM = 0.004, 12.0  # until the sample has shown what size its cells are
OF_BEST = 1.4  # times the least blur seen at this spot, or the blur that a person has accepted
FEWEST_SIZES, MOST_SIZES = 3, 200
REFOCUSED = 0.1  # a change of the blur by this share
FAINT_OF_DIAMETER, FAINT_OF_BEST = 0.35, 2.0  # fluorescent objects have soft edges even in focus
NEW_SPOT = 0.02  # of the width

MESSAGES: dict[State, str] = {
    "new": "A new field.",
    "counted": "This field overlaps one that is counted. Move on.",
    "unsure": "There is no telling whether this field is counted already. If it is new, capture it yourself.",
    "moving": "Hold still.",
    "blurred": "Out of focus.",
    "blank": "Nothing in view shows the focus. If the field is really empty, capture it yourself.",
    "badly-lit": "The picture is too dark or too bright to count in.",
    "unusable": "This field has no counted area.",
}


@dataclass(frozen=True)
class Sight:
    """`focus` is the meter: 1 at the sharpest seen at this spot, less when blurred.

    It is None with nothing in view, and while the stage sweeps.
    """

    exposure: Exposure
    blur_px: float | None
    focus: float | None
    is_still: bool


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str
    take: bool


class FieldWatch:
    """One sample's capture, for one thread. Each frame goes to `watch`; `judge` and `add` are about the last one."""

    def __init__(self, stored: Mapping[Hashable, Result] | None = None) -> None:
        self._tracker = Tracker()
        self._map = SlideMap()
        self._sight: Sight | None = None
        self._novelty: Novelty | None = None  # known until the picture or the sample changes
        self._seen_s = self._changed_s = self._focus_due_s = -np.inf
        self._steady_blur: float | None = None
        self._least_blur = np.inf
        self._accepted_blur = 0.0
        self._strayed = np.zeros(2)
        self.restore(stored or {})

    def restore(self, stored: Mapping[Hashable, Result]) -> None:
        """Makes these the sample's fields: after a restart, or when one was left out, moved or reported again."""
        self._map.restore(stored)
        self._sizes = [size for result in stored.values() for size in _counted_sizes(result)][:MOST_SIZES]
        self._novelty = None

    def watch(self, frame: Frame, captured_s: float, exposure: Exposure | None = None) -> Sight:
        """With a flat-field correction, give the corrected frame and the `exposure` of the raw one."""
        is_faint = isinstance(exposure, DarkGround)
        step = self._tracker.follow(frame.eight_bit, is_faint=is_faint)
        shift = step.shift if captured_s - self._seen_s <= LONGEST_GAP_S or not step.has_changed else None
        self._seen_s = captured_s
        if shift is None or np.abs(shift).max() > 0:
            self._map.move(shift)
            self._strayed = self._strayed + (np.inf if shift is None else shift)
        if is_sweeping := np.abs(self._strayed).max() > NEW_SPOT * frame.width:
            self._strayed, self._least_blur = np.zeros(2), np.inf
        if self._sight and self._sight.is_still and not step.has_changed and captured_s < self._focus_due_s:
            blur = self._sight.blur_px
        else:
            blur = (
                None
                if is_sweeping and shift is not None
                else (_faint_blur_px if is_faint else blur_px)(frame.eight_bit)
            )
            self._focus_due_s = captured_s + FOCUS_EVERY_S
        # Noise makes a faint picture's blur unsteady; a turn of the focus changes its detail anyway.
        if step.has_changed or not (is_faint or _is_alike(blur, self._steady_blur)):
            self._changed_s, self._steady_blur, self._novelty = captured_s, blur, None
        self._least_blur = min(self._least_blur, blur or np.inf)
        focus = self._least_blur / blur if blur else None
        is_still = captured_s - self._changed_s >= STILL_S
        self._sight = Sight(exposure or measure_exposure(frame.pixels), blur, focus, is_still)
        return self._sight

    def judge(self, result: Result, *, by_hand: bool = False) -> Verdict:
        """`result` is the last frame's. A person may overrule all but a field that is counted or not analysed."""
        if result.findings is None:
            return Verdict("unusable", result.error or MESSAGES["unusable"], take=False)
        state: State | None = None if by_hand else self._objection(result, result.findings.width)
        if state is None:
            if self._novelty is None or by_hand:
                self._novelty = self._map.novelty(result)
            state = self._novelty
        message = result.warnings[0] if state == "unusable" and result.warnings else MESSAGES[state]
        return Verdict(state, message, take=state == "new" or (by_hand and state == "unsure"))

    def add(self, key: Hashable, result: Result, *, by_hand: bool = False) -> None:
        """Records that the last frame was taken. A still one taken by hand shows what these optics can do."""
        self._map.add(key, result)
        self._sizes = [*self._sizes, *_counted_sizes(result)][:MOST_SIZES]
        self._novelty = "counted"
        if by_hand and self._sight and self._sight.is_still and self._sight.blur_px:
            self._accepted_blur = min(self._accepted_blur or np.inf, self._sight.blur_px)

    def _objection(self, result: Result, width: int) -> State | None:
        sight = self._sight
        if sight and not sight.exposure.is_usable:
            return "badly-lit"
        if sight is None or not sight.is_still:
            return "moving"
        if sight.blur_px is None:
            return "blank"
        of_best = FAINT_OF_BEST if isinstance(sight.exposure, DarkGround) else OF_BEST
        if sight.blur_px > min(self._sharp_limit(width, result), of_best * self._least_blur):
            return "blurred"
        return "unusable" if result.summary.get("area_mm2", 0) is None else None

    def _sharp_limit(self, width: int, result: Result) -> float:
        """From the fields already taken where it can be, so that a full field and an empty one meet one limit."""
        sizes = self._sizes if len(self._sizes) >= FEWEST_SIZES else _counted_sizes(result)
        is_outlined = result.findings is not None and result.findings.id_mask is not None
        is_faint = self._sight is not None and isinstance(self._sight.exposure, DarkGround)
        if len(sizes) >= (1 if is_outlined else FEWEST_SIZES):  # at high power, one cell a field is usual
            limit = (FAINT_OF_DIAMETER if is_faint else OF_DIAMETER) * median(sizes)
        else:
            usual = USUAL_DIAMETER_UM / result.pixel_size.um_per_px if result.pixel_size else np.inf
            limit = min(OF_WIDTH * width, OF_DIAMETER * usual)
        return max(limit, OF_BEST * self._accepted_blur)


def _faint_blur_px(eight_bit: Array) -> float | None:
    """Edges that drown in the noise show in a smaller picture."""
    if blur := blur_px(eight_bit):
        return blur
    grey, grain = halved_grey(eight_bit, max(eight_bit.shape) // 4)
    return (blur := blur_px(grey)) and grain * blur


def _counted_sizes(result: Result) -> list[float]:
    return [(each.width + each.height) / 2 for each in result.objects if each.counted]


def _is_alike(blur: float | None, other: float | None) -> bool:
    return abs(blur / other - 1) <= REFOCUSED if blur and other else blur == other
