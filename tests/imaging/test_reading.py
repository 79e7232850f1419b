import csv
import io
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from appliance.errors import RefusalError
from appliance.imaging.limits import MOST_PAGES
from appliance.imaging.reading import open_image

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
GREY = RGB[..., 0].copy()


def tiff(pixels, **options) -> bytes:
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def saved(image: Image.Image, image_format: str, **options) -> bytes:
    image.save(file := io.BytesIO(), image_format, **options)
    return file.getvalue()


def pixels_of(content: bytes) -> np.ndarray:
    return open_image(content).frame(0).pixels


def everything_in(content: bytes) -> list:
    image = open_image(content)
    frames = [image.frame(index) for index in range(image.planes)]
    return [(frame.pixels.tobytes(), frame.pixel_size) for frame in frames]


SAMPLES = {
    "png": saved(Image.fromarray(RGB), "PNG"),
    "jpeg": saved(Image.fromarray(RGB), "JPEG"),
    "progressive jpeg": saved(Image.fromarray(RGB), "JPEG", progressive=True),
    "bmp": saved(Image.fromarray(RGB), "BMP"),
    "webp": saved(Image.fromarray(RGB), "WEBP", lossless=True),
    "lzw tiff, tags last": saved(Image.fromarray(RGB), "TIFF", compression="tiff_lzw", dpi=(50800, 50800)),
    "imagej stack": tiff(np.stack([GREY] * 5), imagej=True, resolution=(2, 2), metadata={"unit": "um"}),
    "ome tiff": tiff(np.stack([GREY] * 2), ome=True, metadata={"PhysicalSizeX": 0.5}),
}


@pytest.mark.parametrize(
    "content",
    [
        SAMPLES["png"],
        SAMPLES["bmp"],
        SAMPLES["webp"],
        SAMPLES["lzw tiff, tags last"],
        saved(Image.fromarray(np.dstack([RGB, GREY])), "PNG"),
        tiff(np.dstack([RGB, GREY]), photometric="rgb", bigtiff=True, byteorder=">"),
        tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate", tile=(16, 16), compression="zlib"),
        tiff(np.dstack([255 - RGB, 0 * GREY]), photometric="separated"),
    ],
    ids=["png", "bmp", "webp", "lzw", "png alpha", "bigtiff alpha", "planar tiles", "cmyk"],
)
def test_colour_arrives_exact_and_in_rgb_order(content):
    np.testing.assert_array_equal(pixels_of(content), RGB)


def test_uncompressed_ycbcr_becomes_rgb():
    content = saved(Image.fromarray(RGB).convert("YCbCr"), "TIFF")
    np.testing.assert_allclose(pixels_of(content).astype(int), RGB, atol=4)


def test_sixteen_bits_of_colour_are_kept():
    deep = RGB.astype(np.uint16) * 250 + 3
    np.testing.assert_array_equal(pixels_of(cv2.imencode(".png", deep[..., ::-1])[1].tobytes()), deep)
    np.testing.assert_array_equal(pixels_of(tiff(deep)), deep)


def test_min_is_white_is_inverted_at_any_depth():
    np.testing.assert_array_equal(pixels_of(tiff(255 - GREY, photometric="miniswhite")), GREY)
    deep = GREY.astype(np.uint16) * 200
    np.testing.assert_array_equal(pixels_of(tiff(65535 - deep, photometric="miniswhite")), deep)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("image_format", ["TIFF", "PNG", "JPEG", "WEBP"])
def test_the_orientation_tag_is_applied(image_format, orientation):
    image = Image.fromarray(cv2.cvtColor(GREY, cv2.COLOR_GRAY2RGB))
    image.getexif()[274] = orientation
    content = saved(
        image, image_format, exif=image.getexif(), lossless=True, **{"quality": 100} if image_format == "JPEG" else {}
    )
    np.testing.assert_allclose(pixels_of(content).astype(int), np.array(ImageOps.exif_transpose(image)), atol=2)


def test_each_page_has_its_own_pixels():
    image = open_image(tiff(np.stack([GREY, 255 - GREY]), photometric="minisblack"))
    assert image.pages == 2
    np.testing.assert_array_equal(image.frame(1).pixels, 255 - GREY)


@pytest.mark.parametrize("kind", SAMPLES)
@given(share=st.floats(0, 1), bytes_cut=st.integers(1, 200))
def test_a_cut_file_is_refused_or_has_lost_nothing(kind, share, bytes_cut):
    whole = SAMPLES[kind]
    for length in (int(share * len(whole)), len(whole) - bytes_cut):
        try:
            read = everything_in(whole[:length])
        except RefusalError:
            continue
        assert read == everything_in(whole)


