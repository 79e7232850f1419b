import logging

import psutil
import pytest

from appliance.sources.camera import Camera, parse_spec
from appliance.sources.camera.driver import BadFrameError, CameraError
from appliance.sources.camera.mjpeg import open_mjpeg
from appliance.sources.camera.video import open_rtsp, open_v4l2
from tests.sources.camera.peers import HEIGHT, ORANGE, WIDTH, Mjpeg, Rtsp, reaches, serving, until


@pytest.mark.parametrize(
    ("handler", "opened", "has_lengths"),
    [(Mjpeg, open_mjpeg, True), (Mjpeg, open_mjpeg, False), (Rtsp, open_rtsp, True)],
)
def test_a_stream_gives_rgb(handler, opened, has_lengths):
    with serving(handler) as peer:
        peer.has_lengths = has_lengths
        with opened(peer.url) as driver:
            driver.skip()
            pixels = driver.read().develop()
    assert pixels.shape == (HEIGHT, WIDTH, 3)
    assert pixels.mean(axis=(0, 1)) == pytest.approx(ORANGE, abs=4)


def test_an_idle_camera_notices_each_trouble_and_its_end():
    with serving(Mjpeg) as peer, Camera(parse_spec(peer.url)) as camera:
        reaches(camera, "live")
        for mode, state, cause in [
            ("repeat", "frozen", "repeats one frame"),
            ("black", "offline", "one flat colour"),
            ("stall", "offline", "stopped answering"),
            ("busy", "offline", "in use"),
        ]:
            peer.mode = mode
            reaches(camera, state, cause)
        assert camera.next_frame(timeout_s=0) is None
        peer.mode = "good"
        assert until(camera.next_frame)


def test_a_web_page_and_a_damaged_frame_are_named():
    with serving(Mjpeg) as peer:
        peer.mode = "page"
        with pytest.raises(CameraError, match="no MJPEG stream"), open_mjpeg(peer.url):
            pass
        peer.mode = "garbage"
        with open_mjpeg(peer.url) as driver, pytest.raises(BadFrameError, match="damaged"):
            driver.read().develop()
    with pytest.raises(CameraError, match="refuses the connection"), open_mjpeg(peer.url):
        pass


@pytest.mark.parametrize("handler", [Mjpeg, Rtsp])
def test_a_password_shows_nowhere(handler, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    with serving(handler) as peer, Camera(parse_spec(peer.url.replace("s3cr", "wr0ng") + "?pwd=wr0ng")) as camera:
        status = reaches(camera, "offline", "password")
        process = psutil.Process(camera.process_id)
        shown = [status, camera.spec, process.cmdline(), process.environ(), caplog.text, capfd.readouterr()]
    assert status.name in caplog.text
    assert "wr0ng" not in repr(shown)


def test_a_missing_v4l2_device_is_named():
    with pytest.raises(CameraError, match="no /dev/video999"), open_v4l2(999):
        pass
