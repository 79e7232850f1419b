import re

import pytest
from playwright.sync_api import expect

from tests.daemon.rig import eventually, running
from tests.glow import BRIGHT, DARK, DIM, Run, glowing, png
from tests.web.looking import press

DROP = """(target, bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def rig(tmp_path):
    with glowing(tmp_path) as rig:
        yield rig


def well(page, title):
    return page.get_by_role("listitem", name=title)


def titles(page, group):
    return page.locator(f"#{group} h3 .grow")


def test_a_slide_is_set_up_in_the_page_and_filled_by_dropping_images(rig, page):
    page.get_by_role("link", name="Slides").click()
    press(page, "New slide…")
    page.get_by_label("Name or barcode").fill("<b>Run</b> 1")
    press(page, "Start")
    expect(page.locator("#no-grades")).to_contain_text("no negative control")
    for role in ("negative", "positive"):
        press(page, f"Add the {role} control")
    press(page, "Add wells…")
    page.get_by_label("Specimens").fill("<i>P17</i>")
    page.get_by_label("Dilutions").fill("80, 1:x")
    press(page, "Add")
    expect(page.get_by_role("dialog")).to_contain_text("as 80, 1:80 or 1/80")
    page.get_by_label("Dilutions").fill("80, 1 : 160")
    press(page, "Add")
    page.locator("#heading").evaluate(DROP, list(png(DIM)))
    expect(page.locator("#toast")).to_have_text("Drop the images on a well.")
    for title, signal in {"Negative control": DARK, "Positive control": BRIGHT, "1:80": DIM}.items():
        well(page, title).evaluate(DROP, list(png(signal)))
        expect(well(page, title).locator("img")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        well(page, "1:160").get_by_role("button", name="Add images").click()
    chooser.value.set_files({"name": "dark.png", "mimeType": "image/png", "buffer": png(DARK)})
    expect(page.locator("#titres strong")).to_have_text("1:80")
    expect(page.locator("#name")).to_have_text("<b>Run</b> 1")
    expect(titles(page, "negative")).to_have_text(["<i>P17</i> 1:160"])
    expect(well(page, "1:80")).to_contain_text(re.compile("Round.*Intermediate.*Code G-1"))
    gains = page.locator(".well img").evaluate_all("images => images.map((each) => each.src.split('?')[1])")
    assert (len(gains), len(set(gains)), len(rig.results())) == (4, 1, 4)


def test_samples_of_a_watched_folder_are_picked_with_what_their_names_suggest(rig, visit):
    for folder, signal in {"neg": DARK, "pos": BRIGHT, "P17 1-160": DIM}.items():
        rig.add(f"{folder}/a.png", png(signal))
    page = visit(Run.start(rig).path[1:])
    press(page, "Pick samples…")
    expect(page.get_by_role("group", name="P17 1-160").get_by_label("Dilution")).to_have_value("1:160")
    press(page, "Tick all")
    press(page, "Add")
    expect(titles(page, "reacting")).to_have_text(["P17 1:160"])
    well(page, "Positive control").get_by_role("button", name="Edit…").click()
    press(page, "Take off the slide…")
    page.get_by_role("button", name="Take off", exact=True).click()
    expect(titles(page, "ungraded")).to_have_text(["P17 1:160"])


def test_wells_are_confirmed_from_the_keyboard_and_a_changed_one_shows_as_outdated(rig, visit):
    run = Run.start(rig)
    run.add_controls()
    run.add(DARK, specimen="A")
    bright = run.add(BRIGHT, specimen="Bright")
    run.add(DARK + 1, specimen="C")
    run.add(DARK, long=1, specimen="Doubtful")
    page = visit(run.path[1:])
    expect(titles(page, "negative")).to_have_text(["A", "C", "Doubtful"])
    expect(well(page, "Doubtful")).to_contain_text("Needs review")
    page.keyboard.press("n")
    expect(page.get_by_label("Also those that need review: 6 (Doubtful)")).not_to_be_checked()
    page.get_by_role("dialog").get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("2 of 6 confirmed")
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "c"):
        page.keyboard.press(key)
    expect(well(page, "Bright")).to_contain_text("Confirmed by Ada")
    expect(well(page, "Bright")).to_be_focused()
    page.keyboard.press("p")
    page.get_by_role("combobox").select_option("long")
    press(page, "Confirm")
    expect(well(page, "Bright")).to_contain_text(re.compile("Long.*The machine read: round"))
    rig.upload("more.png", png(BRIGHT + 1), sample=bright)
    expect(well(page, "Bright")).to_contain_text(re.compile("Round.*Outdated"))
    well(page, "Bright").press("Enter")
    expect(page.get_by_role("dialog").locator("img")).to_have_count(2)
    press(page, "Close")
    press(page, "Export…")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "Run 1.csv"
    page.emulate_media(media="print")
    expect(page.get_by_role("button", name="Confirm", exact=True)).to_have_count(0)
    expect(well(page, "Doubtful").get_by_text("Not confirmed")).to_be_visible()


def test_a_well_collects_what_is_saved_into_the_watched_folder(rig, visit):
    run = Run.start(rig)
    patient = run.add()
    page = visit(run.path[1:])
    press(page, "Collect")
    eventually(lambda: run.well(patient)["collecting"])
    rig.add("a.png", png(BRIGHT))
    page.get_by_role("link", name="Review field 1").click()
    expect(page).to_have_url(re.compile("/fields/1$"))


def test_the_navigation_has_no_slides_where_no_assay_has_controls(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.web.slide_assays.assay_names", lambda: ["hemocytometer"])
    with running(tmp_path) as rig:
        navigation = rig.api.get(rig.url).text
    assert 'href="/history"' in navigation
    assert 'href="/slides"' not in navigation