@pytest.mark.parametrize("kind", SAMPLES)
@given(place=st.integers(0, 300), value=st.integers(0, 255))
def test_a_damaged_header_is_refused_or_read_but_is_no_fault(kind, place, value):
    content = bytearray(SAMPLES[kind])
    content[place] = value
    try:
        frame = open_image(bytes(content)).frame(0)
    except RefusalError:
        return
    assert frame.eight_bit.shape[2:] in ((), (3,))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"BMI and other notes from the bench", "not an image"),
        (SAMPLES["jpeg"][:900], "JPEG file is truncated"),
        (SAMPLES["jpeg"][:900].ljust(len(SAMPLES["jpeg"]), b"\0"), "JPEG file is truncated"),
        (SAMPLES["imagej stack"][:2000], "TIFF file is truncated"),
        (tiff(RGB, photometric="cielab"), "colour space CIELAB"),
    ],
    ids=["empty", "text", "cut", "half copied", "cut stack", "lab"],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(RefusalError, match=cause):
        pixels_of(content)


FIELD = np.random.default_rng(1).integers(20, 256, (200, 300, 3), np.uint8)


@pytest.mark.parametrize(
    "content",
    [
        saved(Image.fromarray(FIELD), "BMP"),
        saved(Image.fromarray(FIELD), "WEBP"),
        tiff(FIELD),
        tiff(np.moveaxis(FIELD, 2, 0), photometric="rgb", planarconfig="separate"),
        tiff(FIELD, compression="jpeg", rowsperstrip=200),
        tiff(np.moveaxis(FIELD, 2, 0), photometric="minisblack"),
    ],
    ids=["bmp", "webp", "tiff", "planar tiff", "jpeg tiff", "stack"],
)
def test_a_file_whose_reserved_room_was_never_filled_is_refused(content):
    assert everything_in(content)
    for share in (0.31, 0.5, 0.87):
        with pytest.raises(RefusalError, match="truncated"):
            everything_in(content[: int(share * len(content))].ljust(len(content), b"\0"))


def test_a_picture_with_a_black_end_of_its_own_is_read():
    round_view = cv2.circle(np.zeros_like(FIELD), (150, 40), 140, (1, 1, 1), -1) * FIELD
    turns = [cv2.getRotationMatrix2D((0, 0), angle, 1) - [[0, 0, 0], [0, 0, 20]] for angle in (0.02, 0.3, 5)]
    bordered = np.pad(FIELD, ((20, 20), (0, 0), (0, 0)))
    for pixels in (round_view, bordered, 0 * FIELD, *(cv2.warpAffine(FIELD, each, (300, 200)) for each in turns)):
        for content in (tiff(pixels), saved(Image.fromarray(pixels), "BMP")):
            np.testing.assert_array_equal(pixels_of(content), pixels)


def test_too_many_pixels_are_refused_from_the_header_alone():
    header = b"IHDR" + struct.pack(">II", 30_000, 20_000) + SAMPLES["png"][24:29]
    png = SAMPLES["png"][:12] + header + struct.pack(">I", zlib.crc32(header)) + SAMPLES["png"][33:]
    with tifffile.TiffFile(file := io.BytesIO(tiff(GREY, metadata=None, compression="zlib"))) as claimed:
        for tag, value in {"ImageWidth": 30_000, "ImageLength": 20_000, "RowsPerStrip": 20_000}.items():
            claimed.pages.first.tags[tag].overwrite(value, dtype="I")
    for content in (png, file.getvalue()):
        with pytest.raises(RefusalError, match="30000 x 20000 pixels, and the limit is 120 million"):
            pixels_of(content)


def test_too_many_pages_are_refused():
    with pytest.raises(RefusalError, match="too many pages"):
        open_image(tiff(np.zeros((MOST_PAGES + 1, 2, 2), np.uint8), photometric="minisblack"))


def test_real_files_give_their_listed_facts_and_the_pixels_that_pillow_sees(shared_data):
    folder = shared_data / "image-formats"
    compared = 0
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        path = folder / "images" / row["image"]
        image = open_image(path.read_bytes())
        frame = image.frame(0)
        facts = [frame.width, frame.height, image.channels, image.bits, image.pages]
        assert facts == [int(row[key]) for key in ("width", "height", "channels", "bits", "pages")], path.name
        size = frame.pixel_size and frame.pixel_size.um_per_px
        assert size == (pytest.approx(float(row["um_per_px"]), rel=1e-4) if row["um_per_px"] else None), path.name
        if frame.channels:
            stored = tifffile.imread(path, key=range(len(frame.channels)))
            np.testing.assert_array_equal([each.plane for each in frame.channels], stored)
            continue
        if image.bits in (12, 32) or frame.pixels.dtype == np.int8 or path.name in ("color8-alpha.tif", "greya16.tif"):
            stored = np.atleast_3d(tifffile.imread(path, key=0))[..., : 3 if image.channels > 2 else 1]
            np.testing.assert_array_equal(np.atleast_3d(frame.pixels), stored)
            continue  # Pillow cannot open these, or alters their values
        with Image.open(io.BytesIO(path.read_bytes())) as other:
            upright = ImageOps.exif_transpose(other)
            upright.info.pop("transparency", None)
            expected = np.array(upright if upright.mode.startswith("I") else upright.convert("RGB"))
        ours = frame.pixels >> 8 if image.bits == 16 and expected.ndim == 3 else frame.pixels
        assert np.abs(np.atleast_3d(ours).astype(int) - np.atleast_3d(expected)).mean() < 1, path.name
        compared += 1
    assert compared > 45
