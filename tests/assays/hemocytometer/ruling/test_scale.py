"""From pixels to a pixel size: right, or withheld."""

import cv2
import numpy as np
import pytest

from appliance.assays.hemocytometer.ruling.scale import read_scale
from appliance.assays.hemocytometer.ruling.scene import Bend, Family, Grid, Line
from appliance.chambers import CHAMBERS
from appliance.evaluation.dataset import read_dataset
from appliance.simulation.ruling import BRIGHT, DARK, ETCHED
from appliance.simulation.view import View
from tests.assays.hemocytometer.fields import (
    USUAL,
    cells_at,
    empty_picture,
    findings_in,
    plain_grid,
    reported,
    simulated,
)

GROUP = View((1500, 1500), 0.4, 0, 800, 600)


def scale_of(findings, **settings):
    pixel_size = reported(findings, **settings).pixel_size
    return pixel_size and pixel_size.um_per_px


@pytest.mark.parametrize("look", [BRIGHT, DARK, ETCHED], ids=["bright", "dark", "etched"])
@pytest.mark.parametrize("rotation", [0, 0.4, 17, 45, 90, 128])
def test_the_scale_is_found_unaided_at_any_rotation(look, rotation):
    findings = simulated(View((1000, 1000), 1.0, rotation, 800, 600), ruling=look)
    assert scale_of(findings) == pytest.approx(1.0, rel=0.005)
    assert reported(findings).pixel_size.source == "ruling"


@pytest.mark.parametrize("name", CHAMBERS)
def test_every_chamber_gives_its_scale_once_named(name):
    view = View((900, 850), 1.5, 8, 800, 600)
    result = reported(simulated(view, chamber=name, cells_per_ml=1e6), chamber=name, dilution=1)
    assert result.pixel_size.um_per_px == pytest.approx(1.5, rel=0.005)
    assert result.warnings == []


@pytest.mark.parametrize("seed", range(40))
def test_a_scale_is_right_or_withheld_whatever_the_view_and_the_chamber_named(seed):
    rng = np.random.default_rng(seed)
    chamber = list(CHAMBERS.values())[seed % len(CHAMBERS)]
    um_per_px = float(np.exp(rng.uniform(np.log(0.3), np.log(4))))
    view = View(tuple(rng.uniform(0, chamber.rows.lines[-1], 2)), um_per_px, rng.uniform(0, 360), 640, 480)
    findings = simulated(
        view, seed=seed, cells_per_ml=3e5, chamber=chamber.name, ruling=[BRIGHT, DARK, ETCHED][seed % 3]
    )
    for named in (None, chamber.name, "improved-neubauer"):
        assert scale_of(findings, chamber=named) in (None, pytest.approx(um_per_px, rel=0.02))


def test_a_ruling_that_fills_a_corner_of_a_low_power_picture_is_found():
    result = reported(simulated(View((-100, 100), 3.0, 2, 1024, 768), cells_per_ml=1e6, diameter_um=20))
    assert result.pixel_size.um_per_px == pytest.approx(3.0, rel=0.005)
    assert result.summary["area_mm2"] == 1


def test_one_triple_and_one_line_suffice():
    findings = findings_in(empty_picture(View((120, 375), 0.4, 1, 900, 500)))
    assert scale_of(findings) == pytest.approx(0.4, rel=0.01)


def test_a_plain_grid_gives_the_count_and_says_what_would_settle_the_scale():
    findings = findings_in(plain_grid(160, line_width=5), cells_at([(100, 100), (300, 330), (500, 250)], 16))
    result = reported(findings, **USUAL)
    assert result.pixel_size is None
    assert (result.summary["count"], result.summary["area_mm2"], result.summary["cells_per_ml"]) == (3, None, None)
    assert "50 or 250 µm" in result.warnings[0]
    assert "pixel size" in result.warnings[0]


@pytest.mark.parametrize(("pitch_um", "area_mm2"), [(50, 12 * 0.0025), (250, 12 * 0.0625)])
def test_a_given_pixel_size_settles_a_plain_grid(pitch_um, area_mm2):
    result = reported(findings_in(plain_grid(160, line_width=5)), pitch_um / 160, **USUAL)
    assert result.warnings == []
    assert result.summary["area_mm2"] == pytest.approx(area_mm2)


def test_the_sizes_of_cells_and_lines_together_settle_a_plain_grid():
    findings = findings_in(plain_grid(250, line_width=2), cells_at([(100, 100), (300, 330), (500, 250)], 10))
    assert scale_of(findings, **USUAL) == pytest.approx(1.0, rel=0.005)
    assert scale_of(findings) is None  # a Malassez chamber would make it 0.8


@pytest.mark.parametrize("factor", [0.2, 0.5, 0.9, 1.25, 5])
def test_a_pixel_size_that_the_ruling_contradicts_stops_the_concentration(factor):
    result = reported(simulated(GROUP, cells_per_ml=5e6), 0.4 * factor, **USUAL)
    assert result.summary["count"] > 0
    assert [result.summary[key] for key in ("cells_per_ml", "area_mm2", "diameter_um")] == [None] * 3
    assert "contradicts the ruling, which gives 0.4 µm" in result.warnings[0]


