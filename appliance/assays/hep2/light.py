"""How bright a field is, and whether that is enough to name a pattern. Raw values decide it first."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from appliance.assays.findings import FOUND_AS, FoundObject
from appliance.assays.hep2.grading import POSITIVE, grade, why_ungraded
from appliance.assays.hep2.labels import DEBRIS, MITOTIC, NEGATIVE
from appliance.assays.hep2.settings import Hep2Settings
from appliance.assays.hep2.vote import vote_of

SEEN_AS = "seen_as"  # a finding's measure: the network's class, whatever the light

_FEWEST_CELLS = 5
_SMALLEST_NUCLEUS, _SURELY_A_NUCLEUS = 150, 700  # areas in pixels: 14 and 30 across
_DARK = 0.07  # of the full scale
_DARK_IN_NOISE = 6  # standard deviations
# These two do not change when a picture is stretched before it is saved.
_DARK_IN_STEPS = 12  # of the grey values that occur
_DARK_IN_BACKGROUNDS = 1.4
# Up to here, cells that disagree on their pattern show a negative serum's glow, however much it was brightened.
_HAZY_IN_BACKGROUNDS, _CLEAR_VOTE = 2.5, 0.7
_MOST_CLIPPED = 0.05  # of the usual cell's pixels


@dataclass(frozen=True)
class Scene:
    """The findings' context. `is_flooded` says that the background itself is bright. What is unknown is 0."""

    full_scale: float
    noise: float
    blank_signal: float
    is_flooded: bool
    is_cut_out: bool
    grey_step: float = 0
    background: float = 0

    @property
    def dark_below(self) -> float:
        return max(
            _DARK * self.full_scale,
            _DARK_IN_NOISE * self.noise,
            _DARK_IN_STEPS * self.grey_step,
            _DARK_IN_BACKGROUNDS * self.background,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Light:
    """`doubt` is a reason for review, and `notes` are other causes."""

    signal: float | None
    intensity: str | None
    shows_patterns: bool
    is_saturated: bool = False
    doubt: str | None = None
    notes: tuple[str, ...] = ()


def chosen_label(cell: FoundObject) -> str | None:
    """A person's label for it, if there is one."""
    return None if cell.label == cell.measures.get(FOUND_AS, cell.measures.get(SEEN_AS)) else cell.label


def class_of(cell: FoundObject) -> str:
    return chosen_label(cell) or str(cell.measures[SEEN_AS])


def light_of(objects: Sequence[FoundObject], scene: Scene, settings: Hep2Settings) -> Light:
    doubt: str | None
    if scene.is_flooded:
        doubt = "The background is bright, so there is no signal or pattern. Check the filter and the exposure."
        return Light(None, None, shows_patterns=False, doubt=doubt)
    ungraded = why_ungraded(settings, _DARK * scene.full_scale)
    notes = (ungraded,) if ungraded else ()
    # Mitotic cells are round and thick, and shine even in a negative well.
    left_out = (DEBRIS,) if scene.is_cut_out else (DEBRIS, MITOTIC)
    cells = [each for each in objects if "signal" in each.measures and class_of(each) not in left_out]
    signal = round(_usual(cells, "signal"), 2) if cells else scene.blank_signal
    dark_below = max(scene.dark_below, 0 if _agree(cells) else _HAZY_IN_BACKGROUNDS * scene.background)
    is_dark = signal < dark_below
    intensity = None if ungraded else grade(signal, settings)

    if scene.is_cut_out and not cells:
        return Light(None, None, shows_patterns=False, doubt="The image shows no cell, so it has no class.")
    shines = not is_dark or intensity not in (None, NEGATIVE)
    if (
        shines
        and not scene.is_cut_out
        and (unread := _unread(cells, scene, is_lit=not is_dark and intensity != NEGATIVE))
    ):
        return unread
    if cells and _usual(cells, "clipped") > _MOST_CLIPPED:
        doubt = "The cells are saturated, so there is no signal, and speckles may be lost. Shorten the exposure."
        least = intensity if intensity == POSITIVE else None
        return Light(None, least, shows_patterns=not is_dark, is_saturated=True, doubt=doubt, notes=notes)
    if intensity == NEGATIVE:
        doubt = None if cells else "No cell can be seen. Check that the shutter was open and the well holds cells."
        return Light(signal, intensity, shows_patterns=False, doubt=doubt)
    if not is_dark:
        return Light(signal, intensity, shows_patterns=True, notes=notes)
    if intensity or scene.is_cut_out:
        doubt = "The signal is very faint. A negative serum's glow can look like a pattern."
        return Light(signal, intensity, shows_patterns=True, doubt=doubt, notes=notes)
    cause = (
        f"The field is dark or faint (signal {signal:.0f}, under {dark_below:.0f}), so it has no label: "
        "a negative well, a weak one and a closed shutter look alike without passing controls."
    )
    return Light(signal, None, shows_patterns=False, notes=(cause, *notes))


def _agree(cells: Sequence[FoundObject]) -> bool:
    return (vote_of(Counter(map(class_of, cells))).share or 1) >= _CLEAR_VOTE


def _unread(cells: Sequence[FoundObject], scene: Scene, *, is_lit: bool) -> Light | None:
    """Where what shines may be dust, it sets no signal. Nor is the field negative, since it may be cells."""
    is_few = len(cells) < _FEWEST_CELLS
    if not cells or median(map(_area, cells)) < (_SURELY_A_NUCLEUS if is_few else _SMALLEST_NUCLEUS):
        doubt = (
            "Something shines, but no nuclei large enough for a pattern were found, so there is no label or grade. "
            "Check for dust, and check the focus and the objective."
        )
        return Light(scene.blank_signal, None, shows_patterns=False, doubt=doubt)
    if is_few:
        doubt = (
            f"Under {_FEWEST_CELLS} interphase cells were found, so the field has no signal, label or grade. "
            "Take a field with more cells; for one cut-out cell, set crop."
        )
        return Light(None, None, shows_patterns=is_lit, doubt=doubt)
    return None


def _area(cell: FoundObject) -> float:
    """Of its box's ellipse, if it has no outline."""
    return float(cell.measures["area_px"] or math.pi / 4 * cell.width * cell.height)


def _usual(cells: Sequence[FoundObject], measure: str) -> float:
    return median(float(each.measures[measure] or 0) for each in cells)
