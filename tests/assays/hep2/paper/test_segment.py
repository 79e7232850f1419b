"""Tonti's watershed, on drawn fields and on a real one."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from appliance.assays.hep2.paper.enhancement import subtract_background
from appliance.assays.hep2.paper.foreground import local_thresholds, thresholds
from appliance.assays.hep2.paper.hough import find_ellipses
from appliance.assays.hep2.paper.markers import external_markers, internal_markers
from appliance.assays.hep2.paper.noise import detail, in_noise_levels
from appliance.assays.hep2.paper.parameters import Parameters, is_smooth
from appliance.assays.hep2.paper.segment import find_nuclei
from appliance.evaluation.overlap import dice

APART = [(50, 50), (150, 60), (250, 45), (70, 170), (170, 160), (260, 185)]
CLUMP = [(120, 100), (161, 103), (138, 138)]


def nuclei(centres=APART, size=(240, 320), zoom=1.0):
    mask = np.zeros((round(size[0] * zoom), round(size[1] * zoom)), np.uint8)
    for x, y in centres:
        cv2.ellipse(mask, ((x * zoom, y * zoom), (48 * zoom, 40 * zoom), x), 1, cv2.FILLED)
    return mask


def photographed(light, noise=2.0):
    random = np.random.default_rng(0)
    blurred = cv2.GaussianBlur(light.astype(np.float32), (0, 0), 1)
    return (20 + blurred + random.normal(0, noise, light.shape)).round().clip(0, 255).astype(np.uint8)


def dotted(mask):
    dots = cv2.dilate((np.random.default_rng(1).random(mask.shape) < 0.01).astype(np.uint8), np.ones((3, 3)))
    return mask * (25 + 170 * dots)


@pytest.mark.parametrize("zoom", [0.5, 1, 2.5])
def test_nuclei_are_outlined_at_any_magnification(zoom):
    mask = nuclei(zoom=zoom)
    found = find_nuclei(photographed(80 * mask))
    assert len(found) == len(APART) and dice(found.ids > 0, mask > 0) > 0.9


@pytest.mark.parametrize(
    ("light", "noise"),
    [(dotted, 2), (lambda mask: 5 * mask, 1), (lambda mask: (30 + 60 * mask) * np.linspace(0.4, 1.6, 320), 2)],
    ids=["dots", "dim", "uneven light"],
)
def test_hard_fields_give_whole_nuclei(light, noise):
    found = find_nuclei(photographed(light(nuclei()), noise))
    assert len(found) == len(APART) and dice(found.ids > 0, nuclei() > 0) > 0.85


@pytest.mark.parametrize(("light", "smooth"), [(lambda mask: 80 * mask, True), (dotted, False)])
def test_the_parameters_and_the_branch_follow_from_the_field(light, smooth):
    levels = in_noise_levels(photographed(light(nuclei())))
    parameters = Parameters.measured(levels, detail(levels))
    assert parameters.diameter == pytest.approx(44, rel=0.25)
    assert parameters.kernel == pytest.approx(3 * parameters.diameter, abs=3)
    assert is_smooth(subtract_background(levels, parameters.kernel), parameters) == smooth


def test_touching_nuclei_are_split():
    centres = [*CLUMP, (40, 40), (270, 50), (260, 190)]
    found = find_nuclei(photographed(80 * nuclei(centres)))
    assert len(found) == len(centres)
    assert min(dice(found.ids == found.ids[y, x], nuclei([(x, y)]) > 0) for x, y in centres) > 0.8


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_hough_transform_finds_each_cell_of_a_clump(count):
    centres = sorted(ellipse.centre.tolist() for ellipse in find_ellipses(nuclei(CLUMP[:count]), 44))
    assert np.array(centres) == pytest.approx(np.array(sorted(CLUMP[:count])), abs=3)


def test_external_markers_run_midway_between_cells_but_never_through_a_clump():
    mask = nuclei([*CLUMP, (230, 103)])
    external = external_markers(internal_markers(mask, 44), mask, 100)
    assert not external[mask > 0].any()
    assert np.flatnonzero(external[103, 161:230]) + 161 == pytest.approx(191, abs=4)


def test_a_smooth_field_is_cut_above_the_medium_cluster_and_a_rough_one_inside_it():
    counts = np.zeros((1, 32))
    counts[0, [2, 12, 28]] = 100
    assert thresholds(counts, smooth=True) == pytest.approx((99.5 + 227.5) / 2, abs=1)
    assert thresholds(counts, smooth=False) == pytest.approx(110, abs=10)


def test_the_threshold_follows_the_light():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (40, 1))
    assert (local_thresholds(ramp, 48, smooth=False) - ramp)[:, 40:-40] == pytest.approx(0, abs=5)


@pytest.mark.parametrize(("gain", "offset", "dtype"), [(16, 0, "u2"), (16, 32768, "u2"), (1 / 256, -1, "f4")])
def test_bit_depth_and_offset_do_not_change_the_outlines(gain, offset, dtype):
    picture = photographed(dotted(nuclei([*CLUMP, (40, 40)])))
    assert np.array_equal(find_nuclei(picture.astype(dtype) * gain + offset).ids, find_nuclei(picture).ids)


def test_a_few_nuclei_in_a_large_empty_field_are_found():
    mask = nuclei(APART[:2], size=(700, 900))
    found = find_nuclei(photographed(40 * mask))
    assert len(found) == 2 and dice(found.ids > 0, mask > 0) > 0.9


@pytest.mark.parametrize("white", [np.uint8(200), np.uint16(3200), np.float32(0.8)])
def test_a_picture_without_any_noise_is_outlined(white):
    assert dice(find_nuclei(nuclei() * white).ids > 0, nuclei() > 0) > 0.9


def test_a_cut_out_cell_is_found():
    mask = nuclei([(27, 27)], size=(54, 54))
    assert dice(find_nuclei(photographed(80 * mask)).ids == 1, mask > 0) > 0.85


@pytest.mark.parametrize("noise", [0, 0.3, 2, 30])
@pytest.mark.parametrize("glow", [0, 60])
def test_noise_hot_pixels_and_the_lamp_are_no_nuclei(noise, glow):
    y, x = np.mgrid[-1:1:480j, -1:1:640j]
    picture = photographed(glow * np.exp(-x * x - y * y), noise)
    picture[::97, ::131] = 255
    assert len(find_nuclei(picture)) == 0


@pytest.mark.parametrize("quality", [30, 75, 95])
def test_compressed_noise_is_no_nuclei(quality):
    packed = cv2.imencode(".jpg", photographed(np.zeros((480, 640)), 4), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    assert len(find_nuclei(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))) == 0


@given(
    arrays(st.sampled_from([np.uint8, np.int16, np.float32]), st.tuples(st.integers(1, 6), st.integers(1, 6))),
    st.sampled_from([1, 4, 14]),
)
def test_any_plane_gives_outlines_of_its_size_that_repeat(blocks, side):
    plane = blocks.repeat(side, axis=0).repeat(side, axis=1)
    found = find_nuclei(plane)
    assert found.ids.shape == plane.shape and found.ids.max() == len(found)
    assert np.array_equal(found.ids, find_nuclei(plane).ids)


def test_a_real_field_is_outlined(shared_data):
    folder = shared_data / "hep2-i3a-fields"
    picture, mask = (cv2.imread(folder / each / "field-014.png", cv2.IMREAD_GRAYSCALE) for each in ("images", "parts"))
    assert dice(find_nuclei(picture).ids > 0, mask > 0) > 0.85
