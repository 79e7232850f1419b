import io

import numpy as np
import pytest
import tifffile

from appliance.imaging.frame import PixelSize
from appliance.imaging.reading import open_image

PIXELS = np.zeros((8, 8), np.uint8)


def stated_size(**options) -> PixelSize | None:
    tifffile.imwrite(file := io.BytesIO(), PIXELS, **options)
    return open_image(file.getvalue()).frame(0).pixel_size


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}, "resolution": (72, 72)},
        {"ome": True, "metadata": {"PhysicalSizeX": 500, "PhysicalSizeXUnit": "nm"}},
        {"imagej": True, "metadata": {"unit": "micron"}, "resolution": (2, 2)},
        {"imagej": True, "metadata": {"unit": "\\u00B5m"}, "resolution": (2, 2)},
        {"imagej": True, "metadata": {"unit": "mm"}, "resolution": (2000, 2000)},
        {"resolution": (20_000, 20_000), "resolutionunit": "centimeter"},
        {"resolution": (50_800, 50_800), "resolutionunit": "inch"},
    ],
)
def test_a_calibration_is_read_in_micrometres(options):
    assert stated_size(**options) == PixelSize(pytest.approx(0.5), "file")


@pytest.mark.parametrize("dpi", [1, 72, 96, 150, 300, 600, 1200, 2400, 4800])
def test_a_print_setting_is_no_calibration(dpi):
    assert stated_size(resolution=(dpi, dpi), resolutionunit="inch") is None
    assert stated_size(resolution=(dpi / 2.54, dpi / 2.54), resolutionunit="centimeter") is None
    assert stated_size(imagej=True, metadata={"unit": "inch"}, resolution=(dpi, dpi)) is None


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"resolution": (20_000, 20_000), "resolutionunit": "none"},
        {"resolution": (20_000, 10_000), "resolutionunit": "centimeter"},
        {"imagej": True, "metadata": {"unit": "pixel"}, "resolution": (2, 2)},
        {"ome": True, "metadata": {"PhysicalSizeX": 1, "PhysicalSizeXUnit": "pixel"}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.8}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0}},
    ],
)
def test_a_size_without_a_length_or_of_oblong_pixels_is_unknown(options):
    assert stated_size(**options) is None


def test_a_smaller_page_does_not_inherit_the_calibration():
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(PIXELS, resolution=(20_000, 20_000), resolutionunit="centimeter")
        writer.write(PIXELS[:4, :4])
    assert open_image(file.getvalue()).frame(1).pixel_size is None


def test_pages_of_one_size_keep_their_own_resolution():
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        for per_cm in (20_000, 40_000):
            writer.write(PIXELS, resolution=(per_cm, per_cm), resolutionunit="centimeter")
    image = open_image(file.getvalue())
    assert [image.frame(index).pixel_size.um_per_px for index in (0, 1)] == [0.5, 0.25]
