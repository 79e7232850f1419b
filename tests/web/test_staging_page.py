"""The staging gallery, in a browser."""

from playwright.sync_api import expect

from appliance.assays.testis.stages import STAGES
from tests.daemon.rig import eventually
from tests.teach import drawn


def confirmed(rig, sample):
    objects = rig.get(f"/samples/{sample}/staging")["objects"]
    return [each["object"]["measures"]["stage"] if each["staged_by"] == "person" else "open" for each in objects]


def test_one_key_stages_a_tubule_and_moves_on_across_fields_with_the_unstaged_first(rig, visit):
    sample = drawn.new_sample(rig)
    first = drawn.store(rig, STAGES[:3], 0, sample)
    drawn.store(rig, STAGES[3:], 1, sample)
    rig.edit(first, "stage", object_id=1, label="early", stage="I-V")
    page = visit(f"samples/{sample}")
    page.get_by_role("link", name="Stages").click()
    expect(page.locator("#proposal")).to_have_text("VISuggested")
    for key in ("Enter", "6", "1", "z", "x"):
        page.keyboard.press(key)
    expect(page.locator("#progress-words")).to_have_text("4 of 5 confirmed · 1 unstaged")
    eventually(lambda: confirmed(rig, sample) == ["I-V", "VI", "VI-VIII", None, "open"])
    page.keyboard.press("4")
    expect(page.locator("#shown")).to_have_text("Every tubule is confirmed.")
    eventually(lambda: confirmed(rig, sample)[-1] == "late VIII")

    rig.edit(first, "stage", object_id=1, label="late", stage="IX-XII")
    rig.change(f"/samples/{sample}", "sign")
    expect(page.locator("#standing")).to_have_text("✓ Signed")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#proposal")).to_contain_text("IX-XIIConfirmed")
    expect(page.get_by_role("button", name="Cannot stage")).to_be_disabled()


def test_a_refused_key_takes_the_page_back_to_what_is_stored(rig, visit):
    sample = drawn.new_sample(rig)
    drawn.store(rig, STAGES, 0, sample)
    page = visit(f"staging/samples/{sample}")
    expect(page.locator("#proposal")).to_have_text("I-VSuggested")
    page.route("**/edits", lambda route: route.fulfill(status=507, json={"detail": "the disk is full"}))
    page.keyboard.press("2")
    expect(page.locator("#toast")).to_have_text("The disk is full")
    expect(page.locator("#progress-words")).to_have_text("0 of 5 confirmed · 5 unstaged")
    expect(page.locator("#proposal")).to_have_text("I-VSuggested")


def test_teaching_says_what_to_add_and_a_method_that_passed_stages_the_rest(rig, visit, monkeypatch):
    monkeypatch.setattr("appliance.daemon.errands.NICENESS", 0)  # or a busy machine would starve it
    sample = drawn.new_sample(rig)
    field = drawn.store(rig, STAGES, 9, sample)
    drawn.taught(rig.station.folder.root, drawn.examples())
    page = visit(f"staging/fields/{field}")
    page.get_by_role("button", name="Teach", exact=True).click()
    page.get_by_role("button", name="Teach…").click()
    page.get_by_role("dialog").get_by_role("button", name="Teach").click()
    newest = page.locator("article", has_text="stages-1")
    expect(newest).to_contain_text("Add 30 more tubules of VI, from at least 3 more sections.", timeout=300_000)
    expect(newest.get_by_role("button")).to_have_count(0)
    expect(page.locator("article", has_text="lab").locator("td.good")).to_have_text(["30", "90", "30"] + ["30"] * 3)
    page.get_by_role("button", name="Stage the remaining 5").click()
    expect(page.locator("#progress-words")).to_have_text("0 of 5 confirmed · 5 by a taught method")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#proposal")).to_have_text("I-VBy lab")
    page.keyboard.press("Enter")
    eventually(lambda: confirmed(rig, sample) == ["I-V", *["open"] * 4])
    page.get_by_role("link", name="Tubule 2 in its field").click()
    expect(page.locator("#name")).to_have_text("a.png")
    page.get_by_role("button", name="Record", exact=True).click()
    expect(page.locator("#log")).to_contain_text("Staged the rest by lab")
