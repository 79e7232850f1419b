"""The Live page, with a stream for a camera."""

import pytest
from playwright.sync_api import expect

from appliance.simulation.microscope import TRAVEL_UM
from appliance.sources.camera import parse_spec
from tests.daemon.rig import eventually
from tests.daemon.slide import DISCS, camera_on, field
from tests.web.looking import headline, press


@pytest.fixture
def slide(rig):
    with camera_on(rig) as peer:
        yield peer


def test_a_count_builds_up_with_no_key_and_a_foot_switch_captures_too(rig, slide, visit):
    page = visit()
    expect(page.locator("#outcome")).to_contain_text("Start a sample")
    expect(page.locator("#legend")).to_contain_text("8 live")
    press(page, "Objectives…")
    page.get_by_label("Name, such as").fill("<b>10x")
    page.get_by_label("Pixel size from").select_option("um_per_px")
    page.get_by_label("Pixel size, µm").fill("0,5")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("<b>10x, 0.5 µm")
    press(page, "New sample")
    page.get_by_label("Name or barcode").fill("HeLa b")
    page.get_by_label("Objective").select_option("<b>10x")
    page.get_by_label("Chamber", exact=False).first.select_option("improved-neubauer")
    page.get_by_label("Sample volume").fill("1")
    page.get_by_label("Dye and diluent added").fill("1")
    press(page, "Start")
    expect(headline(page, "count")).to_have_text(str(DISCS))
    expect(page.locator("#progress")).to_contain_text(f"{DISCS} of")
    assert [(each["um_per_px"], each["sample_name"]) for each in rig.results()] == [(0.5, "HeLa b")]

    press(page, "Hands-free, ±10%…")
    page.get_by_label("with no key pressed").uncheck()
    press(page, "Save")
    for number, key in enumerate(("Space", "Enter", "PageDown"), 2):
        slide.picture = field(number)
        expect(page.locator("#outcome")).to_contain_text("Capture it to count it")
        page.keyboard.press(key)
        expect(headline(page, "count")).to_have_text(str(number * DISCS))
        expect(page.locator("#outcome")).to_contain_text("Counted")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("b")
    expect(page.locator("#toast")).to_contain_text("Not captured")

    slide.mode = "busy"
    expect(page.locator("#veil")).to_have_text("The camera is offline")
    expect(page.locator("#problems")).to_contain_text("in use")
    page.get_by_role("link", name="Bench").click()
    expect(page.locator("#results li")).to_have_count(4)


def test_the_page_moves_the_simulators_stage_and_focus(rig, visit):
    rig.station.start_camera(parse_spec("simulator"))
    page = visit("live")
    expect(page.locator("#simulator")).to_contain_text("moves by itself")
    press(page, "Raise the focus")
    expect(page.get_by_role("button", name="Move by itself")).to_be_visible()
    eventually(lambda: rig.get("/status")["camera"]["stage"]["defocus_um"] == 15)
    rig.post("/live/stage", down_um=-5000)  # to its end, wherever its tour had taken it
    eventually(lambda: rig.get("/status")["camera"]["stage"]["y_um"] == TRAVEL_UM[0])
    page.keyboard.press("ArrowDown")
    eventually(lambda: rig.get("/status")["camera"]["stage"]["y_um"] > TRAVEL_UM[0] + 500)


def test_a_basler_camera_is_set_from_the_page(rig, visit, monkeypatch):
    pytest.importorskip("pypylon")
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    rig.station.start_camera(parse_spec("basler"))
    page = visit("live")
    press(page, "Camera…")
    page.get_by_label("Exposure").fill("2,5")
    page.get_by_label("Width").fill("320")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Give all of these, or none")
    page.get_by_label("Width").fill("")
    press(page, "Save")
    eventually(lambda: rig.get("/live")["settings"]["basler"]["exposure_ms"] == 2.5)


def test_without_a_camera_it_says_how_to_add_one(visit):
    expect(visit("live").locator("#no-camera")).to_contain_text("--camera")
