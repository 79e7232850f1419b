import json

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import RefusalError
from appliance.imaging import limits
from appliance.imaging.reading import open_image
from appliance.imaging.whole_slide import Box, is_slide, open_slide, pyramid, tiled_tiff
from tests import scans

WIDTH, HEIGHT = 1024, 768
PIXELS = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8), (WIDTH, HEIGHT))
WRITERS = {
    "a.ome.tif": scans.write_ome,
    "planes.ome.tif": lambda path, pixels: scans.write_ome(path, pixels, planes=True),
    "labelled.ome.tif": lambda path, pixels: scans.write_ome(path, pixels, label=True),
    "a.btf": scans.write_pyramid,
    "a.svs": scans.write_svs,
    "svs.tif": scans.write_svs,
    "a.ndpi": scans.write_ndpi,
    "a.mrxs": scans.write_mrxs,
}


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    return open_slide(scans.write_ome(tmp_path_factory.mktemp("slide") / "a.ome.tif", PIXELS, compression="zlib"))


@pytest.mark.parametrize("name", WRITERS)
def test_a_slide_gives_its_size_its_pixel_size_and_any_region_at_any_scale(tmp_path, name):
    path = WRITERS[name](tmp_path / name, PIXELS)
    assert is_slide(path)
    slide = open_slide(path)
    assert (slide.width, slide.height, slide.pixel_size.um_per_px) == (WIDTH, HEIGHT, pytest.approx(0.5))
    assert difference(slide.read(Box(200, 240, 400, 300), (400, 300)), PIXELS[240:540, 200:600]) < 2.5
    assert difference(slide.whole((128, 96)), scans.halved(PIXELS, 3)) < 4


@given(st.integers(-300, WIDTH), st.integers(-300, HEIGHT), st.integers(1, 600), st.integers(1, 600))
def test_a_region_is_exact_across_tiles_and_glass_beyond_the_edge(exact, x, y, width, height):
    around = np.pad(PIXELS, ((600, 600), (600, 600), (0, 0)), constant_values=255)
    expected = around[y + 600 : y + 600 + height, x + 600 : x + 600 + width]
    assert np.array_equal(exact.read(Box(x, y, width, height), (width, height)), expected)


def test_a_large_region_is_read_in_bounded_blocks_that_join(monkeypatch, tmp_path):
    asked = []

    def read(x, y, width, height):
        asked.append(max(width, height))
        return PIXELS[y : y + height, x : x + width]

    monkeypatch.setattr(pyramid, "_BLOCK_PX", 200)
    slide = pyramid.WholeSlide(tmp_path, (pyramid.Level(WIDTH, HEIGHT, read),), None)
    assert difference(slide.whole((256, 192)), scans.halved(PIXELS, 2)) < 0.1
    assert max(asked) <= 204


def test_what_was_not_scanned_is_glass(tmp_path):
    sparse = tmp_path / "sparse.tif"
    tiles = (None if index == 1 else np.zeros((256, 256, 3), np.uint8) for index in range(12))
    tifffile.imwrite(sparse, tiles, shape=PIXELS.shape, dtype=np.uint8, tile=(256, 256), compression="zlib")
    for path in (sparse, scans.write_mrxs(tmp_path / "a.mrxs", PIXELS, unscanned=[(1, 0)])):
        assert open_slide(path).read(Box(260, 4, 240, 240), (60, 60)).min() == 255


@pytest.mark.parametrize("name", ["a.ome.tif", "a.btf", "a.svs", "a.ndpi"])
@pytest.mark.parametrize("share", [0.3, 0.97])
def test_a_truncated_slide_is_refused_before_anything_is_decoded(tmp_path, name, share):
    path = WRITERS[name](tmp_path / name, PIXELS)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(RefusalError, match="truncated or damaged"):
        open_slide(path)


