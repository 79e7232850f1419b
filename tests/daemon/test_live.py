"""Live counting through the daemon's API, from a stream."""

import hashlib
import time
from base64 import b64decode

import cv2
import numpy as np
import pytest

from appliance.imaging.reading import open_image
from appliance.sources.camera import parse_spec
from tests.daemon.rig import HEIGHT, WIDTH, disc_analyser, encoded, eventually, running
from tests.daemon.slide import DISCS, camera_on, connect, field, start_sample, streaming, wait_until_told


@pytest.fixture
def slide(rig):
    with camera_on(rig) as peer:
        yield peer


@pytest.fixture
def stream():
    with streaming() as peer:
        yield peer


def camera(rig):
    return rig.get("/status")["camera"]


def pooled(rig, sample):
    return rig.get(sample)["pool"]["pooled"]


def test_each_field_is_counted_once_with_no_key_and_no_viewer(tmp_path):
    with running(tmp_path) as rig, camera_on(rig) as slide:
        time.sleep(0.3)
        assert camera(rig)["analysed"] == 0
        sample = start_sample(rig)
        eventually(lambda: pooled(rig, sample) == 1)
        slide.picture = field(2)
        eventually(lambda: pooled(rig, sample) == 2)
        slide.picture = field(1)
        wait_until_told(rig, "overlaps one that is counted")
        assert rig.post("/live/capture")["state"] == "counted"
        assert rig.get(sample)["pool"]["summary"]["count"] == 2 * DISCS
        stored = rig.get("/results/1")
    files = {hashlib.sha256(each.read_bytes()).hexdigest(): each for each in rig.station.folder.images.rglob("*.png")}
    assert len(files) == 2
    assert (stored["source"], stored["simulated"]) == ("camera", False)
    (again,) = disc_analyser(**stored["settings"]).analyse_file(files[stored["image_sha256"]])
    assert again.to_json()["objects"] == stored["objects"]

    with running(tmp_path) as rig, camera_on(rig):
        wait_until_told(rig, "overlaps one that is counted")
        assert pooled(rig, sample) == 2


def test_a_frame_comes_with_its_own_marks_and_nothing_is_stored(rig, slide):
    for seed in range(2, 8):
        slide.picture = field(seed)
        frame = wait_until_told(rig, "")
        frame = rig.get("/live/frame") or frame
        pixels = open_image(b64decode(frame["jpeg"])).frame(0).pixels
        assert len(frame["result"]["objects"]) == DISCS
        assert all(pixels[int(each["y"]) + 7, int(each["x"]) + 7, 1] > 200 for each in frame["result"]["objects"])
    assert wait_until_told(rig, "Start a sample")["focus"] > 0.9
    slide.picture = field(1) // 20
    assert "Too dark" in wait_until_told(rig, "too dark")["exposure_warning"]
    assert rig.results() == []


def test_the_slide_left_on_the_stage_is_not_counted_into_the_next_sample_or_side(rig, slide):
    first = start_sample(rig)
    eventually(lambda: pooled(rig, first) == 1)
    rig.post(f"{first}/collect", side=2)
    wait_until_told(rig, "last sample or side")
    slide.picture = field(2)
    eventually(lambda: pooled(rig, first) == 2)
    assert [each["side"] for each in rig.get(first)["fields"]] == [1, 2]
    second = start_sample(rig, "Another")
    wait_until_told(rig, "last sample or side")
    assert pooled(rig, second) == 0
    assert rig.post("/live/capture")["state"] == "taken"
    assert pooled(rig, second) == 1


def test_capture_stops_at_the_chosen_precision_and_can_be_turned_off(rig, slide):
    rig.api.patch("/live", json={"precision": 0.5}).raise_for_status()
    sample = start_sample(rig)
    for seed in (1, 2, 3):
        assert not rig.get("/live")["advice"]["is_precise"]
        slide.picture = field(seed)
        eventually(lambda seed=seed: pooled(rig, sample) == seed)
    slide.picture = field(4)
    wait_until_told(rig, "Precise enough")
    assert rig.get("/live")["advice"]["is_precise"]
    rig.api.patch("/live", json={"precision": 0.1, "hands_free": False}).raise_for_status()
    wait_until_told(rig, "Capture it")
    assert pooled(rig, sample) == 3
    assert rig.api.patch("/live", json={"precision": 0}).status_code == 422
    assert rig.api.patch("/live", json={"basler": {"gain_db": 3}}).status_code == 400
    assert rig.api.post("/live/stage", json={"right_um": 5}).status_code == 400


