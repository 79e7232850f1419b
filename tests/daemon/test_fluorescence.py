"""HEp-2 wells and nuclei in the daemon: how they are shown, and which settings their findings bind."""

import cv2
import numpy as np
import pytest

from appliance.daemon import filing, intake
from tests.assays.hep2.wells import exposed, glow
from tests.daemon.rig import running


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with running(tmp_path_factory.mktemp("fluorescence")) as rig:
        yield rig


def png(peak, offset=0):
    return cv2.imencode(".png", exposed(glow("homogeneous"), peak).astype(np.uint16) * 16 + offset)[1].tobytes()


def new_sample(rig, assay="hep2", **settings):
    return rig.post("/samples", name="Well", assay=assay, settings=settings)["id"]


def brightness(response):
    return np.quantile(cv2.imdecode(np.frombuffer(response.raise_for_status().content, np.uint8), 0), 0.8)


@pytest.mark.parametrize("offset", [0, 2000, 32768])
def test_a_negative_well_in_a_16_bit_file_looks_dark(rig, offset):
    negative, positive = (rig.upload("a.png", png(peak, offset), sample=new_sample(rig))["id"] for peak in (6, 200))
    for view in ("picture", "thumbnail"):
        assert brightness(rig.api.get(f"/results/{negative}/{view}")) < 15
        assert brightness(rig.api.get(f"/results/{positive}/{view}")) > 50
    assert brightness(rig.api.get("/export", params={"format": "overlays", "field": negative})) < 40


@pytest.mark.parametrize(("assay", "change"), [("hep2", {"crop": True}), ("nuclei", {"channel": "red"})])
def test_a_setting_that_shaped_the_findings_cannot_be_put_over_them(rig, assay, change):
    path, other = f"/samples/{(sample := new_sample(rig, assay))}", new_sample(rig, assay, **change)
    field = f"/results/{rig.upload('a.png', png(150), sample=sample)['id']}"
    before = rig.get(path)
    for refused in (rig.try_change(path, "", settings=change), rig.try_change(field, "move", sample_id=other)):
        assert (refused.status_code, f"was analysed with {next(iter(change))}=" in refused.text) == (400, True)
    assert rig.get(path) == before


def test_a_picture_whose_setting_changed_during_its_analysis_can_be_tried_again(rig, monkeypatch):
    sample, new_field = new_sample(rig), intake.new_field

    def overtaken(*analysed):
        monkeypatch.undo()
        rig.change(f"/samples/{sample}", "", settings={"bit_depth": 14})
        return new_field(*analysed)

    monkeypatch.setattr(intake, "new_field", overtaken)
    refused = rig.upload("a.png", png(150), sample=sample)
    assert (refused["status"], refused["error"]) == ("refused", filing.OVERTAKEN)
    again = rig.post(f"/results/{refused['id']}/retry")
    assert (again["status"], again["settings"]["bit_depth"]) == ("ok", 14)


def test_a_well_has_a_goal_that_ends_hands_free_capture(rig):
    rig.upload("a.png", png(150), sample=(sample := new_sample(rig)))
    assert rig.get(f"/samples/{sample}")["pool"]["progress"]["wanted"] == 50
