"""The sample, history and culture pages, in Chromium."""

from playwright.sync_api import expect

from tests.daemon.rig import USUAL, encoded
from tests.web.looking import headline, press


def test_a_sample_is_corrected_reopened_and_deleted(rig, visit):
    rig.sample("HeLa", 5)
    rig.change("/samples/1", "sign")
    page = visit("samples/1")
    press(page, "Reopen…")
    page.get_by_role("dialog").get_by_label("Your name").fill("Ben")
    page.get_by_label("Reason").fill("wrong dilution")
    press(page, "Reopen")
    expect(page.locator("#record")).to_contain_text("Reopened: wrong dilution")
    press(page, "Settings…")
    page.get_by_label("Dye and diluent added").fill("9")
    press(page, "Save")
    expect(page.locator("#record")).to_contain_text("Dilution: 1+1 → 1+9")
    page.locator("[type=file]").set_input_files({"name": "b.png", "mimeType": "image/png", "buffer": encoded(2)})
    expect(headline(page, "count")).to_have_text("7")
    press(page, "Delete…")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rig.get("/samples")["total"] == 1
    press(page, "Delete…")
    press(page, "Delete for good")
    expect(page.locator("#found")).to_contain_text("Sample 1, with 2 fields")
    expect(visit("samples/1").locator("#problems")).to_contain_text("no sample 1")


def test_history_is_searched_and_a_refused_file_tried_again(rig, visit):
    rig.sample("<b>x & Müller", 2, operator="Ada")
    rig.sample("HeLa", 3, operator="Ben")
    rig.upload("bad.png", b"no picture")
    page = visit("history")
    page.get_by_label("Search").fill("x & mü")
    expect(page.locator("#found strong")).to_have_text(["<b>x & Müller"])
    page.reload()
    expect(page.locator("#found strong")).to_have_text(["<b>x & Müller"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Operator").select_option("Ben")
    expect(page.locator("#found strong")).to_have_text(["HeLa"])
    page.get_by_label("Operator").select_option("")
    press(page, "Refused files")
    expect(page.locator("#found")).to_contain_text("Not an image")
    press(page, "Try again")
    expect(page.locator("#toast")).to_contain_text("Again no result")


def test_the_calculator_starts_from_a_sample_and_the_curve_shows_its_culture(rig, visit):
    rig.sample("HeLa", 3, counted_at="2026-03-02T08:00:00Z")
    rig.sample("HeLa", 3, counted_at="2026-03-07T08:00:00Z", settings=USUAL | {"dilution": 64})
    page = visit("culture?sample=2")
    expect(page.locator("#growth .value")).to_have_text("24 h")
    expect(page.locator("#stock-source")).to_contain_text("live concentration of HeLa")
    page.get_by_label("Stock, live").fill("2e6")
    page.get_by_label("Target").fill("1 x 10^5")
    page.get_by_label("Volume to make").fill("0,5")
    expect(page.locator("#mixture .value")).to_have_text(["25 µL", "475 µL"])
    page.get_by_label("Target").fill("100,000")
    expect(page.get_by_text("could mean two things")).to_be_visible()
    expect(page.locator("#mixture")).to_be_empty()
    page.get_by_label("Target").fill("3e6")
    expect(page.locator("#mixture")).to_contain_text("denser than the stock")


def test_a_typed_number_means_what_was_meant_or_is_thrown_back(page):
    meant = {"0,5": 0.5, "1e6": 1e6, "2,5E+5": 2.5e5, "1.2 × 10⁶": 1.2e6, "10^6": 1e6, "1 000 000": 1e6}  # noqa: RUF001
    meant |= {"1,000,000": 1e6, "1.000.000": 1e6, "0.125": 0.125, "1.1250": 1.125, " 7 ": 7}
    meant |= dict.fromkeys(["1,000", "250.000", "1,2,3", "1 2", "0x10", "1e999", "Infinity", "5 µL", ""])
    read = """async (all) => {
        const { readNumber } = await import("/static/shared/numbers.js");
        return all.map((typed) => { try { return readNumber(typed); } catch { return null; } });
    }"""
    assert dict(zip(meant, page.evaluate(read, list(meant)), strict=True)) == meant


def test_no_page_overflows_on_any_screen(rig, page):
    long = "long" * 40
    rig.sample(long, 8, operator=long, notes=long, collect=True)
    rig.upload(f"{long}.png", encoded(3), sample=1, side=2)
    shown = {
        "": ".value",
        "samples/1": "#sides td",
        "fields/2": ".value",
        "history": ".entry",
        "culture?sample=1": ".chart",
    }
    for path, last in shown.items():
        page.goto(rig.url + path)
        expect(page.locator(last).first).to_be_attached()
        for width, height in [(360, 740), (1024, 600), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
