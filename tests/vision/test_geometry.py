import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from appliance.vision.clumps import TOUCHING, clump_sizes
from appliance.vision.tiling import tiles


@given(st.integers(0, 10_000), st.integers(1, 60))
def test_clumps_are_the_connected_groups_of_touching_discs(seed, count):
    rng = np.random.default_rng(seed)
    centres, diameters = rng.uniform(0, 100, (count, 2)), rng.uniform(4, 16, count)
    touching = np.linalg.norm(centres[:, None] - centres, axis=2) <= TOUCHING * (diameters[:, None] + diameters) / 2
    groups = connected_components(touching)[1]
    assert clump_sizes(centres, diameters).tolist() == np.bincount(groups)[groups].tolist()


@given(st.integers(1, 40), st.integers(1, 40))
def test_each_pixel_is_owned_by_one_tile_that_sees_it(down, across):
    owners = np.zeros((16 * down, 16 * across), int)
    for tile in tiles(*owners.shape, side=128, overlap=32):
        y, x = np.mgrid[tile.rows, tile.columns]
        owners[tile.rows, tile.columns] += tile.owns(x, y)
        assert x.shape[0] % 16 == x.shape[1] % 16 == 0
        assert max(x.shape) <= 128 + 2 * 32
    assert (owners == 1).all()
