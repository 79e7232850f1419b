import io
import struct
import zlib

import numpy as np
import pytest
import tifffile

from appliance.errors import RefusalError
from appliance.imaging import files
from appliance.imaging.frame import Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.reading import open_image
from appliance.pipeline import pages_of_bytes, pages_of_file
from benchmarks.encodings import tiff, twelve_bits

STACK = np.random.default_rng(0).integers(0, 4096, (3, 2, 5, 12, 20), np.uint16)  # times, depths, channels


def lit_field(tint=1.0):
    pixels = np.random.default_rng(1).normal(200 * tint, 2, (90, 120))
    pixels[20:30, 20:30] = pixels[60:70, 80:90] = 50
    return pixels.astype(np.uint8)


def stain():
    return np.where(lit_field() < 100, 120, 3).astype(np.uint8)


@pytest.mark.parametrize(
    ("axes", "options"),
    [("TZC", {"imagej": True}), ("TZC", {"ome": True}), ("CTZ", {"ome": True}), ("TCZ", {"ome": True}), ("TCZ", {})],
)
def test_a_stack_gives_a_page_a_plane_with_its_channels_together(axes, options):
    stored = STACK.transpose(*map("TZC".index, axes), 3, 4)
    pages = list(pages_of_bytes(tiff(stored, metadata={"axes": f"{axes}YX"}, **options), "a"))
    assert [(page.number, page.of) for page in pages] == [(number, 6) for number in range(1, 7)]
    read = [[each.plane for each in page.frame.channels] for page in pages]
    np.testing.assert_array_equal(read, STACK.reshape(6, 5, 12, 20))


def test_channels_in_one_page_are_kept_too():
    content = tiff(STACK[0, 0], photometric="minisblack", planarconfig="separate")
    np.testing.assert_array_equal([each.plane for each in open_image(content).frame(0).channels], STACK[0, 0])


def test_each_ome_image_has_its_own_names_and_pixel_size():
    with tifffile.TiffWriter(file := io.BytesIO(), ome=True) as writer:
        for size, names in ((0.5, ["DAPI", "GFP"]), (0.25, ["Cy5", "DIC"])):
            writer.write(STACK[0, 0, :2], metadata={"axes": "CYX", "PhysicalSizeX": size, "Channel": {"Name": names}})
    frames = [page.frame for page in pages_of_bytes(file.getvalue(), "a")]
    described = [(frame.pixel_size.um_per_px, [each.name for each in frame.channels]) for frame in frames]
    assert described == [(0.5, ["DAPI", "GFP"]), (0.25, ["Cy5", "DIC"])]


def test_a_result_that_was_stored_with_a_page_a_channel_still_finds_its_page():
    content = tiff(STACK, imagej=True, metadata={"axes": "TZCYX"})
    np.testing.assert_array_equal(stored_frame(content, 2, 30).pixels, STACK[0, 0, 1])
    np.testing.assert_array_equal(stored_frame(content, 2, 6).channels[0].plane, STACK[0, 1, 0])


def test_the_photo_of_a_plane_is_its_colours_or_its_transmitted_light():
    colours = [lit_field(tint) for tint in (0.8, 1, 1.1)]
    for channels, photo in ((colours, np.dstack(colours)), ([stain(), lit_field(), stain()], lit_field())):
        content = tiff(np.stack(channels), imagej=True, metadata={"axes": "CYX"})
        np.testing.assert_array_equal(open_image(content).frame(0).eight_bit, photo)


@pytest.mark.parametrize("offset", [0, 4000, 32768, 61000])
def test_an_offset_leaves_a_lit_field_its_contrast(offset):
    shown = Frame(twelve_bits(lit_field(), offset)).eight_bit
    assert np.median(shown[20:30, 20:30]) / np.median(shown) == pytest.approx(0.25, abs=0.05)


def test_an_empty_deep_field_is_not_stretched_into_noise():
    empty = np.random.default_rng(0).normal(30_000, 150, (90, 120)).astype(np.uint16)
    assert Frame(empty).eight_bit.std() < 5


def claiming(content, **tags) -> bytes:
    with tifffile.TiffFile(file := io.BytesIO(content)) as claimed:
        for page in claimed.pages:
            for tag, value in tags.items():
                page.tags[tag].overwrite(value, dtype="I")
    return file.getvalue()


@pytest.mark.parametrize(
    ("pages", "options", "tags", "cause"),
    [
        (60, {}, {"ImageWidth": 10_000, "ImageLength": 10_000}, "stack is too large"),
        (6, {"imagej": True}, {"ImageWidth": 10_000, "ImageLength": 10_000}, "1,200 MB decoded"),
        (1, {"tile": (16, 16)}, {"TileWidth": 60_000, "TileLength": 60_000}, "too large"),
        (65, {"imagej": True}, {}, "too many channels"),
    ],
)
def test_a_small_file_that_would_decode_to_too_much_is_refused_on_opening(pages, options, tags, cause):
    content = tiff(np.zeros((pages, 16, 16), np.uint16), compression="zlib", photometric="minisblack", **options)
    with pytest.raises(RefusalError, match=cause):
        open_image(claiming(content, **tags))


def test_a_large_file_past_a_limit_is_refused_unread(tmp_path, monkeypatch):
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 20_000, 8, 0, 0, 0, 0)
    with (path := tmp_path / "a.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\x10\0\0\0IDAT")
        file.truncate(600_000_000)
    monkeypatch.delattr(files, "opened")
    (page,) = pages_of_file(path)
    assert ("30000 x 20000" in str(page.frame), page.sha256) == (True, None)
