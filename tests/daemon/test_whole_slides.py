import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import cv2
import httpx
import numpy as np
import psutil
import pytest
import tifffile
from roifile import ImagejRoi

from appliance.daemon.whole_slides import keeper, workers
from appliance.pipeline.pages import NO_WHOLE_SLIDES
from appliance.store import slide_copies
from tests import blots, scans
from tests.daemon.rig import Rig, encoded, eventually, running
from tests.daemon.slide_workers import for_blots

PIXELS = blots.blot_pixels()
WORKERS_START_S = 180  # on a busy machine


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    return scans.write_ome(tmp_path_factory.mktemp("slide") / "a.ome.tif", PIXELS, compression="zlib").read_bytes()


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Shut. It holds the last disc up until it is unlinked."""
    monkeypatch.setenv(blots.GATE, str(tmp_path))
    (tmp_path / "shut").touch()
    return tmp_path / "shut"


@pytest.fixture
def rig(tmp_path, request, monkeypatch, spots_installed):
    for_blots(monkeypatch, in_processes="gate" in request.fixturenames)
    with running(tmp_path) as rig:
        yield rig


def held_up(rig, tmp_path):
    """Waits until all but the last disc are measured, and gives the job and the process that waits."""
    eventually(lambda: any(tmp_path.glob("held.*")), WORKERS_START_S)  # asking the daemon meanwhile would slow them
    eventually(lambda: [each["done"] for each in rig.get("/jobs")["jobs"]] == [3], WORKERS_START_S)
    return rig.get("/status")["jobs"][0], psutil.Process(int(next(tmp_path.glob("held.*")).suffix[1:]))


def finished(rig):
    eventually(lambda: not rig.get("/jobs")["jobs"], WORKERS_START_S)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kept(tmp_path):
    return [each for each in (tmp_path / "data" / "images").rglob("*") if each.is_file()]


def picture(rig, path, **query):
    content = rig.api.get(path, params=query).raise_for_status().content
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)


def test_a_slide_shows_its_progress_holds_up_no_picture_and_outlasts_its_original(gate, rig, tmp_path, content):
    rig.save("mouse 1/a.ome.tif", content)
    job, _ = held_up(rig, tmp_path)
    assert (job["state"], job["total"], job["things"]) == ("measuring", 4, "blots")
    rig.add("field.png", cv2.imencode(".png", PIXELS[300:720, 300:720])[1].tobytes())
    shutil.rmtree(rig.inbox / "mouse 1")
    gate.unlink()
    rig.expect(("field.png", 1), ("mouse 1/a.ome.tif", 4))
    result = rig.get(f"/results/{rig.results()[0]['id']}")
    assert (result["sample_name"], result["image_sha256"]) == ("mouse 1", hashlib.sha256(content).hexdigest())
    assert [each["count"] for each in result["sections"]] == [3, 1]
    assert all(each["measures"]["niceness"] > os.nice(0) for each in result["objects"])
    assert rig.get("/jobs") == {"jobs": []}

    path = f"/results/{result['id']}"
    assert np.abs(picture(rig, f"{path}/tiles/0/1/1") - PIXELS[512:1024, 512:1024].astype(int)).mean() < 1
    assert [rig.api.get(f"{path}/tiles/{each}").status_code for each in ("0/7/0", "3/0/0", "4/0/0")] == [404, 200, 404]
    middle = picture(rig, f"{path}/objects/1/close-up", span=256, side=256)[108:148, 108:148, 1]
    assert np.abs(np.diff(middle.astype(int))).mean() > 50
    tinted = picture(rig, f"{path}/objects/1/close-up", part=1, side=120).astype(int)
    assert tinted[60, 30, 2] - tinted[60, 30, 0] > 50 > abs(tinted[5, 5, 2] - tinted[5, 5, 0])

    rig.change(path, "delete")
    assert [each.suffix for each in kept(tmp_path)] == [".png"]


def test_outlines_and_exports_are_in_full_resolution_pixels_and_follow_edits(rig, content, monkeypatch):
    monkeypatch.setattr("appliance.store.own_classes.load_assay", lambda name: blots.BLOTS)
    monkeypatch.setattr("appliance.exports.field_files.load_assay", lambda name: blots.BLOTS)
    assert rig.api.post("/uploads", params={"name": "a.ome.tif"}, content=content).json()["job"]
    rig.expect(("a.ome.tif", 4))
    result_id = rig.results()[0]["id"]
    rig.edit(result_id, "remove", object_id=2)
    rig.edit(result_id, "relabel", object_id=1, label="late")
    result = rig.edit(result_id, "add", x=2560, y=1200, label="early")
    assert [each["labels"] for each in result["sections"]] == [{"late": 1, "unstaged": 1}, {"unstaged": 1, "early": 1}]
    boxes = [
        (each["x"], each["y"], each["x"] + each["width"], each["y"] + each["height"]) for each in result["objects"]
    ]
    assert boxes[0] == pytest.approx((352, 352, 672, 672), abs=8)

    def exported(form):
        response = rig.api.get("/export", params={"format": form, "field": result_id})
        return response.raise_for_status().content

    def bounds(rings):
        points = [np.reshape(each, (-1, 2)) for each in rings]
        return np.array([(*each.min(axis=0), *each.max(axis=0)) for each in points])

    features = json.loads(exported("geojson"))["features"]
    with zipfile.ZipFile(io.BytesIO(exported("rois"))) as archive:
        rois = [ImagejRoi.frombytes(archive.read(name)).coordinates() for name in archive.namelist()[:4]]
    outlines = [rings[0] for rings in rig.get(f"/results/{result_id}/outlines")["outlines"].values()]
    for rings in (outlines, rois, [each["geometry"]["coordinates"][0] for each in features[:4]]):
        assert bounds(rings) == pytest.approx(np.array(boxes), abs=8)
    part = np.concatenate([polygon[0] for polygon in features[4]["geometry"]["coordinates"]])
    assert bounds([part])[0] == pytest.approx((352, 352, 2720, 1060), abs=8)
    with tifffile.TiffFile(io.BytesIO(exported("masks"))) as masks:
        assert masks.series[0].asarray()[[64, 70, 150], [64, 112, 320]].tolist() == [1, 0, result["objects"][-1]["id"]]
        assert 'PhysicalSizeX="4.0"' in masks.ome_metadata


def test_a_cancelled_slide_frees_its_workers_and_can_be_tried_again(gate, rig, tmp_path, content):
    rig.save("a.ome.tif", content)
    job, worker = held_up(rig, tmp_path)
    cancelled = rig.post(f"/jobs/{job['id']}/cancel", by="Ada")
    assert (cancelled["status"], cancelled["error"]) == ("refused", "its analysis was cancelled by Ada")
    eventually(lambda: has_ended(worker))
    rig.expect(("a.ome.tif", None))
    rig.post("/jobs", result_id=cancelled["id"])
    assert rig.api.post("/jobs", json={"result_id": cancelled["id"]}).status_code == 409
    gate.unlink()
    finished(rig)
    rig.expect(("a.ome.tif", 4))


def test_a_worker_that_dies_is_replaced_and_a_sample_signed_meanwhile_stays_as_it_is(gate, rig, tmp_path, content):
    sample = rig.post("/samples", name="mouse 1")
    rig.upload("field.png", cv2.imencode(".png", PIXELS[300:720, 300:720])[1].tobytes(), sample=sample["id"])
    rig.api.post("/uploads", params={"name": "a.tif", "sample": sample["id"]}, content=content).raise_for_status()
    _, worker = held_up(rig, tmp_path)
    rig.change(f"/samples/{sample['id']}", "sign")
    worker.kill()
    gate.unlink()
    finished(rig)
    rig.expect(("field.png", 1), ("a.tif", 4))
    assert rig.results()[0]["sample_id"] is None


def test_a_killed_daemon_goes_on_from_what_it_measured_and_gives_one_result(gate, tmp_path, content):
    package = tmp_path / "site" / "blots-1.dist-info"
    entry_points = b"[scopeside.assays]\nblots = tests.blots:BLOTS\n"
    scans.write_files(package, {"METADATA": b"Name: blots\nVersion: 1\n", "entry_points.txt": entry_points})
    scans.write_files(tmp_path / "inbox", {"a.ome.tif": content})

    @contextmanager
    def daemon():
        start = f"import {workers.__name__} as w, appliance.cli.main as m; w.NICENESS = 0; "
        start += "w.usable_cores = lambda: 2; m.app()"
        options = ["--assay", "blots", "--watch", tmp_path / "inbox", "--data", tmp_path / "data", "--port", "0"]
        environment = os.environ | {"PYTHONPATH": f"{package.parent}:{Path(__file__).parents[2]}"}
        command = [sys.executable, "-c", start, "run", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
            try:
                url = process.stdout.readline().split()[3]
                with httpx.Client(base_url=f"{url}api", trust_env=False, timeout=30) as api:
                    yield Rig(None, tmp_path / "inbox", url, api), psutil.Process(process.pid)
            finally:
                process.kill()

    with daemon() as (rig, process):
        _, worker = held_up(rig, tmp_path)
        earlier = [each.pid for each in process.children()]
    eventually(lambda: has_ended(worker))
    gate.unlink()
    with daemon() as (rig, _):
        finished(rig)
        rig.expect(("a.ome.tif", 4))
        objects = rig.get(f"/results/{rig.results()[0]['id']}")["objects"]
        assert sum(each["measures"]["process"] in earlier for each in objects) == 3


def test_a_slide_with_no_pixel_size_waits_for_it(rig, tmp_path):
    refused = rig.add("a.svs", scans.write_svs(tmp_path / "a.svs", PIXELS, None).read_bytes())
    assert "pixel size" in refused["error"]
    rig.post("/jobs", result_id=refused["id"], um_per_px=0.25)
    rig.expect(("a.svs", 4))
    assert (rig.results()[0]["um_per_px"], rig.results()[0]["um_per_px_source"]) == (0.25, "user")


def test_an_mrxs_file_waits_for_its_folder_whose_pictures_are_no_fields(rig, tmp_path):
    files = scans.mirax_files("a", PIXELS) | {"a/preview.png": encoded(1)}
    data = {"a/Data0000.dat": files.pop("a/Data0000.dat")}
    scans.write_files(rig.inbox, files)
    time.sleep(0.6)
    assert (rig.counts(), rig.get("/jobs")["jobs"]) == ([], [])
    scans.write_files(rig.inbox, data)
    rig.expect(("a.mrxs", 4))
    shutil.rmtree(rig.inbox / "a")
    assert picture(rig, f"/results/{rig.results()[0]['id']}/tiles/1/0/0").min() < 100
    rig.change(f"/results/{rig.results()[0]['id']}", "delete")
    assert kept(tmp_path) == []
    assert "folder" in rig.api.post("/uploads", params={"name": "a.mrxs"}, content=files["a.mrxs"]).json()["detail"]


def test_outlines_for_qupath_count_from_the_corner_of_the_scanned_part(rig, tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.store.own_classes.load_assay", lambda name: blots.BLOTS)
    first_column = [(0, row) for row in range(blots.HEIGHT // scans.TILE)]
    scans.write_mrxs(rig.inbox / "a.mrxs", PIXELS, unscanned=first_column)
    rig.expect(("a.mrxs", 4))
    features = rig.get("/export", format="geojson", field=rig.results()[0]["id"])["features"]
    assert np.min(features[0]["geometry"]["coordinates"][0], axis=0) == pytest.approx((352 - scans.TILE, 352), abs=8)


def test_a_stalled_copy_is_refused_until_it_is_whole_and_a_renamed_slide_is_not_counted_again(rig, tmp_path):
    content = scans.write_svs(tmp_path / "a.svs", PIXELS).read_bytes()
    assert "truncated" in rig.add("a.svs", content[: len(content) // 2])["error"]
    (rig.inbox / "a.svs").write_bytes(content)
    rig.expect(("a.svs", 4))
    (rig.inbox / "a.svs").rename(rig.inbox / "b.svs")
    eventually(lambda: len(rig.station.taken_files()) == 2)
    finished(rig)
    assert rig.counts() == [("a.svs", 4)]


def test_a_slide_waits_for_room_and_says_so(rig, content, monkeypatch):
    monkeypatch.setattr(keeper, "RETRY_S", 0.1)
    monkeypatch.setattr(slide_copies, "SPARE_BYTES", 10**18)
    assert rig.api.post("/uploads", params={"name": "a.tif"}, content=content).status_code == 507
    rig.save("a.tif", content)
    eventually(lambda: any("no room" in (each["problem"] or "") for each in rig.get("/jobs")["jobs"]))
    monkeypatch.setattr(slide_copies, "SPARE_BYTES", 0)
    rig.expect(("a.tif", 4))


def test_a_slide_that_is_cancelled_while_it_is_copied_leaves_no_copy(rig, tmp_path, content, monkeypatch):
    copy_slide = slide_copies.copy_slide

    def cancelled_midway(*arguments):
        rig.post("/jobs/cancel-copy", name="a.tif", by="Ada")
        return copy_slide(*arguments)

    monkeypatch.setattr(slide_copies, "copy_slide", cancelled_midway)
    rig.save("a.tif", content)
    rig.expect(("a.tif", None))
    assert ("cancelled by Ada" in rig.results()[0]["error"], kept(tmp_path)) == (True, [])
    monkeypatch.setattr(slide_copies, "copy_slide", copy_slide)
    assert rig.api.post("/jobs/cancel-copy", json={"name": "b.tif"}).status_code == 404
    (rig.inbox / "a.tif").write_bytes(content)
    eventually(lambda: ("a.tif", 4) in rig.counts())


def test_a_bench_of_another_assay_refuses_a_slide_and_keeps_no_copy(tmp_path):
    with running(tmp_path) as rig:
        scans.write_mrxs(rig.inbox / "a.mrxs", PIXELS[:512, :512])
        rig.expect(("a.mrxs", None))
        assert (rig.results()[0]["error"], kept(tmp_path)) == (NO_WHOLE_SLIDES, [])


def test_a_slide_with_one_level_is_shown_from_its_kept_overview(tmp_path, monkeypatch):
    monkeypatch.setattr(slide_copies, "_QUICKLY_READ_PIXELS", 1000)
    tifffile.imwrite(tmp_path / "a.tif", PIXELS, tile=(256, 256))
    slide_copies.keep_overview(tmp_path, "a.tif", np.zeros((96, 200, 3), np.uint8))
    slide = slide_copies.open_copy(tmp_path / "a.tif")
    assert (slide.fitted(400).max(), slide.fitted(800).max()) == (0, 240)
