import cv2
import numpy as np
import pytest

from appliance.chambers import chamber_named
from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.live.objective import pixel_size_from_micrometer, pixel_size_from_ruling
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View

NEUBAUER = chamber_named("improved-neubauer")


def micrometer(um_per_px, degrees, is_dark=True) -> Frame:
    """1 mm in divisions of 10 µm, every fifth and tenth tick longer."""
    fine = np.full((2400, 3200), 190, np.uint8)
    for tick in range(-50, 51):
        x, length = (
            1600 + 4 * 10 * tick / um_per_px,
            4 * (40 + 20 * (tick % 5 == 0) + 20 * (tick % 10 == 0)) / um_per_px,
        )
        cv2.rectangle(fine, (round(x - 4 / um_per_px), 1000), (round(x + 4 / um_per_px), 1000 + int(length)), 40, -1)
    turned = cv2.warpAffine(fine, cv2.getRotationMatrix2D((1600, 1200), degrees, 1), (3200, 2400), borderValue=190)
    grey = cv2.GaussianBlur(cv2.resize(turned, (800, 600), interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    grey = (grey + np.random.default_rng(0).normal(0, 2, grey.shape)).astype(np.uint8)
    return Frame(grey if is_dark else 255 - grey)


@pytest.mark.parametrize(
    ("um_per_px", "degrees", "is_dark"), [(0.17, 0, True), (0.31, 92, True), (0.64, -33, False), (1.4, 7, True)]
)
def test_a_stage_micrometer_gives_the_pixel_size(um_per_px, degrees, is_dark):
    assert pixel_size_from_micrometer(micrometer(um_per_px, degrees, is_dark)) == pytest.approx(um_per_px, rel=0.005)


@pytest.mark.parametrize("um_per_px", [2.5, 3.2, 4.5])
def test_ticks_that_merge_are_refused_and_not_read_as_every_fifth(um_per_px):
    with pytest.raises(RefusalError):
        pixel_size_from_micrometer(micrometer(um_per_px, 3))


@pytest.mark.parametrize("um_per_px", [0.45, 1.3])
def test_a_ruling_gives_the_pixel_size(um_per_px):
    frame = Frame(SimulatedChamber(2).render(View((1100, 1100), um_per_px, 5, 1024, 768)))
    assert pixel_size_from_ruling(frame, NEUBAUER) == pytest.approx(um_per_px, rel=0.005)


def test_cells_alone_give_none():
    frame = Frame(SimulatedChamber(2, ruling=None).render(View(width=800, height=600)))
    with pytest.raises(RefusalError):
        pixel_size_from_ruling(frame, NEUBAUER)
    with pytest.raises(RefusalError):
        pixel_size_from_micrometer(frame)
