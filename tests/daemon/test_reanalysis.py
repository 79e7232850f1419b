"""Analysing again what is no plain field: a whole slide, and a well of a slide."""

from tests import blots, scans
from tests.daemon.rig import eventually, running
from tests.daemon.slide_workers import for_blots
from tests.glow import BRIGHT, Run, glowing
from tests.teach.rehearsal.lamps import finished


def test_a_whole_slide_becomes_a_job_that_outlasts_its_first_result(tmp_path, monkeypatch, spots_installed):
    for_blots(monkeypatch, in_processes=False)
    content = scans.write_ome(tmp_path / "a.ome.tif", blots.blot_pixels(), compression="zlib").read_bytes()
    with running(tmp_path) as rig:
        sample = rig.post("/samples", name="Mouse")["id"]
        rig.api.post("/uploads", params={"name": "a.ome.tif", "sample": sample}, content=content).raise_for_status()
        eventually(lambda: rig.counts() == [("a.ome.tif", 4)], 180)
        rig.station.models.reanalysis.of_sample(sample, None, "Ada", lambda: None)  # which does not wake the queue
        again = finished(rig)["sample_id"]
        rig.change(f"/samples/{sample}", "delete")
        rig.station.slide_queue.wake()
        eventually(lambda: rig.get(f"/samples/{again}")["pool"]["summary"].get("count") == 4, 60)


def test_a_well_analysed_again_is_on_no_slide_and_so_has_no_grade(tmp_path):
    with glowing(tmp_path) as rig:
        run = Run.start(rig)
        run.add_controls()
        well = run.add(BRIGHT)
        rig.post(f"/samples/{well}/reanalyse")
        again = finished(rig)["sample_id"]
        grades = [rig.get(f"/samples/{each}")["pool"]["summary"]["strength"] for each in (well, again)]
        assert grades == ["positive", None]
