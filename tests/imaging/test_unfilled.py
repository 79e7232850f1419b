"""Bare pixels whose room was reserved: a copy that stopped is refused, and a picture's own black is not."""

import cv2
import numpy as np
import pytest

from appliance.errors import RefusalError
from appliance.imaging.reading import open_image
from appliance.imaging.whole_slide import open_slide
from benchmarks.encodings import tiff

RANDOM = np.random.default_rng(1)
FIELD = RANDOM.integers(20, 256, (200, 300, 3), np.uint8)
CLIPPED = RANDOM.normal(0, 30, (200, 300)).clip(0).astype(np.uint16)  # half of it is zero
ROUND = cv2.circle(np.zeros_like(FIELD), (150, 100), 160, (1, 1, 1), -1) * FIELD
TILE, TILE_BYTES = (64, 64), 64 * 64 * 3


def stopped(content, at):
    return content[:at].ljust(len(content), b"\0")


def is_refused(content):
    try:
        open_image(content).frame(0)
    except RefusalError as refusal:
        return "its end is blank" in str(refusal)
    return False


@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_a_tiled_copy_is_refused_wherever_it_stopped(planes):
    pixels = FIELD if planes == "contig" else np.moveaxis(FIELD, 2, 0)
    content = tiff(
        pixels[..., :192, :] if planes == "separate" else pixels[:192],
        tile=TILE,
        planarconfig=planes,
        photometric="rgb",
    )
    assert not is_refused(content)
    assert all(is_refused(stopped(content, at)) for at in range(4096, len(content) - 8192, 4096))


def test_a_writer_that_stopped_between_two_tiles_is_refused(tmp_path):
    content = tiff(FIELD, tile=TILE)
    for written in (1, 7, 10, 13):
        assert is_refused(stopped(content, len(content) - (20 - written) * TILE_BYTES))
    (tmp_path / "a.tif").write_bytes(stopped(content, len(content) // 2))
    with pytest.raises(RefusalError, match="its end is blank"):
        open_slide(tmp_path / "a.tif")


@pytest.mark.parametrize(("pixels", "at"), [(CLIPPED, 65536), (ROUND, 143360), (FIELD, 2048)])
def test_a_copy_is_refused_with_a_clipped_background_black_corners_or_hardly_begun(pixels, at):
    assert not is_refused(tiff(pixels))
    assert is_refused(stopped(tiff(pixels), at))


@pytest.mark.parametrize("options", [{}, {"tile": TILE}])
def test_a_picture_with_black_of_its_own_is_read(options):
    montage, cells = FIELD[:, :256].copy(), np.zeros_like(FIELD)
    montage[100:, 128:] = 0
    for x, y in RANDOM.integers(0, (300, 150), (30, 2)).tolist():
        cv2.circle(cells, (x, y), 9, (200, 200, 200), -1)
    turned = [cv2.warpAffine(FIELD, cv2.getRotationMatrix2D((0, 0), angle, 0.7), (300, 200)) for angle in (0.3, 5, -9)]
    bordered = [np.pad(each, ((0, 70), (0, 0), (0, 0))) for each in (FIELD, ROUND, CLIPPED[..., None].repeat(3, 2))]
    assert not any(is_refused(tiff(each, **options)) for each in (montage, cells, *turned, *bordered))
    no_blue = np.moveaxis(FIELD[:192] * np.uint8([1, 1, 0]), 2, 0)
    assert not is_refused(tiff(no_blue, photometric="rgb", planarconfig="separate", **options))
