"""The sample page and the report of an assay without a chamber, in Chromium."""

import io
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.beads import bead_sample, png, with_beads
from tests.glow import BRIGHT, Run, glowing
from tests.web.looking import headline, press


@pytest.fixture
def rig(tmp_path):
    with with_beads(tmp_path) as rig:
        yield rig


def test_two_slides_have_their_own_progress_and_must_agree(rig, visit):
    bead_sample(rig, "A", png([6] * 21, cut=2))
    page = visit("samples/1")
    expect(page.locator("#goal")).to_have_text(re.compile("Beads✓ 21 of 20Slide 1✓ 21 of 20Slide 20 of 20"))
    expect(page.locator(".warnings")).to_have_text("2 beads are cut by the edge.")
    press(page, "Slide 2")
    expect(page.get_by_role("button", name="Slide 2")).to_have_attribute("aria-pressed", "true")
    rig.upload("second.png", png([], [8] * 12), sample=1)
    expect(page.locator("#sides")).to_contain_text("The two slides✕ They disagree")
    expect(page.locator("#sides")).to_contain_text("p < 0.001")
    expect(headline(page, "share")).to_have_text("No value")
    expect(page.locator("#distributions")).to_contain_text("Median 6, of 33")
    expect(page.locator("#tables")).to_contain_text("All heads33< 0.001")
    assert not re.search(r"chamber|dilution|\bside|seeding", page.locator("main").inner_text(), re.IGNORECASE)
    page.get_by_role("link", name="Report").click()
    expect(page.locator(".gallery img")).to_have_count(16 + 12)
    assert page.evaluate("[...document.images].every((each) => each.complete ? each.naturalWidth > 0 : true)")
    text = " ".join(" ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages).split())
    assert [each for each in ("slides disagree", "Odd beads", "2 of 2 pooled", "diagnosis") if each not in text] == []


def test_one_key_each_relabels_a_gallery_across_fields_and_keeps_its_order(rig, visit):
    bead_sample(rig, "A", png([12, 10]), png([11] + [4] * 50))
    page = visit("samples/1")
    labels = page.locator("#exhibits strong")
    expect(labels).to_have_count(48)
    labels.first.click()
    expect(page.get_by_role("link", name="Review its field, 1.png")).to_have_attribute("href", "/fields/1")
    for key in "2x2":
        page.keyboard.press(key)
    expect(page.locator("[data-key=good] dd")).to_have_text("50")
    assert labels.all_inner_texts()[:4] == ["odd", "removed", "odd", "good"]
    press(page, "Undo")
    expect(labels.nth(2)).to_have_text("good")
    press(page, "Show more")
    expect(labels).to_have_count(53)
    press(page, "Sort again")
    expect(labels).to_have_count(52)
    press(page, "Odd beads")
    expect(labels).to_have_text(["odd"])
    rig.change("/samples/1", "sign")
    expect(page.locator("#verdicts")).to_be_hidden()


def test_undo_in_a_gallery_never_takes_back_another_persons_edit(rig, visit):
    bead_sample(rig, "A", png([12, 10, 8]))
    page = visit("samples/1")
    page.locator("#exhibits button").first.click()
    press(page, "Odd")
    expect(page.locator("[data-key=good] dd")).to_have_text("2")
    rig.edit(1, "remove", object_id=3)
    press(page, "Undo")
    expect(page.locator("#toast")).to_contain_text("someone else")
    assert rig.get("/samples/1")["pool"]["summary"]["count"] == 2


def test_a_reference_is_saved_chosen_and_retired(rig, visit):
    bead_sample(rig, "<i>Normal", png([4, 4, 4]))
    bead_sample(rig, "Patient", png([9]))
    page = visit("samples/2")
    press(page, "Save as reference…")
    page.get_by_label("Name of the reference").fill("<b>Normals")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("needs 3 beads")
    page.get_by_role("checkbox", name="Patient").uncheck()
    page.get_by_role("checkbox", name="<i>Normal").check()
    press(page, "Save")
    page.get_by_label("Compare with").select_option(label="<b>Normals")
    expect(page.locator("#reference")).to_contain_text("Width94")
    expect(page.locator("#record")).to_contain_text("Compared with the reference “<b>Normals”")
    press(page, "Retire…")
    page.get_by_role("dialog").get_by_role("combobox").select_option("1")
    press(page, "Retire")
    expect(page.locator("#reference")).to_contain_text("It was retired")
    page.get_by_role("link", name="Report").click()
    expect(page.locator("#comparison")).to_contain_text("Reference <b>Normals")


def test_a_well_leads_to_its_slide_and_names_the_confirmed_pattern(browser, tmp_path):
    with glowing(tmp_path) as rig, browser.new_page() as page:
        run = Run.start(rig)
        run.add_controls()
        well = run.add(BRIGHT - 1)
        page.goto(f"{rig.url}samples/{well}")
        expect(page.get_by_role("link", name="Well 3 of Run 1")).to_have_attribute("href", "/slides/1")
        run.try_confirm(well, pattern="negative")
        expect(page.locator("#well")).to_contain_text("Confirmed as negative by Ada, in place of")


def test_a_pixel_size_is_given_in_the_sample_s_own_form_and_replaces_no_objective(rig, visit):
    bead_sample(rig, "A", png([6] * 3))
    rig.post("/objectives", name="10x", um_per_px=1)
    page = visit("samples/1")
    press(page, "Settings…")
    press(page, "Give a pixel size…")
    page.get_by_label("Name, such as").fill("10X")
    page.get_by_label("Micrometres a pixel").fill("0,25")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Pixel size")).to_contain_text("has that name already")
    page.get_by_label("Name, such as").fill("40x")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(1)
    press(page, "Save")
    expect(page.locator("#figures")).to_contain_text("40x, 0.25 µm a pixel")