def test_a_pixel_size_that_nearly_agrees_stands_and_the_area_is_the_rulings():
    result = reported(simulated(GROUP), 0.41, **USUAL)
    assert (result.pixel_size.um_per_px, result.pixel_size.source, result.warnings) == (0.41, "user", [])
    assert result.summary["area_mm2"] == pytest.approx(0.04)


def test_the_wrong_chamber_stops_the_concentration_only_if_its_depth_differs():
    findings = simulated(View((400, 400), 1.2, 5, 800, 600), chamber="buerker")
    same_depth, deeper = reported(findings, **USUAL), reported(findings, chamber="fuchs-rosenthal", dilution=2)
    assert "looks like Bürker" in same_depth.warnings[0]
    assert same_depth.summary["cells_per_ml"] > 0
    assert "0.1 mm deep" in deeper.warnings[0]
    assert deeper.summary["cells_per_ml"] is None


def test_lines_hidden_by_a_pale_surround_do_not_pass_for_a_smaller_ruling():
    picture = empty_picture(View((1500, 1500), 1.0, 0, 800, 800), ruling=DARK)
    picture[np.hypot(*(np.mgrid[:800, :800] - 400)) > 300] = 250
    assert scale_of(findings_in(picture)) == pytest.approx(1.0, rel=0.01)


@pytest.mark.parametrize("shrink", [3, 4, 5])
def test_a_corner_square_at_very_low_power_does_not_pass_for_a_centre_group(shrink):
    picture = cv2.GaussianBlur(empty_picture(View((500, 500), 2.0, 0, 660, 660)), (0, 0), 1.2 * shrink)
    small = cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    assert scale_of(findings_in(small), **USUAL) in (None, pytest.approx(2 * shrink, rel=0.03))


def test_a_squeezed_picture_gives_no_scale():
    picture = cv2.resize(empty_picture(View((1000, 1000), 1.2, 3, 800, 600)), (600, 600), interpolation=cv2.INTER_AREA)
    result = reported(findings_in(picture), **USUAL)
    assert result.pixel_size is None
    assert "squeezed" in result.warnings[0]


@pytest.mark.parametrize("seed", range(12))
def test_noise_blocks_and_sensor_stripes_are_no_ruling(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 700, 2)
    noise = rng.normal(128, [0, 2, 40][seed % 3], (height, width)) + rng.normal(0, 3 * (seed % 2), width)
    _, jpeg = cv2.imencode(".jpg", noise.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 10 + 7 * seed])
    assert scale_of(findings_in(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), **USUAL) is None


def test_a_crowded_field_without_lines_is_no_ruling():
    assert scale_of(simulated(View(width=640, height=480), ruling=None, cells_per_ml=1e7), **USUAL) is None


def scales_in(folder):
    images = read_dataset(folder, "val")
    return [(scale_of(findings_in(cv2.imread(str(each.path))[..., ::-1].copy())), each.um_per_px) for each in images]


@pytest.mark.parametrize(("name", "share"), [("unlabelled", 0.8), ("blood-neubauer", 0.6)])
def test_real_rulings_give_their_pixel_size(shared_data, name, share):
    scales = scales_in(shared_data / f"hemocytometer-{name}")
    errors = [abs(found / true - 1) for found, true in scales if found]
    assert max(errors) < 0.08
    assert sum(error < 0.04 for error in errors) >= share * len(scales)


@pytest.mark.parametrize("name", ["trypan-mixed", "yeast-phone", "square-phone"])
def test_real_pictures_with_no_usable_ruling_give_no_pixel_size(shared_data, name):
    assert {found for found, _ in scales_in(shared_data / f"hemocytometer-{name}")} == {None}


@pytest.mark.parametrize(
    ("chamber", "columns", "rows", "width"),
    [
        ("improved-neubauer", (-80, -70, -60, -20, 30, 80), (), 2.2),
        ("thoma", (-53, -3, 22, 47), (-35, -10, 15), 3.2),
        ("neubauer", (-146, 104, 129, 154), (-117,), 1.7),
    ],
)
def test_the_strokes_of_a_wide_triple_are_not_taken_for_lines_of_50_um(chamber, columns, rows, width):
    """The lines are given in µm, four pixels to one."""

    def family(angle, places):
        reach = 4 * max(map(abs, places), default=60) + 25
        return Family(angle, Bend(), (-reach, reach), [Line(4 * at, 4 * width, 200 * width) for at in places])

    grid = Grid((0, 0), family(0, columns), family(np.pi / 2, rows), 1)
    match = read_scale(grid, CHAMBERS[chamber], None, 4 * 13 if chamber == "neubauer" else 4 * 6).match
    assert match is None or match.um_per_px == pytest.approx(0.25, rel=0.05)
