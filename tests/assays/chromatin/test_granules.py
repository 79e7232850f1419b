"""The default method's granules, and the nuclei that get none."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.assays.chromatin.granules import LEVELS, Granules
from appliance.assays.chromatin.measures import TOO_COARSE, WITHHELD_FOR
from appliance.assays.chromatin.patch import NOT_STAINED, TOO_BLURRED, TOO_DARK, TOO_NOISY, TOO_SMALL
from tests.assays.chromatin.nuclei import findings_of, measures_of, nucleus


@pytest.mark.parametrize(
    "specimen",
    [
        {"um_per_px": 0.07},
        {"um_per_px": 0.1, "blur": 0.12, "colour": False, "cytoplasm": False},
        {"um_per_px": 0.035, "granules": 30, "radius": 0.3},
        {"um_per_px": 0.07, "gap": 0, "diameter": 7.5, "noise": 7},
        {"um_per_px": 0.07, "membrane": 0.25, "mottling": 0.03},
        {"um_per_px": 0.07, "granules": 12, "radius": 0.55, "contrast": 0.15},
        {"um_per_px": 0.07, "profile": "gaussian", "gap": 0.15},
    ],
    ids=str,
)
def test_planted_granules_are_measured_within_a_tenth(specimen):
    planted = nucleus(**specimen)
    measures = measures_of(planted.pixels, planted.mask, specimen["um_per_px"])
    assert {key: measures[key] for key in planted.truth} == pytest.approx(planted.truth, rel=0.1)


@pytest.mark.parametrize(("noise", "membrane", "quality"), [(0, 0, 100), (8, 0, 100), (3, 0.25, 100), (5, 0, 90)])
def test_a_smooth_sharp_nucleus_has_zero_granules(noise, membrane, quality):
    planted = nucleus(granules=0, noise=noise, membrane=membrane, colour=False)
    pixels = cv2.imdecode(cv2.imencode(".jpg", planted.pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], -1)
    measures = measures_of(pixels, planted.mask)
    assert [measures[key] for key in ("granules", "granule_area_px", "nearest_px", "eccentricity")] == [
        0,
        0,
        None,
        None,
    ]


@pytest.mark.parametrize(("um_per_px", "blur"), [(0.04, 0.1), (0.07, 0.08), (0.1, 0.18)])
def test_the_blur_is_read_truly_among_crisp_granules(um_per_px, blur):
    planted = nucleus(um_per_px=um_per_px, blur=blur)
    assert measures_of(planted.pixels, planted.mask, um_per_px)["blur_um"] == pytest.approx(blur, rel=0.2)


def test_higher_levels_add_fainter_granules():
    planted = nucleus(granules=30, variety=0.6, radius=0.25)
    measures = measures_of(planted.pixels, planted.mask)
    counts = [measures[f"granules_{level}"] for level in LEVELS]
    assert 0 < counts[0] < counts[1] < counts[2] <= counts[3] <= counts[4] <= 30


def test_mirroring_dimming_and_a_tighter_outline_leave_the_count():
    planted = nucleus(granules=40, variety=0.5, mottling=0.04, um_per_px=0.12)
    tighter = cv2.erode(planted.mask.astype(np.uint8), None)[:, ::-1]
    changed = measures_of(np.rint(0.8 * planted.pixels[:, ::-1]).astype(np.uint8), tighter)
    assert changed["granules"] == pytest.approx(measures_of(planted.pixels, planted.mask)["granules"], abs=1)


def test_twelve_bits_in_sixteen_give_the_same_measures():
    planted = nucleus()
    deep = measures_of(planted.pixels.astype(np.uint16) * 16, planted.mask)
    assert deep == pytest.approx(measures_of(planted.pixels, planted.mask), rel=1e-3)


def _enlarged(planted, interpolation):
    pixels = cv2.resize(planted.pixels, None, fx=6, fy=6, interpolation=interpolation)
    return pixels, planted.mask.repeat(6, 0).repeat(6, 1)


TINY = {"um_per_px": 0.9, "blur": 0.6}


@pytest.mark.parametrize(
    ("specimen", "spoil", "reason"),
    [
        (TINY, None, TOO_SMALL),
        (TINY, lambda each: _enlarged(each, cv2.INTER_NEAREST), TOO_SMALL),
        (TINY, lambda each: _enlarged(each, cv2.INTER_CUBIC), TOO_BLURRED),
        ({"blur": 0.4}, None, TOO_BLURRED),
        ({"blur": 0.6, "noise": 8}, None, TOO_BLURRED),
        ({"granules": 0, "noise": 22, "colour": False}, None, TOO_NOISY),
        ({}, lambda each: (each.pixels * ~each.mask[..., None], each.mask), TOO_DARK),
        ({}, lambda each: (255 - each.pixels, each.mask), NOT_STAINED),
    ],
)
def test_a_nucleus_that_cannot_show_granules_keeps_its_outline_and_says_why(specimen, spoil, reason):
    planted = nucleus(**specimen)
    pixels, mask = spoil(planted) if spoil else (planted.pixels, planted.mask)
    measures = measures_of(pixels, mask)
    assert (measures[WITHHELD_FOR], measures["area_px"]) == (reason, mask.sum())
    assert {measures[key] for key in ("granules", "granules_1", "granule_area_px_5", "margination")} == {None}
    assert not findings_of(pixels, mask).levels_mask.any()


def test_one_large_find_among_tiny_nuclei_is_not_searched_for_granules():
    planted = nucleus()
    ids = planted.mask.astype(int)
    for number in range(2, 8):
        ids[5:14, 12 * number : 12 * number + 9] = number
    assert measures_of(planted.pixels, ids)[WITHHELD_FOR] == TOO_COARSE


def test_touching_granules_are_marked_apart():
    planted = nucleus(gap=0, diameter=7.5, blur=0.12)
    findings = findings_of(planted.pixels, planted.mask)
    marks = cv2.connectedComponents((findings.parts_mask == 2).astype(np.uint8))[0] - 1
    assert marks == findings.objects[0].measures["granules_4"] == 67


def test_granules_are_measured_level_by_level():
    ids = np.zeros((9, 20), np.int32)
    ids[0:3, 0:3], ids[0:3, 4:7], ids[1:2, 12:17] = 1, 2, 3
    measures = Granules(ids, np.array([2, 3, 5])).measures()
    assert [measures[f"granules_{level}"] for level in LEVELS] == [0, 1, 2, 2, 3]
    assert [measures[f"granule_area_px_{level}"] for level in LEVELS] == [0, 9, 18, 18, 23]
    assert [measures[f"nearest_px_{level}"] for level in LEVELS] == [None, None, 4, 4, round((4 + 4 + 9) / 3, 3)]
    assert (measures["eccentricity_4"], measures["eccentricity_5"]) == (0, round(np.sqrt(1 - 1 / 25) / 3, 3))


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from(["net", "paper"]), st.integers(1, 70), st.integers(1, 70))
def test_masks_and_measures_agree_on_any_picture(seed, method, height, width):
    random = np.random.default_rng(seed)
    pixels = cv2.GaussianBlur(random.integers(0, 256, (height, width), np.uint8), (0, 0), 0.8)
    mask = np.zeros((height, width), np.uint8)
    cv2.ellipse(mask, (width // 2, height // 2), (width * 2 // 3, height // 2), 0, 0, 360, 1, -1)
    findings = findings_of(pixels, mask, method=method, crop=True)
    measures = findings.objects[0].measures
    areas = [int((findings.levels_mask >> (level - 1) & 1).sum()) for level in LEVELS]
    assert areas == sorted(areas) == [measures.get(f"granule_area_px_{level}", 0) for level in LEVELS]
    assert (findings.parts_mask == mask + (findings.levels_mask >> 3 & 1)).all()
    assert all(np.isfinite(each) for each in measures.values() if isinstance(each, float))


def test_a_dark_membrane_is_margination_and_a_notch_is_irregularity():
    plain = nucleus(granules=0)
    depth = cv2.distanceTransform(plain.mask.astype(np.uint8), cv2.DIST_L2, 5)
    darker = np.where(((depth > 0) & (depth < 25))[..., None], plain.pixels // 2, plain.pixels)
    notched = plain.mask.copy()
    notched[90:100, :80] = False
    before = measures_of(plain.pixels, plain.mask)
    assert before["margination"] == pytest.approx(0, abs=0.005)
    assert before["optical_density"] == pytest.approx(np.log10(0.81 / 0.457), abs=0.03)
    assert measures_of(darker, plain.mask)["margination"] > 0.15
    assert measures_of(plain.pixels, notched)["regularity"] < 0.9 < 0.98 < before["regularity"]
