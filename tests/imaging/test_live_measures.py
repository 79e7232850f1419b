import cv2
import numpy as np
import pytest

from appliance.errors import RefusalError
from appliance.imaging.exposure import measure_exposure
from appliance.imaging.flat_field import FlatField
from appliance.imaging.focus import blur_px
from appliance.imaging.frame import Frame
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View

VIEW = View(width=800, height=600)
GLASS = SimulatedChamber(cells_per_ml=0, debris_per_mm2=0, ruling=None)


def test_blur_is_much_the_same_in_empty_crowded_and_dim_fields():
    empty, crowded = (SimulatedChamber(1, cells).render(View(defocus_um=20)) for cells in (0, 1e7))
    blurs = [blur_px(each) for each in (empty, crowded, crowded // 2)]
    assert max(blurs) < 1.35 * min(blurs)


def test_blur_rises_with_defocus_and_noise_alone_has_none():
    blurs = [blur_px(SimulatedChamber(1).render(View(width=800, height=600, defocus_um=um))) for um in (0, 15, 30)]
    assert 1.2 * blurs[0] < blurs[1] < blurs[2] / 1.2
    assert blur_px(GLASS.render(VIEW)) is None


@pytest.mark.parametrize(
    ("colour", "word"), [((150, 150, 170), None), ((120, 140, 255), None), ((255, 255, 255), "bright"), (20, "dark")]
)
def test_exposure_warns_alike_at_any_depth(colour, word):
    pixels = np.full((60, 80, 3), colour, np.uint8)
    for each in (pixels, pixels.astype(np.uint16) << 8):
        warning = measure_exposure(each).warning
        assert word in warning if word else warning is None


def through_dirty_optics(pixels, sample_type=np.uint8) -> Frame:
    y, x = np.mgrid[-1:1:600j, -1:1:800j]
    light = 1 - 0.2 * (x * x + y * y)
    light[(np.hypot(x * 400 - 100, y * 300 - 50) < 7)] = 0.05
    return Frame((pixels * light[..., None] * (np.iinfo(sample_type).max / 255)).astype(sample_type))


@pytest.mark.parametrize("sample_type", [np.uint8, np.uint16])
def test_a_flat_field_removes_shading_and_dust_and_keeps_colour(sample_type):
    frames = [through_dirty_optics(GLASS.render(VIEW, number), sample_type) for number in range(6)]
    flat = FlatField(FlatField.measure(frames[:5]).reference)  # as after a restart
    corrected = flat.correct(frames[5]).pixels * (255 / np.iinfo(sample_type).max)
    assert flat.dust[350, 500]
    assert np.abs(cv2.blur(corrected, (7, 7)) - GLASS.render(VIEW).mean(axis=(0, 1))).max() < 6


def test_a_field_with_a_ruling_or_of_another_size_is_refused():
    with pytest.raises(RefusalError, match="not empty"):
        FlatField.measure([Frame(SimulatedChamber().render(VIEW))])
    with pytest.raises(RefusalError, match="another picture size"):
        FlatField.measure([Frame(GLASS.render(VIEW))]).correct(Frame(np.zeros((60, 80, 3), np.uint8)))


def test_an_eyepieces_rim_does_not_count_as_blur():
    pixels = SimulatedChamber(seed=1).render(View())
    stop = cv2.GaussianBlur(cv2.circle(np.zeros(pixels.shape[:2], np.float32), (800, 600), 580, 1, -1), (0, 0), 8)
    assert blur_px((pixels * stop[..., None]).astype(np.uint8)) < 1.3 * blur_px(pixels)
