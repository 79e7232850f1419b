import sys

import numpy as np
import pytest

from appliance.errors import RefusalError
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.reading import open_image
from tests.imaging import vendor_files

STACK = np.random.default_rng(0).integers(1, 4096, (4, 2, 24, 40), np.uint16)
NAMES = ["DAPI", "FITC"]


@pytest.fixture(params=["ND2", "LIF", "CZI", "CZI with zstd"])
def saved(request, tmp_path):
    if request.param == "ND2":
        return vendor_files.nd2(STACK, NAMES, 0.25)
    if request.param == "LIF":
        return vendor_files.lif(STACK, ["Blue", "Green"], 0.25)
    compression = "zstd1:ExplicitLevel=2" if "zstd" in request.param else None
    return vendor_files.czi(tmp_path / "a.czi", STACK.reshape(2, 2, 2, 24, 40, 1), NAMES, 0.25, compression)


def test_each_plane_has_its_channels_and_the_pixel_size(saved):
    image = open_image(saved)
    frames = [image.frame(index) for index in range(image.planes)]
    np.testing.assert_array_equal([[each.plane for each in frame.channels] for frame in frames], STACK)
    assert [frame.pixel_size.um_per_px for frame in frames] == pytest.approx([0.25] * 4)
    np.testing.assert_array_equal(frames[0].pixels, np.dstack([0 * STACK[0, 0], STACK[0, 1], STACK[0, 0]]))
    assert (image.channels, image.bits, image.pages) == (2, 16, 4)


def test_a_stored_copy_is_read_in_the_guarded_process(saved, tmp_path):
    (path := tmp_path / "no suffix").write_bytes(saved)
    np.testing.assert_array_equal(stored_frame(path, 3, 4).channels[1].plane, STACK[2, 1])


def test_a_cut_file_is_refused(saved):
    for length in (40, 600, *(len(saved) * tenths // 10 for tenths in range(1, 10)), len(saved) - 40):
        with pytest.raises(RefusalError, match="truncated or damaged"):
            open_image(saved[:length])


def test_without_its_library_a_file_is_refused_with_what_to_install(saved, monkeypatch):
    for library in ("nd2", "liffile", "pylibCZIrw"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(RefusalError, match=r"pip install 'scopeside\[formats\]'"):
        open_image(saved)


def test_colour_arrives_in_rgb_order_and_no_calibration_is_invented(tmp_path):
    rgb = np.random.default_rng(0).integers(0, 256, (1, 1, 1, 24, 40, 3), np.uint8)
    frame = open_image(vendor_files.czi(tmp_path / "a.czi", rgb, ["TL"], 0)).frame(0)
    np.testing.assert_array_equal(frame.pixels, rgb[0, 0, 0])
    assert frame.pixel_size is None
    assert open_image(vendor_files.nd2(STACK, NAMES, None)).frame(0).pixel_size is None
