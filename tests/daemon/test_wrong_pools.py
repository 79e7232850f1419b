"""What must not add up to one number under the defaults."""

import os
from datetime import datetime

import cv2
import numpy as np
import pytest

from appliance.daemon import overlaps
from appliance.sources.arrival import Stamp
from appliance.sources.naming import SamplePattern
from tests.daemon.rig import encoded
from tests.daemon.slide import DISCS, field

PI_DAY = datetime(2027, 3, 14, 12).astimezone()
DATES = "2027-03-14", "2027/3/14", "2027/2027-03-14", "20261231", "14.03.2027", "3-14-2027", "14.03.27", "270314"


@pytest.mark.parametrize("folder", [*DATES, "DCIM/100CANON"])
def test_a_folder_that_a_camera_made_is_a_sample_only_if_a_pattern_says_so(folder):
    assert SamplePattern().sample_of(f"{folder}/1.jpg", PI_DAY) is None
    assert SamplePattern("{sample}/*").sample_of(f"{folder}/1.jpg", PI_DAY).name == folder


@pytest.mark.parametrize(
    "folder", ["2027-03-14/HeLa", "HeLa/2027-03-14", "HeLa 20270314", "2027-114", "270315", "1-2-3"]
)
def test_any_other_folder_is_a_sample(folder):
    assert SamplePattern().sample_of(f"{folder}/1.jpg", PI_DAY).name == folder


def test_the_pictures_of_a_days_folder_go_to_the_collecting_sample_or_to_none(rig):
    assert rig.add("2027-03-14/1.png", encoded(3))["sample_id"] is None
    rig.sample("HeLa", collect=True)
    assert rig.add("2027-03-14/2.png", encoded(5))["sample_name"] == "HeLa"


def test_a_copy_of_a_field_far_back_in_its_sample_pools_once_after_a_restart_too(rig, monkeypatch):
    def upload(seed, suffix):
        rig.upload(f"a{suffix}", cv2.imencode(suffix, field(seed))[1].tobytes(), sample=1)

    monkeypatch.setattr(overlaps, "MOST_COMPARED", 1)
    rig.sample("HeLa")
    for seed in range(4):
        upload(seed, ".png")
    upload(1, ".jpg")
    overlaps._layouts.clear()
    overlaps._sightings.clear()
    upload(0, ".jpg")
    upload(1, ".webp")
    pool = rig.get("/samples/1")["pool"]
    assert (pool["summary"]["count"], sorted(pool["not_pooled"])) == (4 * DISCS, ["5", "6", "7"])


def test_a_copy_that_was_turned_mirrored_or_resized_pools_once(rig):
    rig.sample("HeLa")
    larger = cv2.resize(field(1), None, fx=1.25, fy=1.25)
    for pixels in (field(1), field(2), np.rot90(field(1)), field(2)[::-1], larger, np.rot90(field(3), 2)):
        rig.upload("a.png", cv2.imencode(".png", pixels)[1].tobytes(), sample=1)
    assert rig.get("/samples/1")["pool"]["not_pooled"] == dict.fromkeys("345", "overlap")


def test_files_without_a_date_are_of_the_day_that_they_came(tmp_path):
    (path := tmp_path / "a.png").touch()
    for seconds in (0, -(10**9)):
        os.utime(path, (seconds, seconds))
        assert Stamp.of(path.stat()).saved_at.timestamp() == pytest.approx(path.stat().st_ctime, abs=1)
