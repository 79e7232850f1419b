"""From a new sample to paper, and downloads, in Chromium."""

import io

import cv2
import numpy as np
import tifffile
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.daemon.rig import USUAL, discs, encoded
from tests.web.looking import headline, press

REPORT = "api/export?format=report&sample=1"


def open_report(page):
    page.get_by_role("link", name="Report").click()
    page.wait_for_url("**/api/export?*")  # with its pictures and its script; the page before has the same figures


def printed(page, paper="A4") -> str:
    (sheet,) = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    assert page.evaluate("[...document.images].every((each) => each.naturalWidth > 0)")
    assert page.locator("main").evaluate("(main) => main.scrollHeight <= main.clientHeight")
    picture_edges, table_top = [], []
    text = sheet.extract_text(
        visitor_operand_before=lambda step, _, cm, tm: step == b"Do" and picture_edges.extend([cm[5], cm[5] + cm[3]]),
        visitor_text=lambda text, cm, tm, *_: "Review" in text and table_top.append(cm[5] + cm[3] * tm[5]),
    )
    assert min(picture_edges) > table_top[0]
    return " ".join(text.split())


def test_from_a_new_sample_to_its_printed_report(rig, page):
    page.get_by_role("button", name="Improved Neubauer, 1+1").click()
    expect(page.locator("#question")).to_be_hidden()
    page.get_by_role("button", name="New sample").click()
    page.get_by_label("Name or barcode").fill("<b>x Müller, Probe 1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    rig.add("=1+1.png", encoded(8))
    page.locator("a[href='/samples/1']").first.click()
    expect(headline(page, "count")).to_have_text("8")
    rig.edit(1, "remove", object_id=1)
    expect(headline(page, "count")).to_have_text("7")
    press(page, "Sign…")
    page.get_by_role("dialog").get_by_label("Your name").fill("Ada")
    press(page, "Sign")
    expect(page.locator("#state")).to_contain_text("✓ Signed")
    concentration = headline(page, "cells_per_ml").inner_text()
    open_report(page)
    expect(page.locator("[data-key=cells_per_ml] .value")).to_have_text(concentration)
    expect(page.locator("#histogram")).to_be_visible()
    page.evaluate("() => { window.print = () => (document.title = 'asked to print') }")
    press(page, "Print")
    expect(page).to_have_title("asked to print")
    text = printed(page)
    expected = ["<b>x Müller, Probe 1", "=1+1.png", "Signed by Ada", "95% interval", "7 (8)", "1 removed", "Neubauer"]
    assert [each for each in expected if each not in text] == []
    assert "SIMULATED" not in text


def test_the_fullest_report_is_one_page_and_prints_no_withheld_figure(rig, visit):
    long = dict.fromkeys(("culture", "operator"), "W" * 200) | {"notes": "Wide\nWWWWWWWW " * 350}
    rig.sample("W" * 200, 1, 2, **long, settings=USUAL | {"min_diameter_um": 2, "max_diameter_um": 90})
    for count in range(3, 13):
        rig.upload(f"{'W' * 150}{count}.png", encoded(count), sample=1, side=1 if count < 12 else 2)
    for count in range(1, 4):
        rig.edit(count, "leave_out")
    for object_id in range(1, 12):
        rig.edit(12, "remove", object_id=object_id)
    stack = io.BytesIO()
    tifffile.imwrite(stack, np.array([discs(1) + 1, discs(1) + 2]), imagej=True, metadata={"axes": "ZYX"})
    for content in (stack.getvalue(), encoded(8, ".jpg"), cv2.imencode(".png", discs(1)[:4, :4])[1].tobytes()):
        rig.upload("more.png", content, sample=1, side=1)
    assert len(rig.get("/samples/1")["pool"]["warnings"]) > 2
    rig.change("/samples/1", "sign", by="W" * 200)
    with rig.station.writer.transaction() as db:
        db.execute("update captures set source = 'simulator'")
    page = visit(REPORT)
    for paper in ("A4", "Letter"):
        text = printed(page, paper)
    expected = ["SIMULATED", "No value", "two sides", "and 8 more", "10 of 16 pooled", "the rest is on", "by Scopeside"]
    assert [each for each in expected if each not in text] == []
    assert "\N{MULTIPLICATION SIGN}" not in text


def test_a_sample_a_field_and_a_search_are_downloaded(rig, visit):
    rig.sample("Müller, Probe 1", 4)
    rig.sample("HeLa", 2)
    for path, name in [("samples/1", "Müller, Probe 1"), ("fields/1", "scopeside"), ("history?q=probe", "scopeside")]:
        page = visit(path)
        press(page, "Export…")
        page.get_by_label("Format").select_option("csv samples")
        page.get_by_label("Decimal commas").check()
        with page.expect_download() as downloading:
            press(page, "Download")
        _, row = downloading.value.path().read_text("utf-8").splitlines()
        assert downloading.value.suggested_filename == f"{name}-samples.csv"
        assert "Müller, Probe 1;" in row
        assert ";0,75;" in row


def test_a_field_in_no_sample_has_a_report_of_its_own(rig, visit):
    rig.post("/settings", values=USUAL)
    rig.upload("lone.png", encoded(8))
    rig.edit(1, "remove", object_id=1)
    page = visit("fields/1")
    concentration = headline(page, "cells_per_ml").inner_text()
    open_report(page)
    expect(page.locator("[data-key=cells_per_ml] .value")).to_have_text(concentration)
    text = printed(page)
    assert [each for each in ("lone.png", "Not signed", "7 (8)") if each not in text] == []
    press(page, "Back")
    expect(page.locator("#name")).to_have_text("lone.png")
    rig.sample("HeLa", 3)
    assert "sample 1" in rig.api.get("/export?format=report&field=2").json()["detail"]
