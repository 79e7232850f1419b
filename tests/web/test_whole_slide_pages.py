import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests import blots, scans
from tests.daemon.rig import eventually, running
from tests.daemon.slide_workers import for_blots
from tests.web.looking import headline, press


@pytest.fixture
def rig(tmp_path, monkeypatch):
    for_blots(monkeypatch, in_processes=False)
    monkeypatch.setattr("appliance.pipeline.slide_run.usable_cores", lambda: 2)
    monkeypatch.setattr("appliance.web.api.bench.assay_names", lambda: ["blots"])
    for module in ("store.own_classes", "exports.field_files"):
        monkeypatch.setattr(f"appliance.{module}.load_assay", lambda name: blots.BLOTS)
    monkeypatch.setenv(blots.GATE, str(tmp_path))
    with running(tmp_path) as rig:
        yield rig
        (tmp_path / "shut").unlink(missing_ok=True)  # a thread that is held up would keep the daemon


def on_screen(page, x, y):
    box = page.locator("#canvas").bounding_box()
    scale = min(box["width"] / blots.WIDTH, box["height"] / blots.HEIGHT)
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return middle[0] + (x - blots.WIDTH / 2) * scale, middle[1] + (y - blots.HEIGHT / 2) * scale


def seen(page, x, y, side=4):
    shot = page.screenshot(clip={"x": x - side / 2, "y": y - side / 2, "width": side, "height": side})
    return cv2.imdecode(np.frombuffer(shot, np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)


def test_an_uploaded_slide_is_asked_for_its_pixel_size_shows_progress_and_can_be_cancelled(page, tmp_path):
    (tmp_path / "shut").touch()
    page.locator("input[type=file]").set_input_files(scans.write_svs(tmp_path / "a.svs", blots.blot_pixels(), None))

    def give_pixel_size():
        press(page, "Give the pixel size…")
        page.get_by_label("Micrometres a pixel").fill("0.5")
        press(page, "Analyse")

    give_pixel_size()
    expect(page.locator("#jobs")).to_contain_text("3 of 4 blots measured")
    press(page, "Cancel a.svs")
    expect(page.locator("#refusal-text")).to_contain_text("cancelled")
    expect(page.locator("#jobs")).to_be_hidden()
    (tmp_path / "shut").unlink()
    press(page, "Try again")
    give_pixel_size()
    expect(headline(page, "count")).to_have_text("4")
    expect(page.locator("#figures")).to_contain_text("Section 2")


def test_the_map_follows_edits_zooms_to_full_resolution_and_is_in_the_report(rig, visit, tmp_path):
    slide = scans.write_ome(tmp_path / "a.ome.tif", blots.blot_pixels(), compression="zlib")
    result_id = rig.add("a.ome.tif", slide.read_bytes())["id"]
    page = visit(f"fields/{result_id}")
    expect(headline(page, "count")).to_have_text("4")
    x, y = blots.CENTRES[0]
    rig.edit(result_id, "relabel", object_id=1, label="late")
    eventually(lambda: np.diff(seen(page, *on_screen(page, x - 90, y))[..., ::2]).min() > 60)  # blue

    page.mouse.move(*(middle := on_screen(page, x, y)))
    for _ in range(6):
        page.mouse.wheel(0, -2000)
    eventually(lambda: np.ptp(seen(page, *middle, 24)[..., 1]) > 60 > seen(page, *middle, 24).mean())

    page.goto(f"{rig.url}api/export?format=report&field={result_id}")
    expect(page.locator("#pictures.maps img")).to_be_visible()
    expect(page.locator(".sections tr").nth(1).locator("td")).to_have_text(["Section 1", "3", "0", "0", "1", "2"])
