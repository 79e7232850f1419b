"""The Models page, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.daemon.rig import running
from tests.teach.rehearsal import lamps

SLOW_MS = 300_000  # a process of its own, on a busy machine


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """A daemon after an upgrade that finds the dim lamps too."""
    with lamps.installed(tmp_path / "site", monkeypatch):
        with running(tmp_path) as rig:
            rig.post("/protocols", name="<b>Daily</b>")
            sample = rig.post("/samples", name="Flask", protocol="<b>Daily</b>")["id"]
            for seed in range(3):
                lamps.review(rig, seed, sample=sample)
            rig.upload("pale.png", lamps.png(39))
        lamps.install(lamps.ALL)
        with running(tmp_path) as rig:
            yield rig


def test_an_upgrade_is_rehearsed_promoted_used_again_on_a_sample_and_taken_back(rig, visit):
    page = visit("models")
    expect(page.locator("#reviewed")).to_contain_text("3 fields reviewed")
    expect(page.locator("#suggestions a")).to_have_attribute("href", "/fields/4")
    daily, dialog = page.locator("#uses li", has_text="Protocol <b>Daily</b>"), page.get_by_role("dialog")
    daily.get_by_role("button", name="Rehearse").click()
    rehearsal = page.locator("#rehearsal")
    expect(rehearsal).to_contain_text("F1 rises from 0.889 to 1.000.", timeout=SLOW_MS)
    expect(rehearsal.locator("figcaption")).to_have_text(["Old: 8 counted, 2 wrong", "New: 10 counted, 0 wrong"] * 3)
    rehearsal.get_by_role("button", name="Promote…").click()
    dialog.get_by_label("Use it for").select_option(index=1)
    dialog.get_by_role("button", name="Promote").click()
    expect(daily.locator("strong")).to_contain_text("net@")

    page.goto(f"{rig.url}samples/1")
    page.get_by_role("button", name="Analyse again…").click()
    dialog.get_by_role("button", name="Analyse").click()
    page.wait_for_url("**/samples/2")
    assert rig.get("/samples/2")["method"].startswith("net@")

    page.goto(f"{rig.url}models")
    daily.get_by_role("button", name="Go back to net").click()
    expect(daily.locator("strong")).to_have_text("net")
    page.get_by_role("article", name="paper").get_by_role("button", name="Promote…").click()
    expect(dialog).to_contain_text("It has not been rehearsed against net.")
    dialog.get_by_role("button", name="Promote").click()
    expect(dialog).to_contain_text("This is needed.")
    dialog.get_by_label("Why promote it all the same?").fill("To compare")
    dialog.get_by_role("button", name="Promote").click()
    expect(page.locator("#changes li").first).to_contain_text("though no rehearsal had cleared it: “To compare”")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
