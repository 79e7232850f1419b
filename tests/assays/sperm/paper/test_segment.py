"""Chang's four algorithms, on drawn smears and on the paper's own pictures."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from appliance.assays.sperm.paper.direction import pointing_direction
from appliance.assays.sperm.paper.head import grow, growing_mask
from appliance.assays.sperm.paper.morphology import erase_tails
from appliance.assays.sperm.paper.segment import find_cells
from appliance.errors import RefusalError
from appliance.evaluation.overlap import dice, match
from appliance.imaging.frame import Frame, PixelSize

GROUND, ACROSOME, NUCLEUS, CYTOPLASM = (190, 192, 192), (148, 128, 150), (100, 88, 125), (175, 105, 135)
CELLS = [(60, 60, 0.3), (200, 70, 2.0), (90, 170, 3.5), (230, 180, 5.2)]


def egg(along, across):
    """25 by 14 of the paper's pixels, and pointed at the back."""
    return np.where(along > 3, np.hypot((along - 3) / 9.5, across / 7) < 1, abs(across) < 7 - (along - 3) ** 2 / 40)


def smear(cells=CELLS, zoom=1.0, size=(240, 300), droplet=False):
    """The picture and its parts. A cell is x, y and direction."""
    y, x = np.mgrid[: round(size[0] * zoom), : round(size[1] * zoom)] / zoom
    picture, parts = np.full((*x.shape, 3), GROUND, np.float32), np.zeros(x.shape, np.uint8)
    for left, top, direction in cells:
        turned = (x - left + 1j * (y - top)) * np.exp(-1j * direction)
        head = egg(turned.real, turned.imag)
        picture[(abs(turned.imag) < 1) & (abs(turned.real + 25) < 15)] = CYTOPLASM
        if droplet:
            picture[abs(turned + 13) < 5] = CYTOPLASM
        parts[head] = np.where(turned.real[head] > 2, 1, 2)
    picture[parts == 1], picture[parts == 2] = ACROSOME, NUCLEUS
    picture = cv2.GaussianBlur(picture, (0, 0), 0.7 * zoom) + np.random.default_rng(0).normal(0, 2, picture.shape)
    return picture.astype(np.uint8), parts


def found_in(picture, um_per_px=None, crop=False):
    return find_cells(Frame(picture, um_per_px and PixelSize(um_per_px, "user")), crop=crop)


@pytest.mark.parametrize("zoom", [1, 1.6, 2.5])
@pytest.mark.parametrize("known", [True, False])
def test_heads_and_their_parts_are_outlined_at_any_magnification(zoom, known):
    picture, drawn = smear(zoom=zoom)
    heads, parts = found_in(picture, 0.21 / zoom if known else None)
    assert len(heads) == len(CELLS)
    assert dice(heads.ids > 0, drawn > 0) > 0.9
    assert min(dice(parts == part, drawn == part) for part in (1, 2)) > 0.8


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY),
        lambda picture: picture.astype(np.uint16) * 16,
        lambda picture: (picture * np.linspace(0.6, 1.2, picture.shape[1])[:, None]).astype(np.uint8),
    ],
    ids=["grey", "12 bits", "uneven light"],
)
def test_the_camera_and_lamp_do_not_matter(change):
    picture, drawn = smear()
    assert dice(found_in(change(picture), 0.21)[0].ids > 0, drawn > 0) > 0.9


def test_a_cell_at_the_border_is_erased_unless_the_picture_is_a_crop():
    picture, drawn = smear([(10, 14, 0)], size=(28, 28))
    assert len(found_in(picture)[0]) == 0
    assert dice(found_in(picture, crop=True)[0].ids == 1, drawn > 0) > 0.75


def test_most_residual_cytoplasm_is_left_off_the_head():
    picture, drawn = smear(droplet=True)
    droplets = (picture != smear()[0]).any(axis=2) & (drawn == 0)
    heads, _ = found_in(picture, 0.21)
    assert len(heads) == len(CELLS)
    assert (heads.ids[droplets] > 0).mean() < 0.5


