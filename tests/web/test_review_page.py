"""Review, in Chromium. Disc n of a rig's picture, from 0, lies at (60 + 24 n, 50 + 18 n)."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.daemon.rig import encoded, eventually
from tests.web.looking import drag, headline, on_screen, press


@pytest.fixture
def page(rig, visit):
    rig.sample("HeLa", 8, 3)
    page = visit("fields/1", has_touch=True)
    expect(headline(page, "count")).to_have_text("8")
    return page


def labels(rig):
    return {each["id"]: each["label"] for each in rig.get("/results/1")["objects"]}


def test_one_click_or_key_adds_relabels_or_removes_and_totals_follow(rig, page):
    page.mouse.click(*on_screen(page, 60, 50))
    press(page, "Dead")
    page.touchscreen.tap(*on_screen(page, 300, 60))
    page.mouse.click(*on_screen(page, 60, 50))
    page.mouse.move(*on_screen(page, 84, 68))
    page.keyboard.press("Delete")
    page.mouse.move(*on_screen(page, 108, 86))
    page.keyboard.press("4")
    expect(headline(page, "count")).to_have_text("7")
    expect(page.locator("#machine")).to_contain_text("8 cells")
    assert [labels(rig).get(each) for each in (1, 2, 3, 9)] == ["dead", None, "debris", "dead"]
    page.keyboard.press("Control+z")
    expect(headline(page, "count")).to_have_text("8")
    press(page, "Redo")
    expect(headline(page, "count")).to_have_text("7")
    press(page, "Leave out")
    expect(page.locator(".sample-card")).to_contain_text("1 field pooled")
    press(page, "Record")
    expect(page.locator("#log li")).to_have_count(8)


def test_a_mark_changes_before_the_daemon_answers_and_the_figures_after(rig, page):
    held = []
    page.route("**/edits", lambda route: held.append(route))
    x, y = on_screen(page, 132, 104)

    def has_mark(x, y):
        around = page.screenshot(clip={"x": x - 14, "y": y - 14, "width": 28, "height": 28})
        return np.ptp(np.asarray(Image.open(io.BytesIO(around)).convert("RGB")), axis=2).max() > 120

    eventually(lambda: has_mark(x, y))
    page.mouse.move(x, y)
    page.keyboard.press("x")
    eventually(lambda: not has_mark(x, y) and held)
    assert has_mark(*on_screen(page, 108, 86))
    expect(headline(page, "count")).to_have_text("8")
    held[0].continue_()
    expect(headline(page, "count")).to_have_text("7")


def test_after_zooming_and_panning_a_click_still_meets_its_cell(rig, page):
    x, y = on_screen(page, 132, 104)
    press(page, "Remove")
    page.mouse.move(x, y)
    page.mouse.wheel(0, -600)
    drag(page, (x, y), (x + 90, y - 40))
    page.mouse.click(x + 90, y - 40)
    expect(headline(page, "count")).to_have_text("7")
    assert 4 not in labels(rig)


def test_the_gallery_starts_with_the_least_certain_and_one_key_judges_each(rig, page):
    press(page, "Gallery")
    page.locator("#crops button").first.click()
    for key in "xx2":
        page.keyboard.press(key)
    expect(page.locator("#gist")).to_contain_text("6 cells")
    eventually(lambda: labels(rig) == {1: "live", 2: "live", 3: "live", 4: "dead", 5: "live", 6: "dead"})


def test_an_edit_on_what_another_browser_has_changed_is_refused_and_told(rig, page):
    page.route("**/api/status", lambda route: route.abort())
    expect(page.locator("#problems")).to_contain_text("does not answer")
    rig.edit(1, "relabel", object_id=1, label="dead")
    page.mouse.move(*on_screen(page, 60, 50))
    page.keyboard.press("x")
    expect(page.locator("#toast")).to_contain_text("Not saved: someone else")
    page.unroute("**/api/status")
    expect(page.locator("#legend")).to_contain_text("3 dead")
    assert labels(rig)[1] == "dead"


def test_a_field_moves_to_a_new_sample_and_a_signed_one_has_no_tools(rig, page):
    press(page, "Move…")
    page.get_by_label("Or a new sample").fill("CHO")
    press(page, "Move")
    expect(page.locator("#back")).to_contain_text("CHO")
    assert rig.change("/samples/2", "sign")["pool"]["summary"]["count"] == 8
    expect(page.locator("#tools")).to_be_hidden()
    expect(page.locator("#field-actions")).to_have_text("Analyse again…Export…")


def test_the_counted_area_is_dragged_and_given_back(rig, page):
    whole = rig.get("/results/1")["summary"]["area_mm2"]
    press(page, "Area")
    drag(page, on_screen(page, 20, 10), on_screen(page, 158, 200))
    expect(headline(page, "count")).to_have_text("4")
    assert rig.get("/results/1")["summary"]["area_mm2"] < whole / 4
    press(page, "Back to automatic")
    expect(headline(page, "count")).to_have_text("8")


def test_size_gates_are_dragged_or_typed_and_hold_for_the_sample(rig, page):
    press(page, "Sizes")
    gate, chart = page.locator(".gate circle").last, page.locator(".chart").bounding_box()
    box = gate.bounding_box()
    drag(page, (box["x"] + 8, box["y"] + 8), (chart["x"] + chart["width"] / 2, box["y"]))
    eventually(lambda: rig.get("/samples/1")["pool"]["summary"]["count"] == 0)
    expect(page.get_by_label("Largest")).not_to_have_value("")
    page.get_by_label("Largest").fill("big")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Give a number")).to_be_visible()
    page.get_by_label("Largest").fill("15,5")
    page.keyboard.press("Tab")
    expect(page.locator("#gist")).to_contain_text("8 cells")
    assert rig.get("/results/2")["settings"]["max_diameter_um"] == 15.5


def test_a_repeated_field_says_why_it_is_apart_and_can_be_pooled_anyway(rig, visit):
    rig.sample("HeLa", 5)
    rig.upload("again.jpg", encoded(5, ".jpg"), sample=1)
    expect(visit().locator("#its-sample")).to_contain_text("1 field pooled, 1 not")
    page = visit("fields/2")
    expect(page.locator("#its-sample")).to_contain_text("same cells")
    press(page, "Pool anyway")
    expect(page.locator("#its-sample")).to_contain_text("2 fields pooled")
    expect(page.locator("#its-sample")).not_to_contain_text("same cells")


def test_the_first_answer_does_not_bring_back_a_concentration_of_the_wrong_dilution(rig, visit):
    rig.sample("HeLa", 5)
    rig.edit(1, "remove", object_id=1)
    machine = visit("fields/1").locator("#machine")
    expect(machine).to_contain_text("cells/mL")
    rig.change("/samples/1", "", settings={"dilution": 10})
    expect(machine).not_to_contain_text("cells/mL")
    expect(machine).to_contain_text("5 cells counted")


def test_a_class_is_made_and_given_and_the_field_is_marked_as_checked(rig, page):
    press(page, "New class…")
    page.get_by_label("Name").fill("Budding")
    page.get_by_label("Counts as").select_option("live")
    with page.expect_navigation():
        press(page, "Add")
    expect(headline(page, "count")).to_have_text("8")
    press(page, "Budding")
    page.mouse.click(*on_screen(page, 60, 50))
    expect(page.locator("#figures [data-key=class_budding]")).to_contain_text("1")
    press(page, "Mark as checked")
    expect(page.get_by_role("button", name="✓ Checked")).to_be_visible()
    assert (labels(rig)[1], rig.get("/results/1")["review"]["checked"]) == ("budding", True)
