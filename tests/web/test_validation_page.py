"""From the Models page to the data set and the validation report, in Chromium."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.exports.test_validation import stock
from tests.web.looking import press


def test_a_person_downloads_the_data_set_and_picks_the_samples_of_a_report(rig, visit):
    stock(rig)
    page = visit("models")
    with page.expect_download() as download:
        press(page, "Export data set")
    assert sum(name.startswith("images/") for name in ZipFile(download.value.path()).namelist()) == 5

    page.get_by_role("link", name="Validation report").click()
    level = {number: page.locator(f"[data-sample='{number}'] input") for number in (1, 2, 3)}
    for number, relative in {1: "1", 2: "1/2", 3: "1:4"}.items():
        level[number].fill(relative)
    for number in (1, 4, 6):
        page.locator(f"[data-sample='{number}'] select").select_option("A")
    page.get_by_label("Find samples").fill("<b>2")
    expect(page.locator("#samples li")).to_have_count(5)
    press(page, "Open report")
    expect(page.locator("#toast")).to_contain_text("3=1:4")
    level[3].fill("0,25")
    press(page, "Open report")
    expect(page.locator("#linearity circle")).to_have_count(3)
    expect(page.locator("#agreement circle")).to_have_count(5)
    expect(page.locator("#repeatability")).to_contain_text("14.8%")

    press(page, "Back")
    expect(level[2]).to_have_value("1/2")