def test_a_camera_that_is_down_says_why_and_holds_up_nothing(rig):
    with camera_on(rig, always_analyse=True) as slide:
        eventually(lambda: camera(rig)["analysed"] > 2)
        slide.mode = "repeat"
        eventually(lambda: camera(rig)["state"] == "frozen")
        slide.mode = "busy"
        eventually(lambda: "in use" in str(camera(rig)["cause"]))
        assert camera(rig)["state"] == "offline"
        assert "in use" in rig.api.post("/live/capture").json()["detail"]
        eventually(lambda: rig.get("/live/frame") is None)
        assert rig.add("a.png", encoded(3))["summary"]["count"] == 3
        assert "s3cr" not in rig.api.get("/status").text
        before, slide.mode = camera(rig)["analysed"], "good"
        eventually(lambda: camera(rig)["analysed"] > before)


def test_a_flat_field_hides_dust_and_outlasts_a_restart(tmp_path, stream):
    glass = np.full((HEIGHT, WIDTH, 3), 100, np.uint8)
    with running(tmp_path) as rig:
        connect(rig, stream)
        assert "not empty" in rig.api.post("/live/flat-field").json()["detail"]
        stream.picture = cv2.circle(glass, (20, 20), 3, (10, 10, 10), -1)
        eventually(lambda: wait_until_told(rig, "")["result"]["objects"] == [])
        assert rig.post("/live/flat-field")["dust_share"] > 0
    with running(tmp_path) as rig:
        connect(rig, stream)
        stream.picture = cv2.circle(field(1), (20, 20), 3, (6, 6, 6), -1)
        wait_until_told(rig, "Start a sample")
        taken = rig.get(f"/results/{rig.post('/live/capture')['result_id']}")
        assert taken["image"].endswith("-flat.png")
        (stored,) = rig.station.folder.images.rglob("*.png")
        assert cv2.imread(stored)[15:25, 15:25].min() > 45
        stream.picture = field(1)[:200]
        wait_until_told(rig, "Take it again")
        assert rig.api.delete("/live/flat-field").json()["dust_share"] is None


def test_a_basler_camera_takes_settings_and_keeps_them(tmp_path, monkeypatch):
    pytest.importorskip("pypylon")
    monkeypatch.setenv("PYLON_CAMEMU", "1")

    def shows_the_region(rig):
        frame = rig.get("/live/frame")
        return frame and (frame["result"]["width"], frame["result"]["height"]) == (320, 240)

    with running(tmp_path) as rig:
        rig.station.start_camera(parse_spec("basler"))
        rig.api.patch("/live", json={"basler": {"region": [0, 0, 320, 240]}}).raise_for_status()
    with running(tmp_path) as rig:
        rig.station.start_camera(parse_spec("basler"))
        eventually(lambda: shows_the_region(rig))


def test_without_a_camera_the_routes_say_so(rig):
    assert camera(rig) is None
    assert "--camera" in rig.api.post("/live/capture").json()["detail"]


def test_a_sample_of_files_leaves_the_camera_idle_until_a_field_is_captured(rig):
    sample = start_sample(rig)
    rig.upload("a.png", encoded(3))
    with camera_on(rig) as slide:
        time.sleep(0.3)
        assert camera(rig)["analysed"] == 0
        wait_until_told(rig, "counted from files")
        assert pooled(rig, sample) == 1
        assert rig.post("/live/capture")["state"] == "taken"
        wait_until_told(rig, "overlaps one that is counted")
        slide.picture = field(2)
        eventually(lambda: pooled(rig, sample) == 3)


def test_beside_a_folder_the_camera_starts_a_sample_only_for_a_viewer(rig):
    sample = start_sample(rig)
    with camera_on(rig, beside_folder=True) as slide:
        eventually(lambda: camera(rig)["analysed"] > 0)
        time.sleep(0.8)
        assert pooled(rig, sample) == 0
        wait_until_told(rig, "Counted")
        slide.picture = field(2)
        eventually(lambda: pooled(rig, sample) == 2)


def test_a_field_whose_concentration_is_withheld_is_never_called_counted(rig, slide):
    rig.post("/objectives", name="wrong", um_per_px=50)
    sample = start_sample(rig, objective="wrong")
    wait_until_told(rig, "would make the cells")
    message = rig.post("/live/capture")["message"]
    assert "adds nothing" in message
    assert "would make the cells" in message
    assert rig.get(sample)["pool"]["summary"]["cells_per_ml"] is None


def test_a_dense_sample_is_told_what_dilution_would_suit(rig, slide):
    rig.post("/objectives", name="10x", um_per_px=1)
    sample = start_sample(rig, objective="10x")
    eventually(lambda: pooled(rig, sample) == 1)
    assert rig.get("/live")["advice"]["density"] == "suitable"
    crowded = np.full((HEIGHT, WIDTH), 60, np.uint8)
    for x, y in np.mgrid[10:WIDTH:20, 10:HEIGHT:20].reshape(2, -1).T.tolist():
        cv2.circle(crowded, (x, y), 7, 230, -1)
    rig.upload("crowded.png", cv2.imencode(".png", crowded)[1].tobytes())
    advice = rig.get("/live")["advice"]
    assert (advice["density"], advice["dilution"]) == ("dense", 20)
    assert "dilution of 20" in advice["messages"][-1]
