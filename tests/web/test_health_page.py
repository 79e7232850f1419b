import cv2
import pytest
from playwright.sync_api import expect

from benchmarks.drifting import Wear, store_days
from tests.daemon.rig import eventually, running
from tests.service.test_drift import field

pytestmark = pytest.mark.usefixtures("midday")


def test_a_worn_instrument_is_flagged_apart_from_a_steady_one_and_can_be_taken_as_normal(rig, visit):
    worn = Wear(blur=1.5, lamp=0.7, specks=3)
    days = [
        (day, (worn if day < 6 else Wear()).applied(field(4 * day + n))) for day in range(11, -1, -1) for n in range(4)
    ]
    store_days(rig.station, days, origin="<b>old")
    store_days(rig.station, [(day, field(100 + day)) for day in range(6, -1, -1)], origin="new")
    page = visit("health")
    expect(page.locator("#instrument option")).to_contain_text(["new", "Drifting · <b>old"])
    expect(page.locator("#verdict")).to_contain_text("Drift in blur, brightness, dust.")
    expect(page.locator(".specks circle")).to_have_count(3)
    expect(page.get_by_role("region", name="Illumination: brightness").locator(".point")).to_have_count(12)
    page.get_by_role("button", name="Take as normal").click()
    page.get_by_role("dialog").get_by_role("button", name="Take as normal").click()
    expect(page.locator("#verdict")).not_to_contain_text("Drift")
    rig.inbox.rmdir()
    expect(page.locator("#problems")).to_contain_text("is missing")


def test_a_few_fields_are_sampled_unasked_and_only_their_figures_outlive_them(tmp_path, monkeypatch):
    def fields_read():
        return [each["trends"][1]["days"][0]["fields"] for each in rig.get("/health")["instruments"]]

    monkeypatch.setattr("appliance.daemon.health.monitor.SAMPLE_S", 0.02)
    monkeypatch.setattr("appliance.daemon.health.sampler.SHARE_OF_TIME", 1)
    monkeypatch.setattr("appliance.daemon.health.sampler.MOST_A_DAY", 2)
    with running(tmp_path) as rig:
        rig.sample("a", 1, 2, 3, 4)
        rig.upload("small.png", cv2.imencode(".png", field(0, (240, 320)))[1].tobytes(), sample=1)
        eventually(lambda: fields_read() == [1, 2])
        rig.change("/samples/1", "delete")
        assert fields_read() == [1, 2]
        with rig.station.reading() as db:
            assert db["health_shades"].count == 0
