"""The bench page, in Chromium."""

import io
import re

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

from tests.daemon.rig import discs, encoded, eventually
from tests.web.looking import headline, press


def test_a_field_appears_and_one_click_gives_it_its_concentration(rig, page):
    expect(page.get_by_text("No results yet")).to_be_visible()
    rig.add("a.png", encoded(8))
    expect(headline(page, "count")).to_contain_text("8")
    expect(headline(page, "cells_per_ml")).to_contain_text("No value")
    expect(page.locator(".warnings")).to_contain_text("chamber")
    page.get_by_role("button", name="Improved Neubauer, 1+1").click()
    expect(page.locator("[data-key=cells_per_ml]")).to_contain_text(re.compile(r"95% interval .*\d\.\d\d.*10"))
    expect(headline(page, "cells_per_ml")).to_contain_text(f"{rig.results()[0]['summary']['cells_per_ml']:.2e}"[:4])
    expect(page.locator("#question")).to_be_hidden()


def test_the_form_takes_volumes_as_people_type_them(rig, page):
    page.get_by_role("button", name="Other").click()
    page.get_by_role("combobox", name="Chamber").select_option(label="Fuchs-Rosenthal")
    page.get_by_label("Sample volume").fill("0")
    page.get_by_label("Dye and diluent added").fill("4,5")
    page.keyboard.press("Enter")
    expect(page.locator("fieldset:has([aria-invalid=true]) > .complaint")).to_contain_text("more than 0")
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
    expect(page.locator("#total")).to_have_text("All 51")
    page.locator("#total").click()
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#found li")).to_have_count(1)


def test_a_refusal_shows_its_cause_and_no_figures_and_names_stay_text(rig, page):
    rig.add("a.png", encoded(3))
    expect(headline(page, "count")).to_be_visible()
    rig.add("<b>x & Müller.png", b"no picture")
    expect(page.locator("#name")).to_have_text("<b>x & Müller.png")
    expect(page.locator("#refusal")).to_contain_text("not an image")
    expect(page.locator(".headlines")).to_have_count(0)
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
    expect(headline(page, "count")).to_be_visible()
    page.locator(".on-stage").evaluate_all("(all) => all.forEach((each) => (each.hidden = true))")

    def where(is_wanted):
        pixels = np.asarray(Image.open(io.BytesIO(page.locator("#canvas").screenshot())).convert("RGB"), int)
        return np.argwhere(is_wanted(*pixels.transpose(2, 0, 1)))

    def cell():
        return where(lambda red, green, blue: (red > 180) & (blue > 180))

    def mark():
        return where(lambda red, green, blue: green - red > 120)

    eventually(lambda: len(cell()))
    assert np.median(cell(), axis=0) == pytest.approx(mark().mean(axis=0), abs=2)
    page.keyboard.press("m")
    eventually(lambda: not len(mark()))


def test_from_a_loaded_slide_to_a_signed_result(rig, page):
    press(page, "New sample")
    page.get_by_label("Name or barcode").fill("<b>x, Müller")
    page.get_by_label("Operator").fill("Ada")
    page.get_by_label("Save these settings").fill("Trypan 1+1")
    press(page, "Start")
    expect(page.locator("[aria-invalid=true]")).to_have_count(3)
    page.get_by_role("combobox", name="Chamber").select_option(label="Improved Neubauer")
    page.get_by_label("Sample volume").fill("1e1")
    page.get_by_label("Dye and diluent added").fill("10,0")
    press(page, "Start")
    expect(page.locator("#collecting")).to_contain_text("<b>x, Müller")
    rig.add("a.png", encoded(5))
    press(page, "Side 2")
    expect(page.get_by_role("button", name="Side 2")).to_have_attribute("aria-pressed", "true")
    drop(page, "=1+1.png", encoded(7))
    expect(page.locator(".sample-card")).to_contain_text("2 fields pooled")
    press(page, "Finish")
    expect(page.locator("#sides")).to_contain_text("They agree")
    expect(headline(page, "count")).to_have_text("12")
    press(page, "Sign…")
    press(page, "Sign")
    expect(page.locator("#about")).to_contain_text("signed by Ada")
    expect(page.locator("b")).to_have_count(0)
    sample = rig.get("/samples/1")
    assert (sample["protocol"], sample["settings"]["dilution"]) == ("Trypan 1+1", 2)
    page.get_by_role("link", name="Bench").click()
    expect(page.locator("#name")).to_have_text("=1+1.png")
    press(page, "New sample")
    page.get_by_label("Name or barcode").fill("4006381333931")
    page.keyboard.press("Enter")
    expect(page.locator("#collecting")).to_contain_text("Improved Neubauer, 1+1")


def drop(page, name, content):
    page.evaluate(
        """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, list(content)],
    )


def test_a_new_sample_starts_with_the_last_chamber_but_asks_for_its_dilution(rig, page):
    rig.sample("HeLa")
    page.get_by_role("button", name="New sample").click()
    expect(page.get_by_role("dialog").get_by_label("Chamber")).to_have_value("improved-neubauer")
    expect(page.get_by_role("dialog").get_by_label("Sample volume")).to_have_value("")
