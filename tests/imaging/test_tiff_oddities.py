"""Where tifffile gives other pixels than a viewer shows, or fewer than the file holds, and says nothing."""

import io

import cv2
import numpy as np
import pytest
import tifffile

from appliance.errors import RefusalError
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.reading import open_image
from benchmarks.encodings import tiff

RGB = cv2.resize(np.random.default_rng(0).integers(30, 255, (4, 5, 3), np.uint8), (160, 128))
YCBCR = np.moveaxis(cv2.cvtColor(RGB, cv2.COLOR_RGB2YCrCb), 2, 0)[[0, 2, 1]]
RGB_565 = cv2.cvtColor(RGB, cv2.COLOR_RGB2BGR565).view(np.uint16)[..., 0]


def retagged(content, **tags):
    with tifffile.TiffFile(stream := io.BytesIO(content)) as file:
        for name, value in tags.items():
            tag = file.pages.first.tags[name]
            tag.overwrite(value(tag.value) if callable(value) else value)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        retagged(tiff(RGB, compression="jpeg"), Compression=34892),
        tiff(YCBCR, compression="jpeg", photometric="ycbcr", planarconfig="separate"),
        retagged(tiff(RGB_565, metadata=None), BitsPerSample=(5, 6, 5), SamplesPerPixel=3, PhotometricInterpretation=2),
    ],
    ids=["lossy jpeg", "planar ycbcr jpeg", "rgb 565"],
)
def test_colours_are_converted_once(content):
    assert np.abs(open_image(content).frame(0).pixels - RGB.astype(int)).mean() < 4


@pytest.mark.parametrize(("piece", "layout"), [("Strip", {"rowsperstrip": 16}), ("Tile", {"tile": (32, 32)})])
@pytest.mark.parametrize("cut", [lambda all_: all_[:4], lambda all_: all_[:4] + (0,) * (len(all_) - 4)])
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_a_picture_whose_last_pieces_were_never_written_is_refused(piece, layout, cut, compression):
    tags = {f"{piece}Offsets": cut, f"{piece}ByteCounts": cut}
    with pytest.raises(RefusalError, match="a part of the picture is missing"):
        open_image(retagged(tiff(RGB, compression=compression, **layout), **tags)).frame(0)


def test_a_stack_behind_one_page_is_not_taken_for_its_first_plane():
    assert open_image(tiff(RGB, truncate=True)).planes == 1
    with pytest.raises(RefusalError, match="behind a single page"):
        open_image(tiff(np.stack([RGB] * 3), truncate=True, photometric="rgb")).frame(0)


def test_the_first_plane_of_such_a_stack_is_shown_for_a_result_that_was_stored():
    stack = tiff(np.stack([RGB, 255 - RGB]), truncate=True, photometric="rgb")
    assert np.array_equal(stored_frame(stack, 1, 1).pixels, RGB)
    with pytest.raises(RefusalError, match="behind a single page"):
        stored_frame(stack, 1, 1, to_analyse=True)
