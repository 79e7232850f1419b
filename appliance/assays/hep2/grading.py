"""A well's signal against the run's controls."""

from appliance.assays.hep2.labels import NEGATIVE
from appliance.assays.hep2.settings import Hep2Settings

INTERMEDIATE, POSITIVE = "intermediate", "positive"
_LEAST_RATIO = 4
_LEAST_GAP = 10  # raw values: two dark wells may differ by a large factor


def control_failure(negative: float, positive: float) -> str | None:
    if positive >= _LEAST_RATIO * negative and positive - negative >= _LEAST_GAP:
        return None
    return (
        f"The controls fail: the positive one's signal ({positive:g}) must be {_LEAST_RATIO} times the negative "
        f"one's ({negative:g}), and at least {_LEAST_GAP} above it. Check the shutter, the lamp and the conjugate."
    )


def why_ungraded(settings: Hep2Settings, dark_below: float) -> str | None:
    negative, positive = settings.negative_control, settings.positive_control
    if negative is None or positive is None:
        return "There is no intensity without the signals of the run's negative and positive controls."
    if failure := control_failure(negative, positive):
        return failure
    if positive < dark_below:
        return (
            f"The controls fail: the positive one is itself dark (signal {positive:g}, under {dark_below:.0f}). "
            "Check that it was taken with this camera and exposure, or lengthen the exposure."
        )
    return None


def grade(signal: float, settings: Hep2Settings) -> str | None:
    """Positive from half the positive control, which is one twofold dilution of it."""
    negative, positive = settings.negative_control, settings.positive_control
    if negative is None or positive is None:
        return None
    if signal < max(2 * negative, negative + (positive - negative) / 10):
        return NEGATIVE
    return POSITIVE if signal >= positive / 2 else INTERMEDIATE
