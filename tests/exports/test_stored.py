"""Each format, read back by something other than what wrote it."""

import csv
import io
import json
import struct
import xml.etree.ElementTree as ET
from urllib.parse import unquote
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from PIL import Image
from skimage.measure import points_in_poly

from appliance.exports.wording import FORMATS
from tests.daemon.rig import HEIGHT, USUAL, WIDTH, encoded, running

NAME, NOTES = "Müller, Probe 1/<b>x", "<r>&\x07</r>"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Sample 1 is signed: field 1 has 5 discs less one, plus one; 2 is left out; 3 is refused. Sample 2 has 4."""
    with running(tmp_path_factory.mktemp("exports")) as rig:
        rig.sample(NAME, operator="@Ada", notes=NOTES)
        for name, content in [("=1+1.jpg", encoded(5)), ("<b>x.png", encoded(3)), ("bad.png", b"")]:
            rig.upload(name, content, sample=1)
        rig.edit(1, "remove", object_id=1)
        rig.edit(1, "relabel", object_id=2, label="dead")
        rig.edit(1, "add", x=300.25, y=60.5, label="live")
        rig.edit(1, "add", x=300, y=200, label="debris")
        rig.edit(2, "leave_out")
        rig.change("/samples/1", "sign")
        rig.sample("007", 2, settings=USUAL | {"dilution": None})
        yield rig


@pytest.fixture(scope="module")
def objects(rig):
    return rig.get("/results/1")["objects"]


def fetch(rig, **query) -> io.BytesIO:
    return io.BytesIO(rig.api.get("/export", params=query).raise_for_status().content)


def table(rig, delimiter=",", **query) -> list[dict]:
    return list(csv.DictReader(io.TextIOWrapper(fetch(rig, **query), "utf-8-sig", newline=""), delimiter=delimiter))


def sheets(rig, **query) -> dict[str, list[dict]]:
    book = openpyxl.load_workbook(fetch(rig, format="xlsx", **query))
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    values = {sheet.title: list(sheet.values) for sheet in book}
    return {title: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for title, rows in values.items()}


def centre(found):
    return found["x"] + found["width"] / 2, found["y"] + found["height"] / 2


def test_the_default_is_a_row_for_each_field_as_reviewed(rig):
    rows = table(rig)
    assert [(row["image"], row["count"], row["dead"], row["not_pooled"]) for row in rows] == [
        ("'=1+1.jpg", "5", "2", ""),
        ("<b>x.png", "3", "0", "left out"),
        ("bad.png", "", "", "unusable"),
        ("2.png", "2", "0", ""),
    ]
    assert float(rows[0]["cells_per_ml"]) == rig.get("/results/1")["summary"]["cells_per_ml"]
    assert rows[3]["cells_per_ml"] == rows[3]["cells_per_ml_high"] == ""
    assert "dilution" in rows[3]["warnings"]


def test_decimal_commas_change_numbers_and_no_text(rig):
    (row,) = table(rig, ";", table="samples", sample=1, decimal_comma=True)
    assert (row["sample_name"], row["operator"], row["viability"], row["signed_by"]) == (NAME, "'@Ada", "0,6", "Ada")
    assert row["viability_percent"] == "60,0"
    assert table(rig, ";", field=1, decimal_comma=True)[0]["image"] == "'=1+1.jpg"


def test_the_objects_add_up_to_the_samples_count(rig, objects):
    rows = table(rig, table="objects", sample=1)
    assert sum(row["counted"] == "True" and not row["not_pooled"] for row in rows) == 5
    assert [(int(row["object_id"]), float(row["x_px"]), float(row["diameter_um"])) for row in rows[:6]] == [
        (each["id"], each["x"], each["measures"]["diameter_um"]) for each in objects
    ]


def test_a_workbook_has_numbers_under_units_and_text_as_typed(rig):
    book = sheets(rig)
    first, second = book["Samples"]
    assert first["Concentration (cells/mL)"] == pytest.approx(rig.get("/samples/1")["pool"]["summary"]["cells_per_ml"])
    assert (first["sample_name"], first["Viability (%)"]) == (NAME, 0.6)
    assert first["notes"].startswith("<r>&")
    assert (second["sample_name"], second["Concentration (cells/mL)"]) == ("007", None)
    assert book["Fields"][0]["image"] == "=1+1.jpg"


@pytest.mark.parametrize(("limit", "lengths"), [(4, [4, 4, 3]), (11, [11])])
def test_rows_beyond_a_sheets_limit_go_on_in_the_next(rig, monkeypatch, limit, lengths):
    whole = sheets(rig, table="objects")["Objects"]
    monkeypatch.setattr("appliance.exports.workbook.ROWS_A_SHEET", limit)
    parts = sheets(rig, table="objects").values()
    assert [len(part) for part in parts] == lengths
    assert [row for part in parts for row in part] == whole


def test_the_mask_has_the_reviewed_ids_and_the_pixel_size(rig, objects):
    mask = Image.open(fetch(rig, format="masks", field=1))
    assert [mask.getpixel(tuple(map(int, centre(each)))) for each in objects] == [each["id"] for each in objects]
    assert set(np.unique(mask)) == {0, *(each["id"] for each in objects)}
    pixels = ET.fromstring(mask.tag_v2[270].encode("latin-1")).find(".//{*}Pixels").attrib
    assert (float(pixels["PhysicalSizeX"]), pixels["PhysicalSizeYUnit"], pixels["Type"]) == (1, "µm", "uint16")


def test_the_geojson_has_a_closed_outline_round_each_object(rig, objects):
    features = json.load(fetch(rig, format="geojson", field=1))["features"]
    detections = [each for each in features if each["properties"]["objectType"] == "detection"]
    classes = [each["properties"]["classification"]["name"] for each in detections]
    assert classes == ["dead", "live", "dead", "live", "live", "debris (not counted)"]
    for detection, found in zip(detections, objects, strict=True):
        (ring,) = detection["geometry"]["coordinates"]
        assert ring[0] == ring[-1]
        assert points_in_poly([centre(found)], ring).all()
        assert np.min(ring, axis=0) == pytest.approx([found["x"], found["y"]], abs=0.01)


def test_the_rois_are_ovals_at_the_offsets_that_imagej_reads(rig, objects):
    archive = ZipFile(fetch(rig, format="rois", field=1))
    assert archive.namelist()[::5] == ["0002-dead.roi", "0009-debris-not-counted.roi"]
    for name, found in zip(archive.namelist(), objects, strict=True):
        magic, version, shape, *box = struct.unpack_from(">4shB11x4f", archive.read(name))
        assert (magic, version >= 223, shape) == (b"Iout", True, 2)
        assert box == pytest.approx([found[key] for key in ("x", "y", "width", "height")])


def test_overlays_show_the_edits_under_harmless_names(rig):
    response = rig.api.get("/export?format=overlays&sample=1")
    assert response.headers["Content-Disposition"].isascii()
    assert unquote(response.headers["Content-Disposition"]).endswith("''Müller, Probe 1__b_x-overlays.zip")
    archive = ZipFile(io.BytesIO(response.content))
    assert archive.namelist() == ["1-=1+1.overlay.jpg", "2-_b_x (left out).overlay.jpg"]
    pixels = np.array(Image.open(archive.open(archive.namelist()[0]))).astype(int)
    green = pixels[..., 1] - pixels[..., 0] > 80
    assert green.shape == (HEIGHT, WIDTH)
    assert green[45:75, 285:315].any()
    assert not green[38:62, 48:72].any()


@pytest.mark.parametrize(
    ("query", "ids"),
    [({"status": "signed"}, "123"), ({"q": "bad"}, "3"), ({"q": "bad", "of": "samples"}, ""), ({"q": "007"}, "4")],
)
def test_filters_choose_as_the_lists_do(rig, query, ids):
    assert "".join(row["field_id"] for row in table(rig, **query)) == ids


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("sample=9", 404),
        ("format=report", 400),
        ("format=masks&field=3", 400),
        ("sample=1&q=a", 400),
        ("table=samples&status=ok", 400),
        ("format=pdf", 422),
    ],
)
def test_a_wrong_request_is_refused(rig, query, status):
    assert rig.api.get(f"/export?{query}").status_code == status


def test_the_command_gives_the_apis_file_and_spares_the_data(rig, scopeside, tmp_path):
    export = ("export", "--data", rig.station.folder.root, "--out")
    assert scopeside(*export, tmp_path / "a.csv", "--signed", "--from", "2020-01-01").exit_code == 0
    assert (tmp_path / "a.csv").read_bytes() == fetch(rig, sample=1).read()
    assert scopeside(*export, tmp_path / "a.XLSX", "--table", "samples").exit_code == 0
    assert (tmp_path / "a.XLSX").read_bytes().startswith(b"PK")
    assert scopeside(*export, rig.station.folder.database).exit_code == 2
    assert scopeside(*export, tmp_path / "a.geojson", "--format", "geojson").exit_code == 2
    assert scopeside(*export, tmp_path / "a.csv", "--to", "9999-12-31").exit_code == 2


def test_without_a_daemon_a_failed_export_leaves_the_old_file_and_nothing_else(scopeside, tmp_path):
    with running(tmp_path) as rig:
        rig.sample("a", 1, 2)
        lost = rig.get("/results/2")["image_sha256"]
    (out := tmp_path / "out").mkdir()
    export = ("export", "--data", tmp_path / "data", "--format", "overlays", "--out", out / "a.zip")
    assert scopeside(*export).exit_code == 0
    whole = (out / "a.zip").read_bytes()
    next(tmp_path.rglob(f"{lost}*")).unlink()
    failed = scopeside(*export)
    assert (failed.exit_code, "field 2 has no picture" in failed.stderr) == (1, True)
    assert [path.read_bytes() for path in out.iterdir()] == [whole]


def test_the_machines_answer_in_a_report_follows_a_corrected_objective(tmp_path):
    with running(tmp_path) as rig:
        rig.post("/objectives", name="10x", um_per_px=1)
        rig.post("/objectives", name="20x", um_per_px=0.5)
        unedited = rig.sample("a", 5, objective="10x")["pool"]["summary"]["cells_per_ml"]
        rig.edit(1, "remove", object_id=1)
        rig.change("/samples/1", "", objective="20x")
        report = fetch(rig, format="report", sample=1).read().decode()
        assert f"({FORMATS['scientific'](4 * unedited)})" in report
        assert ">20x<" in report
        assert sheets(rig)["Samples"][0]["objective"] == "20x"


def test_a_mask_does_not_pass_on_a_disputed_pixel_size(tmp_path):
    with running(tmp_path) as rig:
        rig.post("/objectives", name="wrong", um_per_px=50)
        assert rig.sample("HeLa", 5, objective="wrong")["pool"]["summary"]["cells_per_ml"] is None
        assert b"PhysicalSize" not in fetch(rig, format="masks", field=1).getvalue()


def test_a_simulated_field_says_so_inside_each_file_whatever_it_is_named(tmp_path):
    with running(tmp_path) as rig:
        rig.sample("HeLa", 5)
        formats = ("masks", "geojson", "rois")
        assert not any(b"simulated" in fetch(rig, format=each, field=1).getvalue() for each in formats)
        with rig.station.writer.transaction() as db:
            db.execute("update captures set source = 'simulator'")
        assert all(b"simulated" in fetch(rig, format=each, field=1).getvalue() for each in formats)
        assert {table(rig, table=each)[0]["simulated"] for each in ("samples", "fields", "objects")} == {"True"}
