"""A data folder in each released format still opens whole.

released/ holds for each its database as SQL, its drawn images, and what that release's API and CSV exports said of it.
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

from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer
from appliance.store.migrations import upkeep_and_models
from appliance.store.verifying import verify_folder
from tests.daemon.rig import running
from tests.tiles import png

RELEASED = Path(__file__).parent / "released"
FORMATS = sorted(each.name for each in RELEASED.iterdir())


def said(release):
    return json.loads((RELEASED / release / "answers.json").read_text())


def released(tmp_path, release):
    folder = DataFolder(tmp_path / "data")
    shutil.copytree(RELEASED / release / "images", folder.images)
    with closing(sqlite3.connect(folder.database)) as connection:
        connection.executescript((RELEASED / release / "database.sql").read_text())
        connection.execute("pragma journal_mode = wal")
    return folder


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def exported(scopeside, folder, name, *options):
    outcome = scopeside("export", "--data", folder.root, "--out", folder.root.parent / name, *options)
    assert outcome.exit_code == 0, outcome.output
    return (folder.root.parent / name).read_bytes()


@pytest.fixture
def assays_installed(spots_installed, tmp_path, monkeypatch):
    package = tmp_path / "site" / "more-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: more\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[scopeside.assays]\nbeads = tests.beads:BEADS\nglow = tests.glow:GLOW\n")
    monkeypatch.syspath_prepend(package.parent)


def known_then(now, then):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict):
        return {key: known_then(now[key], each) for key, each in then.items()}
    return [known_then(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


def test_every_answer_is_as_it_was_and_work_goes_on(tmp_path, spots_installed):
    released(tmp_path, "first")
    answers = said("first")["api"]
    with running(tmp_path) as rig:
        for path, then in answers.items():
            assert known_then(rig.get(path), then) == then
        assert rig.api.get("/results/1/picture").is_success
        assert rig.get("/results/1/outlines") == {"outlines": {}}
        assert rig.try_change("/results/1", "edits", edit={"kind": "undo"}).status_code == 409
        rig.post("/samples/1/reopen", by="Ada", reason="One more look")
        assert rig.edit(1, "undo")["summary"]["count"] == answers["/results/1"]["summary"]["count"] - 1
        tiles = rig.sample("Floor", assay="tiles", settings={})
        field = rig.upload("a.png", png((40, 40)), sample=tiles["id"])
        assert list(rig.get(f"/results/{field['id']}/outlines")["outlines"]) == ["1"]


def test_masks_references_and_slides_are_as_they_were(tmp_path, assays_installed):
    folder = released(tmp_path, "second")
    before = dump(folder.database)
    with running(tmp_path) as rig:
        for path, then in said("second")["api"].items():
            assert known_then(rig.get(path), then) == then
        assert dump(folder.before_upgrade) == before
        assert folder.root.stat().st_mode & 0o077 == 0
        assert verify_folder(folder).faults == []
        assert rig.edit(1, "undo")["summary"]["count"] == 3
        rig.change("/results/7", "delete")
        assert not folder.before_upgrade.exists()  # it held what was deleted


@pytest.mark.parametrize("release", FORMATS)
def test_it_is_exported_and_backed_up_before_any_daemon_has_upgraded_it(release, scopeside, tmp_path, assays_installed):
    folder = released(tmp_path, release)
    before = folder.database.read_bytes()
    for table, then in said(release)["csv"].items():
        text = exported(scopeside, folder, "a.csv", "--table", table).decode("utf-8-sig")
        assert known_then(list(csv.DictReader(io.StringIO(text))), then) == then
    mask = tifffile.imread(io.BytesIO(exported(scopeside, folder, "a.tif", "--format", "masks", "--field", 1)))
    assert set(mask.ravel().tolist()) == {0, *(each["id"] for each in said(release)["api"]["/results/1"]["objects"])}
    signed = {"first": 1, "second": 3}[release]
    assert b"Ada" in exported(scopeside, folder, "a.html", "--format", "report", "--sample", signed)
    for kind in ("xlsx", "overlays", "geojson", "rois"):
        assert exported(scopeside, folder, "a.zip", "--format", kind).startswith(b"PK")
    assert scopeside("backup", tmp_path / "backups", "--data", folder.root).exit_code == 0
    assert folder.database.read_bytes() == before


def test_an_upgrade_that_is_broken_off_leaves_the_old_format_whole(tmp_path, monkeypatch):
    folder = released(tmp_path, "first")
    before = dump(folder.database)
    with monkeypatch.context() as patch:
        patch.setattr(upkeep_and_models, "STATEMENTS", (*upkeep_and_models.STATEMENTS, "select the power is cut"))
        with pytest.raises(ScopesideError, match="Nothing was deleted"), open_writer(folder):
            pass
    assert dump(folder.database) == before
    with open_writer(folder):
        assert dump(folder.database) != before


def test_an_upgraded_database_has_the_tables_of_a_new_one(tmp_path):
    schemas = []
    for folder in (DataFolder(tmp_path / "new"), *(released(tmp_path / each, each) for each in FORMATS)):
        with open_writer(folder) as writer, writer.alone() as db:
            schemas.append(set(db.execute("select name, sql from sqlite_schema")))
    assert all(each == schemas[0] for each in schemas)
