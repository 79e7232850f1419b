"""The shared outlining, on drawn nuclei whose number and places are known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.vision import maps
from appliance.vision.fluorescence import find_nuclei
from appliance.vision.instances import enlarged, find_blobs
from appliance.vision.network import shipped_network
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of

both_networks = pytest.mark.parametrize("model", ["nuclei-net", "hep2-net"])


def field(shape, centres, radius, seed=0):
    rng, light = np.random.default_rng(seed), np.zeros(shape, np.float32)
    for centre in centres:
        axes = round(radius * 1.1), round(radius * 0.9)
        cv2.ellipse(light, centre, axes, rng.uniform(0, 180), 0, 360, rng.uniform(90, 170), cv2.FILLED)
    light = cv2.GaussianBlur(light, (0, 0), radius / 12) + 12 + 2 * rng.standard_normal(shape, np.float32)
    return light.clip(0, 255).astype(np.uint8)


def grid(columns, rows, pitch, start=0):
    return [(start + pitch * (x + 1), start + pitch * (y + 1)) for x in range(columns) for y in range(rows)]


def outlines_of(pixels, model="nuclei-net", crop=False):
    return find_nuclei(pixels, shipped_network(model), crop=crop)


def assert_one_at_each(found, centres):
    assert sorted(found.ids[y, x] for x, y in centres) == list(range(1, len(centres) + 1))
    assert len(found) == len(centres)


@both_networks
@pytest.mark.parametrize("radius", [6, 14, 40, 110])
def test_nuclei_are_found_and_sized_at_any_scale(model, radius):
    centres = grid(4, 3, 4 * radius)
    found = outlines_of(field((16 * radius, 20 * radius), centres, radius), model)
    assert_one_at_each(found, centres)
    assert np.median([shape_of(mask).diameter for _, _, mask in found.each()]) == pytest.approx(2 * radius, rel=0.2)


@both_networks
@pytest.mark.parametrize("radius", [6, 20])
def test_a_few_nuclei_in_a_large_empty_field_are_found(model, radius):
    centres = grid(2, 2, 4 * radius, start=1700)
    assert_one_at_each(outlines_of(field((2400, 3000), centres, radius), model), centres)


@both_networks
def test_touching_nuclei_are_split(model):
    centres = [(x + side * 18, y) for x, y in grid(3, 2, 110) for side in (-1, 1)]
    assert_one_at_each(outlines_of(field((330, 440), centres, 19), model), centres)


@both_networks
@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (64, 64), (700, 900)])
def test_noise_and_blank_pictures_have_no_nuclei(model, shape):
    rng = np.random.default_rng(1)
    for pixels in (np.zeros(shape, np.uint8), rng.poisson(3, shape).astype(np.uint8), rng.normal(900, 40, shape)):
        assert not len(outlines_of(pixels, model))


@pytest.mark.parametrize("offset", [0, 100, 32768])
def test_twelve_bits_in_sixteen_give_the_outlines_of_eight(offset):
    pixels = field((300, 400), grid(4, 3, 70), 18)
    deep = outlines_of(pixels.astype(np.uint16) * 16 + offset)
    assert (deep.ids != outlines_of(pixels).ids).mean() < 1e-3


def test_tile_seams_cut_no_nucleus(monkeypatch):
    centres = grid(15, 15, 31)
    pixels = field((500, 500), centres, 10)
    whole = outlines_of(pixels)
    monkeypatch.setattr(maps, "_TILE", 128)
    tiled = outlines_of(pixels)
    assert_one_at_each(tiled, centres)
    assert ((tiled.ids > 0) != (whole.ids > 0)).mean() < 0.005


def test_a_crop_is_of_the_cell_in_its_middle():
    found = outlines_of(field((100, 100), [(50, 50), (0, 5)], 26), "hep2-net", crop=True)
    assert found.ids[50, 50] == found.middle()


def test_more_objects_than_sixteen_bits_can_number_keep_apart():
    spots = np.zeros((3, 780, 780), np.uint8)
    spots[:2, 1::3, 1::3] = 255
    blobs = find_blobs(spots)
    assert len(np.unique(blobs.owners)) == len(blobs.areas) == 260**2


@given(st.integers(0, 1000), st.integers(8, 150), st.integers(8, 150))
def test_outlines_are_numbered_without_gaps_and_fill_their_boxes(seed, width, height):
    noise = np.random.default_rng(seed).integers(0, 256, (3, 8, 8), np.uint8)
    found, kept = enlarged(find_blobs(np.stack([cv2.resize(each, (30, 24)) for each in noise])), width, height)
    assert kept.sum() == len(found) == found.ids.max()
    assert np.array_equal(Outlines.of_mask(found.ids).boxes, found.boxes)


def test_blank_margins_are_skipped_and_maps_stay_in_place():
    pixels, shapes = np.full((400, 600), 255, np.uint8), []
    pixels[150:200, 300:420] = 0

    def halving(batch):
        shapes.append(batch.shape[2:])
        return [batch[:, :, ::2, ::2]]

    found = maps.predict(pixels, lambda part: (part[None] == 0).astype(np.float32), halving)
    assert np.array_equal(found[0], ~pixels[::2, ::2])
    assert shapes == [(96, 176)]
