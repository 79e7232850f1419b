"""Through pylon's own emulator."""

import cv2
import numpy as np
import pytest

from appliance.sources.camera import BaslerSettings, Camera, parse_spec
from appliance.sources.camera.basler import open_basler
from appliance.sources.camera.driver import CameraError
from tests.patience import LONG_S
from tests.sources.camera.peers import HEIGHT, ORANGE, WIDTH, picture, reaches, until, went_offline


@pytest.fixture(autouse=True)
def emulator(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    monkeypatch.setattr("appliance.sources.camera.basler.READ_TIMEOUT_S", LONG_S)


def playing(folder, pictures, pixel_format="RGB8Packed") -> BaslerSettings:
    for number, pixels in enumerate(pictures):
        cv2.imwrite(str(folder / f"{number}.png"), pixels[..., ::-1])
    features = {"TestImageSelector": "Off", "ImageFileMode": "On", "ImageFilename": str(folder)}
    return BaslerSettings(pixel_format=pixel_format, region=(0, 0, *pictures[0].shape[1::-1]), features=features)


def test_a_real_image_arrives_exactly(shared_data, tmp_path):
    real = cv2.imread(str(shared_data / "hemocytometer-trypan-insect/images/20180509-hi5-1.jpg"))[..., ::-1]
    with open_basler("0815-0000", playing(tmp_path, [real], "BGR8Packed")) as driver:
        assert np.array_equal(driver.read().develop(), real)


@pytest.mark.parametrize("name", ["RGB8Packed", "BayerRG8", "BayerGB8", "BayerBG10", "BayerGR12", "Mono8", "Mono12"])
def test_every_format_keeps_colour_and_brightness(tmp_path, name):
    with open_basler("", playing(tmp_path, [picture(0)], name)) as driver:
        pixels = driver.read().develop()
    assert pixels.dtype == (np.uint16 if name[-2:] in ("10", "12") else np.uint8)
    assert pixels.shape == ((HEIGHT, WIDTH) if "Mono" in name else (HEIGHT, WIDTH, 3))
    mean = pixels.mean(axis=(0, 1)) * 255 / np.iinfo(pixels.dtype).max
    assert mean == pytest.approx(130 if "Mono" in name else ORANGE, abs=6)


def test_exposure_gain_and_region_reach_the_camera():
    with open_basler("", BaslerSettings(exposure_ms=5, gain_db=6, region=(16, 8, 640, 480))) as driver:
        device = driver._camera
        assert (device.ExposureTime.Value, device.OffsetX.Value, device.OffsetY.Value) == (5000, 16, 8)
        assert device.Gain.Value == pytest.approx(6, abs=0.1)
        assert driver.read().develop().shape == (480, 640)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"region": (0, 0, 99999, 100)}, "refuses Width = 99999: .* 4096"),
        ({"pixel_format": "Mono7"}, "refuses PixelFormat"),
        ({"white_balance": (1, 1, 2)}, "has no BalanceRatio"),
        ({"features": {"Width": "wide"}}, "refuses Width"),
    ],
)
def test_a_setting_that_cannot_be_made_is_never_ignored(settings, cause):
    with pytest.raises(CameraError, match=cause), open_basler("", BaslerSettings(**settings)):
        pass


def test_another_serial_number_is_not_taken_for_the_one_asked():
    with pytest.raises(CameraError, match="basler:0815-0000"), open_basler("123", BaslerSettings()):
        pass


def test_it_comes_back_with_its_settings_after_each_trouble(tmp_path, caplog):
    with Camera(parse_spec("basler"), playing(tmp_path, [picture(each) for each in range(7)])) as camera:
        until(camera.next_frame)
        camera.command({"FirePnPCallback": None})
        went_offline(caplog, "unplugged")
        assert until(camera.next_frame).frame.pixels.shape == (HEIGHT, WIDTH, 3)
        camera.command({"AcquisitionFrameRate": 20.0, "ForceFailedBufferCount": 1000, "ForceFailedBuffer": None})
        reaches(camera, "offline", "damaged")
        camera.configure(BaslerSettings(region=(0, 0, 64, 48)))
        until(lambda: until(camera.next_frame).frame.pixels.shape == (48, 64))
