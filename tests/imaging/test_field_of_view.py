import cv2
import numpy as np
import pytest

from appliance.imaging.field_of_view import lit_field, lit_outline


def eyepiece(colour=(200, 190, 180), centre=(400, 300)):
    return cv2.circle(np.full((600, 800, 3), 8, np.uint8), centre, 250, colour, -1)


@pytest.mark.parametrize("colour", [(200, 190, 180), (0, 0, 150), (50, 50, 50)])
def test_a_round_field_is_found_under_any_lamp(colour):
    outline = lit_outline(lit_field(eyepiece(colour)), 800, 600)
    assert np.hypot(*(outline - (400, 300)).T) == pytest.approx(249, abs=5)


def test_dark_cells_and_a_pointer_lie_inside_the_field():
    picture = cv2.circle(eyepiece(), (300, 250), 30, (0, 0, 0), -1)
    cv2.line(picture, (400, 300), (600, 560), (0, 0, 0), 12)
    assert np.mean(lit_field(picture) != lit_field(eyepiece())) < 0.002


def test_a_field_that_runs_off_the_picture_ends_at_its_edge():
    assert lit_outline(lit_field(eyepiece(centre=(100, 300))), 800, 600)[:, 0].min() == 0


def test_shading_towards_the_corners_is_no_field_stop():
    y, x = np.mgrid[-1:1:300j, -1:1:400j]
    assert lit_field((220 - 60 * (x**2 + y**2)).astype(np.uint8)) is None


@pytest.mark.parametrize("cells", [0, 1, 40, 400])
def test_a_dark_field_picture_is_all_lit(cells):
    picture = np.full((600, 800), 5, np.uint8)
    for centre in np.random.default_rng(0).integers(0, (800, 600), (cells, 2)).tolist():
        cv2.circle(picture, centre, 12, 220, -1)
    assert lit_field(picture) is None


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2, 3)])
def test_a_degenerate_picture_is_all_lit(shape):
    assert lit_field(np.full(shape, 100, np.uint8)) is None
