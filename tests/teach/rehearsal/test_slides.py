"""Rehearsing on whole slides."""

from dataclasses import replace

from appliance.teach.rehearsal.editions import with_editions
from appliance.teach.rehearsal.rehearsing import rehearse
from tests import blots, scans
from tests.daemon.rig import eventually, running
from tests.daemon.slide_workers import for_blots


def test_a_reviewed_slide_is_analysed_by_both_methods(tmp_path, monkeypatch, spots_installed):
    for_blots(monkeypatch, in_processes=False)
    content = scans.write_ome(tmp_path / "a.ome.tif", blots.blot_pixels(), compression="zlib").read_bytes()
    with running(tmp_path) as rig:
        rig.api.post("/uploads", params={"name": "a.ome.tif"}, content=content).raise_for_status()
        eventually(lambda: rig.counts() == [("a.ome.tif", 4)], 180)
        rig.edit(rig.results()[0]["id"], "remove", object_id=1)
        assay = replace(blots.BLOTS, methods=dict.fromkeys(("dark", "darker"), blots.BLOTS.methods["dark"]))
        folder = rig.station.folder
        outcome = rehearse(folder, with_editions(assay, folder), "dark", "darker", lambda done, total: None).outcome
    assert (outcome.fields, outcome.objects, outcome.new.recall, outcome.new.precision) == (1, 3, 1, 0.75)
