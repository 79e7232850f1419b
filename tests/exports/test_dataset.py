"""Reviewed fields as a data set, read back as `evaluate` and `teach` read one."""

import csv
import json
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.registry import load_assay
from appliance.evaluation.dataset import read_dataset
from appliance.evaluation.scoring import score_images
from appliance.exports.dataset.pictures import picture_file, png
from appliance.exports.dataset.split import splits_of
from appliance.imaging.channels import BLUE, RED, Channel
from appliance.imaging.frame import Frame, frame_of_channels
from appliance.pipeline import pages_of_file
from appliance.simulation.testis import Section
from appliance.teach.from_folder import fields_of_folder
from appliance.teach.from_store import reviewed_fields
from tests import tiles
from tests.daemon.rig import disc_analyser, running


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def exported(rig, scopeside, out, *options):
    return scopeside("export", "--data", rig.station.folder.root, "--format", "dataset", "--out", out, *options)


def assert_read_back(rig, folder, name):
    assay = load_assay(name)
    with rig.station.reading() as db:
        stored = reviewed_fields(db, rig.station.folder, assay)
    for was, now in zip(stored, fields_of_folder(assay, folder, "all"), strict=True):
        assert (now.pixels_sha256, now.group or "no sample") == (was.pixels_sha256, was.group or "no sample")
        for one, other in zip(was.objects, now.objects, strict=True):
            assert all(getattr(one, key) == getattr(other, key) for key in ("x", "y", "width", "height", "label"))
            assert was.id_mask() is None or np.array_equal(was.id_mask() == one.id, now.id_mask() == other.id)


def test_boxes_come_back_as_reviewed_and_the_readme_says_how_they_arose(tmp_path, scopeside):
    out = tmp_path / "set"
    with running(tmp_path) as rig:
        rig.sample("a", 5, 6, 7, 8), rig.sample("b", 4)
        assert "mark them as checked" in exported(rig, scopeside, out).stderr
        rig.post("/assays/hemocytometer/classes", name="crystal", counts_as="debris")
        rig.edit(1, "remove", object_id=1)
        rig.edit(1, "add", x=300.25, y=60.5, label="dead")
        rig.edit(2, "relabel", object_id=2, label="crystal")
        for field in (3, 5):
            rig.edit(field, "check")
        rig.edit(3, "leave_out")
        assert exported(rig, scopeside, out).exit_code == exported(rig, scopeside, tmp_path / "a.zip").exit_code == 0
        assert exported(rig, scopeside, out).exit_code == 2
        assert_read_back(rig, out, "hemocytometer")
    assert ZipFile(tmp_path / "a.zip").read("objects.csv") == (out / "objects.csv").read_bytes()
    assert [tuple(row.values())[:7] for row in rows(out / "index.csv")] == [
        ("1-5.png", "train", "sample 1", "5", "1", "corrected", "Ada"),
        ("2-6.png", "train", "sample 1", "6", "1", "corrected", "Ada"),
        ("5-4.png", "val", "sample 2", "4", "1", "checked", "Ada"),
    ]
    scores = score_images(disc_analyser(), read_dataset(out)).scores
    assert (scores["labelled"], scores["found"], scores["precision"]) == (14, 15, 13 / 15)
    readme = (out / "README.md").read_text()
    facts = ("a machine's answer", "method discs", "Ada (3)", "them: 13. Labelled by a person: 1. Added: 1")
    assert [each for each in facts if each not in readme] == []


def test_outlines_and_parts_come_back_as_reviewed(tmp_path, scopeside):
    out = tmp_path / "set"
    with running(tmp_path) as rig:
        sample = rig.post("/samples", name="t", assay="tiles")["id"]
        rig.upload("../=a, b.png", tiles.png((20, 20), (80, 40), (140, 60)), sample=sample)
        rig.upload("empty.png", tiles.png(), sample=sample)
        rig.edit(1, "remove", object_id=1)
        rig.edit(1, "add", x=300, y=200, label="kind 2")
        rig.edit(2, "check")
        assert exported(rig, scopeside, out).exit_code == 0
        assert_read_back(rig, out, "tiles")
        rig.edit(rig.upload("a.png", tiles.png((9, 9)), sample=rig.sample("discs")["id"])["id"], "check")
        assert "hemocytometer or tiles" in exported(rig, scopeside, tmp_path / "b.zip").stderr
    scores = json.loads(scopeside("evaluate", "tiles", out, "--split", "all", "--json").stdout)
    assert (scores["labelled"], scores["found"], scores["f1"]) == (3, 3, pytest.approx(2 / 3))
    assert list(scores["parts"]) == ["core", "thread"]


def test_only_a_persons_stages_are_given_and_they_vouch_for_no_outline(tmp_path, scopeside):
    section = Section(3, 2.0, 0)
    with running(tmp_path) as rig:
        sample = rig.post("/samples", name="t", assay="testis")["id"]
        field = rig.upload("a.png", png(section.region(0, 0, section.width, section.height)[..., ::-1]), sample=sample)
        tubule = next(each for each in rig.get(f"/results/{field['id']}")["objects"] if each["counted"])
        stage, label = next(iter(load_assay("testis").staging.stages.items()))
        rig.edit(field["id"], "stage", object_id=tubule["id"], label=label, stage=stage)
        assert exported(rig, scopeside, tmp_path / "set").exit_code == 0
        assert rig.get("/assays/testis/validation")["unused"] == {"with only their stages confirmed": 1}
    given = [(row["label"], row["stage"]) for row in rows(tmp_path / "set/objects.csv")]
    assert [each for each in given if each != ("unstaged", "")] == [(label, stage)]
    assert not fields_of_folder(load_assay("testis"), tmp_path / "set")[0].is_complete


NOISE = np.random.default_rng(0).integers(0, 4000, (40, 50, 3), np.uint16)


@pytest.mark.parametrize(
    "frame",
    [
        Frame(NOISE),
        Frame(NOISE.astype(np.uint8)),
        Frame(NOISE[..., 0] / np.float32(7)),
        frame_of_channels([Channel(NOISE[..., 0], "DAPI <µ>", RED), Channel(NOISE[..., 1], "b", BLUE)]),
        frame_of_channels([Channel(NOISE[..., place]) for place in range(3)]),
    ],
)
def test_any_picture_comes_back_with_its_pixels_and_channels(frame, tmp_path):
    suffix, content = picture_file(frame)
    (path := tmp_path / f"a{suffix}").write_bytes(content)
    (page,) = pages_of_file(path)
    assert page.frame.pixels.dtype == frame.pixels.dtype and np.array_equal(page.frame.pixels, frame.pixels)
    assert [(each.name, each.colour) for each in page.frame.channels] == [(c.name, c.colour) for c in frame.channels]


@given(st.lists(st.integers(1, 40), min_size=2, max_size=30))
def test_both_splits_are_filled_and_train_has_the_most(sizes):
    splits = splits_of(dict(enumerate(sizes)))
    assert 0 < sum(size for group, size in enumerate(sizes) if splits[group] == "val") <= sum(sizes) / 2
