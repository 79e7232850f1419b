from tests import blots, scans
from tests.daemon.rig import eventually, running
from tests.daemon.slide_workers import for_blots


def test_a_reviewed_whole_slide_makes_no_data_set_and_says_so(tmp_path, monkeypatch, spots_installed):
    for_blots(monkeypatch, in_processes=False)
    monkeypatch.setattr("appliance.store.own_classes.load_assay", lambda name: blots.BLOTS)
    content = scans.write_ome(tmp_path / "a.ome.tif", blots.blot_pixels(), compression="zlib").read_bytes()
    with running(tmp_path) as rig:
        rig.api.post("/uploads", params={"name": "a.ome.tif"}, content=content).raise_for_status()
        eventually(rig.results, 180)
        rig.edit(rig.results()[0]["id"], "remove", object_id=1)
        refusal = rig.api.get("/export?format=dataset")
    assert "all are whole slides" in refusal.json()["detail"]
