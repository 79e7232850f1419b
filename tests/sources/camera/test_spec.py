from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import UsageError
from appliance.simulation.stage import StageCommand
from appliance.sources.camera import BaslerSettings, Camera, parse_spec


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("simulator", "simulator", "simulator"),
        ("Basler", "basler", "basler"),
        ("basler:0815-0000", "basler", "basler:0815-0000"),
        ("v4l2:0", "v4l2", "v4l2:0"),
        ("http://a:p@ss@camera:8080/video?pwd=x", "mjpeg", "http://camera:8080"),
        ("RTSP://[::1]/live", "rtsp", "rtsp://[::1]"),
    ],
)
def test_a_spec_names_its_camera(text, kind, name):
    assert (parse_spec(text).kind, parse_spec(text).name) == (kind, name)


@pytest.mark.parametrize("text", ["", "0", "basler:", "v4l2", "v4l2:-1", "file:///a.avi", "http://", "rtsp://a:port"])
def test_a_wrong_spec_is_refused(text):
    with pytest.raises(UsageError):
        parse_spec(text)


@given(st.sampled_from(["http", "rtsp", "rstp"]), st.text("/?#@:[] 1", max_size=3), st.text("/?#@: ", max_size=2))
def test_no_password_gets_into_a_name_or_an_error(scheme, before, after):
    try:
        shown = repr(parse_spec(f"{scheme}://lab:{before}hunter2{after}@camera/live"))
    except UsageError as error:
        shown = str(error)
    assert "hunter2" not in shown


@given(st.text("a1:/@[]%?#. ü\0"))
def test_any_text_is_a_spec_or_wrong_use(text):
    with suppress(UsageError):
        parse_spec("http://" + text)


def test_a_camera_refuses_what_is_meant_for_another_kind():
    with pytest.raises(UsageError):
        Camera(parse_spec("simulator"), BaslerSettings(gain_db=3))
    with pytest.raises(UsageError):
        Camera(parse_spec("basler")).command(StageCommand())
