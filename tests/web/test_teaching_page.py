"""Teach on the Models page, in a browser, through the daemon's own processes."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from appliance.config.compute import Compute
from tests.daemon.rig import running
from tests.teach.rehearsal import lamps


def grainy(seed):
    """Or the lamps would be copies of each other."""
    pixels = cv2.imdecode(np.frombuffer(lamps.png(seed), np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.imencode(".png", pixels + np.random.default_rng(seed).integers(0, 6, pixels.shape, np.uint8))[
        1
    ].tobytes()


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """Eight fields in which a person has given the dim lamps a class of their own."""
    with lamps.installed(tmp_path / "site", monkeypatch):
        lamps.install(lamps.ALL)
        with running(tmp_path) as rig:
            rig.post("/assays/lamps/classes", name="dim", counts_as="spot")
            for seed in range(8):
                field = rig.upload(f"{seed}.png", grainy(seed))["id"]
                for each in sorted(rig.get(f"/results/{field}")["objects"], key=lambda each: each["x"])[8:]:
                    rig.edit(field, "relabel", object_id=each["id"], label="dim")
            yield rig


def test_teach_ends_in_a_rehearsal_on_the_fields_held_back(rig, visit):
    page = visit("models")
    page.get_by_role("button", name="Teach").click()
    page.get_by_role("dialog").get_by_role("button", name="Teach").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert lamps.finished(rig)["problem"] is None
    rehearsal = page.locator("#rehearsal")
    expect(rehearsal).to_contain_text("Rehearsal of lab-1 against net")
    expect(rehearsal).to_contain_text("2 fields with 20 objects")
    expect(rehearsal.locator("figcaption")).to_have_text(["Old: 10 counted, 2 wrong", "New: 10 counted, 0 wrong"] * 2)
    expect(page.get_by_role("article", name="lab-1")).to_contain_text("learnt from 6 fields")


@pytest.mark.parametrize(("action", "body"), [("teach", {"name": "lab"}), ("rehearse", {"method": "paper"})])
def test_the_process_is_given_the_daemons_compute_settings(tmp_path, monkeypatch, action, body):
    with lamps.installed(tmp_path / "site", monkeypatch), running(tmp_path) as rig:
        monkeypatch.setattr("appliance.daemon.model_desk.compute_in_use", lambda: Compute(provider="Abacus"))
        rig.post(f"/assays/lamps/{action}", **body)
        assert "has no provider Abacus" in lamps.finished(rig)["problem"]