def test_a_vacuole_belongs_to_the_head_but_a_coiled_tail_does_not():
    picture, drawn = smear([(60, 60, 0)])
    cv2.circle(picture, (64, 60), 2, GROUND, cv2.FILLED)
    cv2.circle(picture, (37, 60), 11, CYTOPLASM, 2)
    assert dice(found_in(picture, 0.21)[0].ids > 0, drawn > 0) > 0.9


def test_specks_and_round_cells_are_no_heads():
    picture, _ = smear()
    cv2.circle(picture, (150, 125), 20, NUCLEUS, cv2.FILLED)
    cv2.circle(picture, (30, 120), 4, NUCLEUS, cv2.FILLED)
    assert len(found_in(picture, 0.21)[0]) == len(found_in(picture)[0]) == len(CELLS)


@pytest.mark.parametrize("crop", [False, True])
@pytest.mark.parametrize(("noise", "grain"), [(0, 1), (3, 1), (40, 1), (30, 10)])
def test_a_blank_or_noisy_field_has_no_heads(noise, grain, crop):
    specks = np.random.default_rng(1).normal(0, noise, (240 // grain, 300 // grain, 3))
    picture = cv2.resize(specks, (300, 240), interpolation=cv2.INTER_CUBIC) + np.linspace(150, 190, 300)[:, None]
    heads, parts = found_in(picture.clip(0, 255).astype(np.uint8), crop=crop)
    assert len(heads) == 0 and not parts.any()


def test_too_coarse_a_picture_is_refused():
    with pytest.raises(RefusalError, match="too small to outline"):
        found_in(smear()[0], 2.0)


@given(
    arrays(np.uint8, st.tuples(st.integers(1, 6), st.integers(1, 6), st.just(3))),
    st.sampled_from([1, 5, 14]),
    st.sampled_from([None, 1e-4, 0.21, 0.6]),
    st.booleans(),
)
def test_in_any_picture_the_parts_fill_the_heads_and_repeat(blocks, side, um_per_px, crop):
    picture = blocks.repeat(side, axis=0).repeat(side, axis=1)
    heads, parts = found_in(picture, um_per_px, crop)
    assert parts.dtype == np.uint8 and np.array_equal(np.isin(parts, (1, 2)), heads.ids > 0)
    assert np.array_equal(parts, found_in(picture, um_per_px, crop)[1])


@pytest.mark.parametrize("degrees", range(0, 360, 40))
def test_a_head_points_towards_its_rounder_end(degrees):
    _, parts = smear([(20, 20, math.radians(degrees))], size=(40, 40))
    assert math.cos(pointing_direction(np.minimum(parts, 1)) - math.radians(degrees)) > 0.98


def test_a_part_grows_only_forwards_and_within_its_candidate():
    seed, within = np.zeros((2, 5, 7), np.uint8)
    seed[2, 2], within[1:4, :6] = 1, 1
    expected = within * (np.arange(7) > 2) | seed
    assert np.array_equal(grow(seed, growing_mask(0), within=within), expected)
    assert len({growing_mask(math.radians(degrees)).tobytes() for degrees in range(360)}) == 8


def test_erasing_tails_keeps_only_what_is_thick():
    mask = cv2.circle(np.zeros((30, 60), np.uint8), (12, 15), 7, 1, cv2.FILLED)
    mask[14:17, 12:] = 1
    kept = erase_tails(mask, 3)
    assert kept[12:19, 9:16].all() and not kept[:, 21:].any()


@pytest.mark.parametrize("um_per_px", [0.21, None])
def test_the_papers_own_heads_are_found(shared_data, um_per_px):
    folder = shared_data / "sperm-scian-seg"
    picture = cv2.imread(folder / "images" / "Placa1-imagen10.jpg", cv2.IMREAD_COLOR_RGB)
    labelled = cv2.imread(folder / "masks" / "Placa1-imagen10.png", cv2.IMREAD_UNCHANGED)
    ids = found_in(picture, um_per_px)[0].ids
    scores = match(ids, labelled).dice
    assert len(scores) >= 0.93 * labelled.max() and scores.mean() > 0.85
