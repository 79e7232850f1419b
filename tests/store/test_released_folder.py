"""A data folder that the first release wrote still opens whole.

released/ holds its database as SQL, its drawn images, and what that release's API and CSV exports said of it.
"""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import tifffile

from appliance.store.data_folder import DataFolder
from tests.daemon.rig import running
from tests.tiles import png

RELEASED = Path(__file__).parent / "released"
SAID = json.loads((RELEASED / "answers.json").read_text())


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path / "data")
    shutil.copytree(RELEASED / "images", folder.images)
    with closing(sqlite3.connect(folder.database)) as connection:
        connection.executescript((RELEASED / "database.sql").read_text())
    return folder


def known_then(now, then):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict):
        return {key: known_then(now[key], each) for key, each in then.items()}
    return [known_then(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


def test_every_answer_is_as_it_was_and_work_goes_on(folder, tmp_path, spots_installed):
    with running(tmp_path) as rig:
        for path, then in SAID["api"].items():
            assert known_then(rig.get(path), then) == then
        assert rig.api.get("/results/1/picture").is_success
        assert rig.get("/results/1/outlines") == {"outlines": {}}
        assert rig.try_change("/results/1", "edits", edit={"kind": "undo"}).status_code == 409
        rig.post("/samples/1/reopen", by="Ada", reason="One more look")
        assert rig.edit(1, "undo")["summary"]["count"] == SAID["api"]["/results/1"]["summary"]["count"] - 1
        tiles = rig.sample("Floor", assay="tiles", settings={})
        field = rig.upload("a.png", png((40, 40)), sample=tiles["id"])
        assert list(rig.get(f"/results/{field['id']}/outlines")["outlines"]) == ["1"]


def test_it_is_exported_before_any_daemon_has_upgraded_it(folder, scopeside, tmp_path):
    def export(name, *options):
        outcome = scopeside("export", "--data", folder.root, "--out", tmp_path / name, *options)
        assert outcome.exit_code == 0, outcome.output
        return (tmp_path / name).read_bytes()

    for table, then in SAID["csv"].items():
        rows = list(csv.DictReader(io.StringIO(export("a.csv", "--table", table).decode("utf-8-sig"))))
        assert known_then(rows, then) == then
    mask = tifffile.imread(io.BytesIO(export("a.tif", "--format", "masks", "--field", 1)))
    assert set(mask.ravel().tolist()) == {0, *(each["id"] for each in SAID["api"]["/results/1"]["objects"])}
    assert b"Ada" in export("a.html", "--format", "report", "--sample", 1)
    for kind in ("xlsx", "overlays", "geojson", "rois"):
        assert export("a.zip", "--format", kind).startswith(b"PK")