@pytest.mark.parametrize("name", ["a.ome.tif", "a.btf", "a.svs"])
def test_a_tile_that_a_copy_left_half_blank_is_refused(tmp_path, name):
    path = WRITERS[name](tmp_path / name, PIXELS)
    with tifffile.TiffFile(path) as tiff:
        start, size = tiff.pages.first.dataoffsets[5], tiff.pages.first.databytecounts[5]
    with path.open("r+b") as file:
        file.seek(start + size // 2)
        file.write(bytes(size - size // 2))
    with pytest.raises(RefusalError, match="truncated or damaged"):
        open_slide(path).whole((WIDTH, HEIGHT))


def test_an_mrxs_file_without_all_of_its_folder_names_what_is_missing(tmp_path):
    path = scans.write_mrxs(tmp_path / "a.mrxs", PIXELS)
    (tmp_path / "a" / "Data0000.dat").unlink()
    with pytest.raises(RefusalError, match=r"incomplete.*Data0000\.dat"):
        open_slide(path)


def test_a_tiled_picture_is_a_slide_only_if_it_is_large_and_alone(tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "one.tif", PIXELS, tile=(256, 256))
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([PIXELS] * 2), tile=(256, 256))
    tifffile.imwrite(tmp_path / "strips.tif", PIXELS)
    assert not any(map(is_slide, tmp_path.iterdir()))
    monkeypatch.setattr(tiled_tiff, "SMALLEST_FLAT_SLIDE_PIXELS", WIDTH * HEIGHT)
    assert [each.name for each in tmp_path.iterdir() if tiled_tiff.holds_slide(each)] == ["one.tif"]


def test_slides_that_would_be_read_only_in_part_are_refused(tmp_path):
    tiled = {"tile": (256, 256), "photometric": "rgb"}
    for name, images, cause in [
        ("scenes", [PIXELS, PIXELS[:512]], "several scans"),
        ("focus", [np.stack([PIXELS] * 2)], "several focal planes"),
        ("deep", [PIXELS.astype(np.uint16)], "8 bits"),
    ]:
        with tifffile.TiffWriter(path := tmp_path / f"{name}.ome.tif") as tiff:
            for image in images:
                tiff.write(image, subifds=1, **tiled)
                tiff.write(image[..., ::2, ::2, :], subfiletype=1, **tiled)
        assert is_slide(path)
        with pytest.raises(RefusalError, match=cause):
            open_slide(path)


def test_a_slide_has_limits_of_its_own(tmp_path, monkeypatch):
    path = scans.write_svs(tmp_path / "a.svs", PIXELS)
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    assert open_slide(path).width == WIDTH
    monkeypatch.setattr(limits, "MOST_SLIDE_BYTES", 1000)
    with pytest.raises(RefusalError, match="too large"):
        open_slide(path)


def test_a_scanners_label_and_levels_are_no_pages(tmp_path):
    image = open_image(scans.write_svs(tmp_path / "a.svs", PIXELS).read_bytes())
    assert (image.pages, image.frame(0).pixel_size.um_per_px) == (1, 0.5)


def test_real_aperio_files_are_inspected_and_read_as_another_decoder_reads_them(shared_data, scopeside):
    folder = shared_data / "slide-formats" / "images"
    described = [json.loads(line) for line in scopeside("inspect", folder, "--json").stdout.splitlines()]
    assert [(each["pages"], each["um_per_px"], each["levels"]) for each in described] == [
        (1, 0.499, [[2220, 2967]]),
        (1, None, [[4443, 3567], [2221, 1783]]),
    ]
    path = folder / "cmu-1-small-region.svs"
    region = open_slide(path).read(Box(900, 1100, 500, 400), (500, 400))
    assert difference(region, tifffile.imread(path)[1100:1500, 900:1400]) < 1
    assert open_slide(folder / described[1]["image"]).read(Box(2000, 1500, 600, 600), (300, 300)).std() > 5


@pytest.mark.parametrize("claim", ["SizeZ", "PlaneCount"])
def test_no_room_is_made_for_millions_of_planes_that_a_file_only_claims(tmp_path, claim):
    tifffile.imwrite(path := tmp_path / "a.ome.tif", PIXELS[:64, :64], tile=(32, 32))
    tifffile.tiffcomment(path, tifffile.tiffcomment(path).replace(f'{claim}="1"', f'{claim}="60000000"'))
    with pytest.raises(RefusalError, match="too many pages"):
        open_slide(path)
    assert not is_slide(path)
