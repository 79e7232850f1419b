"""The bench, review and live pages for an assay that outlines, in Chromium."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.daemon.rig import eventually, running
from tests.daemon.slide import camera_on
from tests.tiles import picture, png
from tests.web.looking import headline, on_screen, press

CORNERS = (140, 40), (200, 60), (300, 80), (0, 100)
RED, GREEN, BLUE = range(3)


@pytest.fixture
def rig(tmp_path, spots_installed):
    with running(tmp_path) as rig:
        yield rig


@pytest.fixture
def page(rig, visit):
    rig.sample("Floor", assay="tiles", settings={})
    rig.upload("a.png", png(*CORNERS), sample=1)
    page = visit("fields/1")
    expect(headline(page, "count")).to_have_text("3")
    return page


def shows(page, channel, x, y) -> bool:
    """Whether that colour stands out at a pixel of the picture."""
    left, top = on_screen(page, x, y)
    shot = page.screenshot(clip={"x": left - 1, "y": top - 1, "width": 3, "height": 3})
    pixels = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
    return (pixels[..., channel] - np.delete(pixels, channel, axis=2).max(axis=2)).max() > 50


def test_outlines_parts_and_levels_are_drawn_and_the_slider_brings_its_measures(page):
    eventually(lambda: shows(page, RED, 318, 92) and shows(page, GREEN, 303, 98))
    assert not shows(page, GREEN, 309, 98)
    expect(page.locator("#level-figures")).to_have_text("Means of those measured, at level 2: Marks 22")
    page.mouse.click(*on_screen(page, 208, 74))
    page.keyboard.press(".")
    expect(page.locator("#picked dl div")).to_contain_text(["Failed=too <b>thin", "Area432 px", "Marks32"])
    eventually(lambda: shows(page, GREEN, 309, 98))
    page.get_by_label("Depth").press("Home")
    expect(page.locator("#level-figures")).to_have_text("Object 2, at level 1: Marks 12")
    page.get_by_label("core").check()
    eventually(lambda: shows(page, BLUE, 306, 86))
    page.keyboard.press("p")
    eventually(lambda: not shows(page, BLUE, 306, 86))
    page.keyboard.press("Escape")
    page.mouse.click(*on_screen(page, 8, 114))
    expect(page.locator("#picked")).to_contain_text("Not counted: cut by the edge.")


def test_the_gallery_relabels_with_the_tenth_key_and_the_field_then_needs_review(rig, page):
    press(page, "Gallery")
    expect(page.locator("#crops button")).to_contain_text(
        ["Marks: 23", "Failed: =too <b>thin", "Marks: 21", "not counted"]
    )
    page.locator("#crops button").first.click()
    for key in "q2":
        page.keyboard.press(key)
    expect(page.locator("#gist")).to_contain_text("kind 10, kind 2, plain")
    assert [each["label"] for each in rig.get("/results/1")["objects"]] == ["plain", "kind 2", "kind 10", "plain"]
    expect(page.locator("#crops img")).to_have_count(2)
    expect(page.locator("#crops img").first).to_have_js_property("naturalWidth", 160)
    expect(page.locator("#standing")).to_have_text("Needs review")
    rig.upload("b.png", png((50, 50)), sample=1)
    page.goto(f"{rig.url}history?show=fields")
    page.get_by_label("Status").select_option("Needs review")
    expect(page.locator("#found li")).to_have_text([re.compile("a.png.*Needs review")])
    page.goto(rig.url)
    expect(page.locator("#results li").filter(has_text="Needs review")).to_contain_text(["a.png"])


def test_a_dim_slide_is_counted_live_up_to_its_goal_with_no_word_of_lamps_or_chambers(rig, visit):
    with camera_on(rig) as slide:
        slide.picture = np.dstack([picture(*CORNERS[:3], (60, 200), (250, 220), (150, 150), level=40)] * 3)
        page = visit("live")
        press(page, "New sample")
        page.get_by_label("Name or barcode").fill("Floor")
        page.get_by_label("Assay or protocol").select_option("Tiles, as set below")
        assert "chamber" not in page.get_by_role("dialog").inner_text().lower()
        page.get_by_role("dialog").get_by_text("Settings", exact=True).click()
        page.get_by_label("Tiles wanted").fill("10")
        press(page, "Start")
        expect(page.locator("#progress")).to_contain_text("6 of 10 cells")
        expect(page.locator("#exposure")).to_be_hidden()
        expect(page.locator("#layers")).to_contain_text(re.compile(r"Brighten .[45]"))
        eventually(lambda: shows(page, RED, 318, 92) and shows(page, GREEN, 303, 98))
        first = slide.picture
        slide.picture = first[::-1].copy()
        expect(page.locator("#progress")).to_contain_text("Enough: 12 cells")
        slide.picture = first[:, ::-1].copy()
        expect(page.locator("#outcome")).to_contain_text("no more fields are taken")
    assert len(rig.get("/results/2/outlines")["outlines"]) == 6
