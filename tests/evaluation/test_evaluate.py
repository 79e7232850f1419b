import json

import pytest
import tifffile

from tests.spots import picture, save

INDEX = "image,split,um_per_px\na.png,val,0.5\nb.tif,val,0.49\nc.png,train,\n"
OBJECTS = "image,x,y,width,height,label\na.png,10,20,10,10,spot\nb.tif,10,20,10,10,spot\nb.tif,150,20,10,10,spot\n"


@pytest.fixture
def dataset(tmp_path):
    save(tmp_path / "images" / "a.png", 3)
    tifffile.imwrite(tmp_path / "images" / "b.tif", picture(1), imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    save(tmp_path / "images" / "c.png", 0)
    (tmp_path / "index.csv").write_text(INDEX)
    (tmp_path / "objects.csv").write_text(OBJECTS)
    return tmp_path


@pytest.fixture
def scores(scopeside, dataset):
    return lambda *options: json.loads(scopeside("evaluate", "spots", dataset, "--json", *options).stdout)


def test_val_is_scored_and_the_labelled_pixel_size_is_kept_from_the_assay(scopeside, dataset, scores):
    expected = {"images": 2, "labelled": 3, "found": 4, "f1": 4 / 7, "count_error": 1, "viability_error": None}
    expected |= {"pixel_size_found": 0.5, "pixel_size_within_4_percent": 0.5, "pixel_size_worst_error": 1 / 49}
    given = scores()
    assert {key: given[key] for key in expected} == pytest.approx(expected)
    assert (scores("--split", "train")["images"], scores("--split", "all")["images"]) == (1, 3)
    run = scopeside("evaluate", "spots", dataset)
    assert run.exit_code == 0
    assert ["F1", "0.571"] in [line.split() for line in run.stdout.splitlines()]


def test_an_unreadable_image_is_a_miss_and_is_named(scopeside, dataset, scores):
    (dataset / "images" / "a.png").write_bytes(b"")
    assert (scores()["recall"], scores()["errors"]) == (1 / 3, {"a.png": "the file is empty"})
    assert scopeside("evaluate", "spots", dataset).exit_code == 1


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , ").replace("\n", ",,\n,,,\n\n"),
        lambda text: text.replace("image", "Image").replace("val", "Val").replace("um_per_px", "Um Per Px"),
    ],
)
def test_files_saved_by_a_spreadsheet_score_the_same(dataset, scores, resave):
    expected = scores() | {"median_seconds": 0}
    (dataset / "index.csv").write_text(resave(INDEX))
    (dataset / "objects.csv").write_text(resave(OBJECTS))
    assert scores() | {"median_seconds": 0} == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("index.csv", INDEX.replace("0.5", '"0,5"'), "line 2: um_per_px is '0,5'"),
        ("index.csv", INDEX.replace("0.5", "0,5"), "line 2: there are 4 cells"),
        ("index.csv", INDEX + "a.png,val,\n", "line 5: a.png is listed twice"),
        ("index.csv", INDEX + "d.png,val,\n", "line 5: there is no file 'd.png'"),
        ("index.csv", INDEX.replace("val", "test"), "choose from test, train, all"),
        ("objects.csv", "My boxes\n" + OBJECTS, "lacks image, x, y"),
        ("objects.csv", OBJECTS.replace("a.png", "a.jpg"), "line 2: 'a.jpg' is not in index.csv"),
        ("objects.csv", OBJECTS.replace("b.tif", "b.png"), "line 3: 'b.png' is not in index.csv"),
        ("objects.csv", OBJECTS + "c.png,1,1,5,5,spot\nd.png,1,1,5,5,spot", "line 6: 'd.png' is not in index.csv"),
        ("objects.csv", OBJECTS.replace("150", "nan"), "line 4: x is 'nan'"),
    ],
)
def test_a_flaw_in_the_labels_stops_the_scoring_and_is_pointed_out(scopeside, dataset, name, text, message):
    (dataset / name).write_text(text)
    run = scopeside("evaluate", "spots", dataset)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_set_without_labels_is_wrong_use(scopeside, dataset):
    (dataset / "objects.csv").unlink()
    assert "nothing to score" in scopeside("evaluate", "spots", dataset, "--split", "train").stderr
