import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile

from appliance.assays.declaration import Quantity
from appliance.assays.findings import FieldReport
from appliance.cli.result_table import ResultTable
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from tests.spots import SPOTS, picture, save


def lines(run) -> list[dict]:
    return [json.loads(line) for line in run.stdout.splitlines()]


def read_picture(path) -> np.ndarray:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def read_table(path) -> list[dict]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_results_come_in_the_order_given_and_a_bad_file_stops_nothing(scopeside, tmp_path):
    save(tmp_path / "folder" / "b.png", 2)
    (tmp_path / "folder" / "a.jpg").touch()
    paths = save(tmp_path / "z.bmp", 1), tmp_path / "absent.png", tmp_path / "folder"
    run = scopeside("analyze", "spots", *paths, "--json")
    assert [(each["image"], each["status"], each["summary"].get("count")) for each in lines(run)] == [
        ("z.bmp", "ok", 1),
        ("absent.png", "refused", None),
        ("a.jpg", "refused", None),
        ("b.png", "ok", 2),
    ]
    assert run.exit_code == 1


def test_the_table_shows_names_as_they_are_and_explains_each_gap(scopeside, tmp_path):
    save(tmp_path / "[bold]:smile:.png", 7)
    (tmp_path / "empty.png").touch()
    run = scopeside("analyze", "spots", tmp_path)
    rows = [line.split() for line in run.stdout.splitlines()]
    assert ["[bold]:smile:.png", "ok", "7", "-", "-"] in rows
    assert ["empty.png", "refused", "-", "-", "-"] in rows
    assert "the file is empty" in run.stdout
    assert "The pixel size is unknown." in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spot", "a.png"], "no assay 'spot'"),
        (["spots", "a.png", "--method", "magic"], "choose from threshold"),
        (["spots", "a.png", "--set", "left_edge"], "KEY=VALUE"),
        (["spots", "a.png", "--set", "left=1"], "no setting 'left'"),
        (["spots", "a.png", "--set", "left_edge=-1"], "greater than or equal to 0"),
        (["spots", "a.png", "--set", "left_edge=1", "--set", "left_edge=2"], "set twice"),
        (["spots", "a.png", "--um-per-px", "0"], "pixel size"),
        (["spots", "a.png", "--out", "a.png/out"], "cannot be made"),
        (["spots", "empty"], "holds no files"),
        (["spots"], "Missing argument"),
    ],
)
def test_wrong_use_exits_2_with_a_message_and_no_results(scopeside, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.png", 1)
    (tmp_path / "empty").mkdir()
    run = scopeside("analyze", *arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_out_and_masks_hold_the_results(scopeside, tmp_path):
    image, out = save(tmp_path / "a.png", 3), tmp_path / "new" / "out"
    run = scopeside("analyze", "spots", image, "--um-per-px", 0.5, "--out", out, "--masks", out)
    assert (run.exit_code, run.stderr) == (0, "")
    assert sorted(path.name for path in out.iterdir()) == ["a.overlay.jpg", "a.png", "results.csv"]
    mask = read_picture(out / "a.png")
    assert (mask.dtype, mask.shape, mask[25, [5, 15, 35, 55]].tolist()) == (np.uint16, (60, 200), [0, 1, 2, 3])
    assert read_picture(out / "a.overlay.jpg").shape == (60, 200, 3)
    (row,) = read_table(out / "results.csv")
    assert (row["image"], row["count"], float(row["density"])) == ("a.png", "3", pytest.approx(1000))


def test_files_of_one_stem_and_pages_of_one_file_keep_their_own_masks(scopeside, tmp_path):
    images = [save(tmp_path / name, spots) for spots, name in enumerate(["a.png", "a.bmp", "x/A.png", "a~2.png"], 1)]
    tifffile.imwrite(tmp_path / "a.tif", np.stack([picture(5), picture(6)]))
    run = scopeside("analyze", "spots", *images, tmp_path / "a.tif", "--json", "--masks", tmp_path / "masks")
    assert [read_picture(each["mask"]).max() for each in lines(run)] == [1, 2, 3, 4, 5, 6]
    assert "a.png was taken" in run.stderr


def test_nothing_beside_the_inputs_is_overwritten(scopeside, tmp_path):
    save(tmp_path / "a.png", 1)
    save(tmp_path / "b.jpg", 2)
    save(tmp_path / "b.png", 3)  # no input, but perhaps the only copy
    (tmp_path / "results.csv").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = scopeside("analyze", "spots", tmp_path / "a.png", tmp_path / "b.jpg", "--masks", tmp_path, "--out", tmp_path)
    assert run.exit_code == 0
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("name", [os.fsdecode(b"M\xfcller.png"), "ü" * 125 + ".png"], ids=["not utf-8", "longest"])
def test_any_name_works_in_every_output(scopeside, tmp_path, name):
    save(tmp_path / "in" / name, 2)
    for options in ([], ["--json"]):
        run = scopeside(
            "analyze", "spots", tmp_path / "in", "--out", tmp_path / "o", "--masks", tmp_path / "o", *options
        )
        assert run.exit_code == 0
        assert scopeside("inspect", tmp_path / "in", *options).exit_code == 0
    assert len(list((tmp_path / "o").iterdir())) == 3
    assert read_table(tmp_path / "o" / "results.csv")[0]["count"] == "2"


def test_the_table_puts_each_interval_under_its_value(capsys):
    quantities = (
        Quantity("rate", "Rate", "scientific", interval=True, headline=True),
        Quantity("share", "Share", "share", interval=True, headline=True),
    )
    summary = {"rate": 1.234e6, "rate_low": 0, "rate_high": 2e10, "share": None}
    assay = replace(SPOTS, quantities=quantities, report=lambda *_: FieldReport([], summary, None))
    table = ResultTable(assay, [Path("a.png")])
    table.add(Path("a.png"), Analyser(assay).analyse(Frame(picture(0)), "a.png"))
    table.print()
    *_, values, intervals = map(str.split, capsys.readouterr().out.splitlines())
    assert (values, intervals) == (["a.png", "ok", "1.23e6", "-", "-"], ["0", "to", "2.00e+10"])
