"""What the formats and the libraries allow beyond the usual."""

import pytest

from appliance.sources.camera import BaslerSettings
from appliance.sources.camera.basler import open_basler
from appliance.sources.camera.driver import CameraError
from appliance.sources.camera.mjpeg import open_mjpeg
from tests.sources.camera.peers import LOGIN, Mjpeg, jpeg, picture, serving

FRAMES = [jpeg(picture(number)) for number in range(2)]


class Terse(Mjpeg):
    """It wants a Digest login, and its parts have no headers."""

    def converse(self):
        if not any('Digest username="lab"' in line for line in self.request_lines()):
            return self.answer("HTTP/1.0 401 No", 'WWW-Authenticate: Digest realm="camera", nonce="1", qop="auth"')
        self.answer("HTTP/1.0 200 OK", 'Content-Type: multipart/x-mixed-replace; boundary="a b"')
        self.wfile.write(b"".join(b"--a b\r\n\r\n" + frame + b"\r\n" for frame in FRAMES) + b"--a b--\r\n")
        return None


def test_parts_without_headers_arrive_whole_behind_a_digest_login():
    with serving(Terse) as peer, open_mjpeg(peer.url) as driver:
        assert [driver.read().fingerprint.rstrip() for _ in FRAMES] == FRAMES


def test_a_missing_digest_password_is_named():
    with (
        serving(Terse) as peer,
        pytest.raises(CameraError, match="wants a name and a password"),
        open_mjpeg(peer.url.replace(LOGIN, "")),
    ):
        pass


def test_a_bayer_frame_has_no_black_edge(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    with open_basler("", BaslerSettings(pixel_format="BayerRG8")) as driver:
        pixels = driver.read().develop()
    assert pixels[-1].mean() == pytest.approx(pixels[-2].mean(), abs=5)
    assert pixels[:, -1].mean() == pytest.approx(pixels[:, -2].mean(), abs=5)
    assert pixels[-1].mean() > 20
