"""The page, in Chromium."""

import io
import re
import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.daemon.rig import USUAL, discs, encoded, eventually, running

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=offline)


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig


@pytest.fixture
def page(browser, rig):
    """Fails a test in which a script throws, the policy blocks something, or a request leaves the daemon."""
    page, faults = browser.new_page(viewport={"width": 1024, "height": 600}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(rig.url) or faults.append(request.url))
    page.goto(rig.url)
    yield page
    page.close()
    assert faults == []


def headline(page, key):
    return page.locator(f"#headlines [data-key={key}]")


def test_a_field_appears_and_one_click_gives_it_its_concentration(rig, page):
    expect(page.get_by_text("No results yet")).to_be_visible()
    rig.add("a.png", encoded(8))
    expect(headline(page, "count")).to_contain_text("8")
    expect(headline(page, "cells_per_ml")).to_contain_text("No value")
    expect(page.locator("#warnings")).to_contain_text("chamber")
    page.get_by_role("button", name="Improved Neubauer, 1+1").click()
    expect(headline(page, "cells_per_ml")).to_contain_text(re.compile(r"95% interval .*\d\.\d\d.*10"))
    expect(headline(page, "cells_per_ml")).to_contain_text(f"{rig.results()[0]['summary']['cells_per_ml']:.2e}"[:4])
    expect(page.locator("#question")).to_be_hidden()


def test_the_form_takes_volumes_as_people_type_them(rig, page):
    page.get_by_role("button", name="Other").click()
    page.get_by_role("combobox", name="Chamber").select_option(label="Fuchs-Rosenthal")
    page.get_by_label("Sample volume").fill("0")
    page.get_by_label("Dye and diluent added").fill("4,5")
    page.keyboard.press("Enter")
    expect(page.locator("#settings-error")).to_contain_text("more than 0")
    page.get_by_label("Sample volume").fill("0,5")
    page.keyboard.press("Enter")
    expect(page.locator("#change-settings")).to_have_text("Fuchs-Rosenthal, 1+9")
    assert rig.api.get("/settings").json()["values"]["dilution"] == 10


def test_the_newest_is_shown_until_another_is_picked(rig, page):
    rig.add("a.png", encoded(1))
    rig.add("b.png", encoded(2))
    expect(page.locator("#name")).to_have_text("b.png")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#name")).to_have_text("a.png")
    rig.add("c.png", encoded(3))
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator("#name")).to_have_text("a.png")
    expect(page.locator("#results a[aria-current=true]")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("#name")).to_have_text("c.png")


def test_older_results_can_be_reached(rig, page):
    for number in range(51):
        (rig.inbox / f"{number:02}.png").touch()
    expect(page.locator("#total")).to_have_text("51")
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#results li")).to_have_count(1)


def test_a_refusal_shows_its_cause_and_no_figures_and_names_stay_text(rig, page):
    rig.add("a.png", encoded(3))
    expect(headline(page, "count")).to_be_visible()
    rig.add("<b>x & Müller.png", b"no picture")
    expect(page.locator("#name")).to_have_text("<b>x & Müller.png")
    expect(page.locator("#refusal")).to_contain_text("not an image")
    expect(page.locator("#headlines")).to_be_empty()
    expect(page.locator("b")).to_have_count(0)


def test_a_vanished_folder_and_a_silent_daemon_show(rig, page):
    rig.inbox.rmdir()
    expect(page.locator("#problems")).to_contain_text("is missing")
    page.context.set_offline(True)
    expect(page.locator("#problems")).to_contain_text("does not answer")


def turned_jpeg():
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.fromarray(discs(1)).save(file, "JPEG", exif=exif)
    return file.getvalue()


def twelve_bit_tiff():
    file = io.BytesIO()
    tifffile.imwrite(file, discs(1).astype(np.uint16) * 16, extratags=[(274, "H", 1, 3, True)])
    return file.getvalue()


@pytest.mark.parametrize(("name", "make"), [("turned.jpg", turned_jpeg), ("deep.tif", twelve_bit_tiff)])
def test_the_mark_lies_on_its_cell(rig, page, name, make):
    rig.add(name, make())
    mark = page.locator("#stage [data-label=live]").bounding_box()
    page.keyboard.press("m")

    def bright_pixels():
        stage = page.locator("#stage")
        corner = stage.bounding_box()
        return np.argwhere(np.asarray(Image.open(io.BytesIO(stage.screenshot())).convert("L")) > 180) + np.array(
            [corner["y"], corner["x"]]
        )

    eventually(lambda: len(bright_pixels()))
    centre = mark["y"] + mark["height"] / 2, mark["x"] + mark["width"] / 2
    assert np.median(bright_pixels(), axis=0) == pytest.approx(centre, abs=2)


def test_nothing_overflows_on_any_screen(rig, page):
    rig.api.post("/settings", json={"values": USUAL})
    rig.add("long" * 40 + ".png", encoded(8))
    expect(headline(page, "count")).to_be_visible()
    for width, height in [(360, 740), (1024, 600), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("#stage")).to_be_in_viewport(ratio=0.99)
