"""Where dropped files go, what a person must see before signing, and what follows a result into lists and tables."""

import csv

from playwright.sync_api import expect

from tests.daemon.rig import encoded
from tests.glow import BRIGHT, Run, glowing
from tests.web.looking import press

MAY_LEAVE = "dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def test_a_fields_warning_shows_on_its_sample_and_when_signing(rig, visit):
    rig.sample("HeLa", 4, 5, settings={"dilution": 2})
    warning = "Every field: The concentration needs the chamber"
    page = visit("samples/1")
    expect(page.locator("#figures")).to_contain_text(warning)
    press(page, "Sign…")
    expect(page.get_by_role("dialog")).to_contain_text(warning)


def test_a_new_sample_starts_from_the_last_ones_assay(page):
    press(page, "New sample")
    page.get_by_label("Name or barcode").fill("Pap 1")
    page.get_by_label("Assay or protocol").select_option(label="Chromatin pattern, as set below")
    press(page, "Start")
    expect(page.locator("#collecting-state")).to_contain_text("Chromatin pattern")
    press(page, "New sample")
    expect(page.get_by_label("Assay or protocol").locator(":checked")).to_contain_text("Chromatin pattern")


def test_a_pattern_that_a_person_overruled_is_listed_and_exported_as_theirs(tmp_path):
    with glowing(tmp_path) as rig:
        run = Run.start(rig)
        run.add_controls()
        well = run.add(BRIGHT)
        run.try_confirm(well, pattern="long").raise_for_status()
        for is_signed in (False, True):
            if is_signed:
                rig.change(f"/samples/{well}", "sign", by="Ada")
            assert [each["confirmed_pattern"] for each in rig.get("/samples")["samples"]] == ["long", None, None]
            *_, row = csv.DictReader(rig.api.get("/export?table=samples").text.splitlines())
            assert (row["shape"], row["confirmed_pattern"]) == ("round", "long")


def test_files_dropped_together_stay_on_their_side_and_hold_the_page(rig, page):
    rig.sample("HeLa", collect=True)
    expect(page.locator("#collecting-state")).to_contain_text("HeLa")
    held = []
    page.route("**/api/uploads*", lambda route: held.append(route), times=1)
    with page.expect_file_chooser() as chooser:
        press(page, "Add images")
    with page.expect_request("**/api/uploads*"):
        chooser.value.set_files([{"name": f"{n}.png", "mimeType": "image/png", "buffer": encoded(n)} for n in (3, 4)])
    press(page, "Side 2")
    expect(page.get_by_role("button", name="Side 2")).to_have_attribute("aria-pressed", "true")
    assert not page.evaluate(MAY_LEAVE)
    held[0].continue_()
    expect(page.locator("#results li")).to_have_count(2)
    page.wait_for_function(f"() => {MAY_LEAVE}")
    assert [each["side"] for each in rig.results()] == [1, 1]
