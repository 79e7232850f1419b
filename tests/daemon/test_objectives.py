"""Objectives, in protocols and samples and against a ruling."""

import cv2
import pytest

from tests.daemon.rig import encoded, eventually
from tests.daemon.slide import connect, start_sample, streaming, wait_until_told
from tests.daemon.test_commands import daemon
from tests.live.test_objective import micrometer


def test_a_protocol_follows_its_objective_and_a_sample_keeps_its_copy(rig):
    rig.post("/objectives", name="10x", um_per_px=0.5)
    rig.post("/protocols", name="Usual", objective="10x")
    old = rig.sample("Old", 3, protocol="Usual")
    forgotten = rig.post("/objectives", name="10x", um_per_px=0.6)
    new = rig.sample("New", 3, protocol="Usual")
    rig.upload("later.png", encoded(4), sample=old["id"])
    sizes = [(each["um_per_px"], each["um_per_px_source"]) for each in reversed(rig.results())]
    assert sizes == [(0.5, "objective"), (0.6, "objective"), (0.5, "objective")]
    assert new["objective"]["name"] == "10x"
    assert rig.sample("Bare", protocol="Usual", objective="")["objective"] is None
    assert rig.api.delete(f"/objectives/{forgotten['id']}").json() == {"objectives": []}
    assert "no objective '10x'" in rig.api.post("/samples", json={"name": "a", "protocol": "Usual"}).json()["detail"]


def test_a_wrong_objective_is_corrected_afterwards(rig):
    rig.post("/objectives", name="10x", um_per_px=1)
    rig.post("/objectives", name="20x", um_per_px=0.5)
    wrong = rig.sample("A", 3, 5, objective="10x")
    right = rig.change(f"/samples/{wrong['id']}", "", objective="20x")
    assert right["pool"]["summary"]["cells_per_ml"] == pytest.approx(4 * wrong["pool"]["summary"]["cells_per_ml"])
    assert right["history"][-1]["detail"]["settings"]["objective"]["to"].startswith("20x")
    assert rig.edit(right["fields"][0]["id"], "remove", object_id=1)["um_per_px"] == 0.5


def test_the_simulators_ruling_measures_an_objective_and_contradicts_a_wrong_one(rig, tmp_path):
    with daemon("run", XDG_DATA_HOME=str(tmp_path), SCOPESIDE_CAMERA="simulator") as (process, rig.api):
        rig.post("/live/stage")  # takes it over
        eventually(lambda: rig.get("/status")["camera"]["state"] == "live")
        measured = rig.post("/objectives/measure", name="10x", chamber="improved-neubauer")
        assert (measured["um_per_px"], measured["origin"]) == (pytest.approx(1, rel=0.01), "ruling")
        assert rig.api.post("/objectives/measure", json={"name": "10x"}).status_code == 400
        rig.post("/objectives", name="20x", um_per_px=0.5)
        sample = start_sample(rig, objective="20x")
        assert wait_until_told(rig, "contradicts the ruling")["result"]["summary"]["cells_per_ml"] is None
        assert rig.get(sample)["fields"] == []

        rig.change(sample, "", objective="10x")
        eventually(lambda: rig.get(sample)["fields"])
        assert (rig.results()[0]["um_per_px_source"], rig.results()[0]["simulated"]) == ("objective", True)
        rig.post("/live/stage", new_sample=True)
        eventually(lambda: rig.get("/status")["collecting"] is None)
        assert len(rig.get(sample)["fields"]) == 1
        process.terminate()
        assert process.wait(30) == 0
    assert [each.name for each in tmp_path.glob("scopeside*")] == ["scopeside-simulated"]


def test_a_stage_micrometer_under_the_camera_measures_an_objective(rig):
    with streaming() as peer:
        peer.picture = cv2.cvtColor(micrometer(0.64, 5).pixels, cv2.COLOR_GRAY2BGR)
        connect(rig, peer)
        measured = rig.post("/objectives/measure", name="10x", division_um=10)
    assert (measured["um_per_px"], measured["origin"]) == (pytest.approx(0.64, rel=0.005), "micrometer")
