"""Teaching classes, and the method that gives them."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.assays.declaration import Label
from appliance.errors import UsageError
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from appliance.store.own_classes import keep_classes, kept_classes
from appliance.teach.contradictions import without_copies
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf, with_taught
from tests.daemon.rig import USUAL, disc_analyser
from tests.teach import dots

ASSAY = disc_analyser().assay


def taught(root, fields, **counts_as):
    lesson = Lesson(fields, subject="classes", counts_as=counts_as)
    return Shelf(ASSAY, DataFolder(root)).save("lab", learn(ASSAY, lesson))


def analysed(model, pixels, **settings):
    assay = with_taught(ASSAY, DataFolder(model.path.parents[2]))
    return Analyser(assay, "lab", USUAL | settings, 1).analyse(Frame(pixels), "a.png")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return taught(tmp_path_factory.mktemp("data"), [dots.field(seed) for seed in range(4)], budding="live")


def test_taught_classes_reach_the_objects_and_every_figure(model):
    kinds = ["dead", "budding", "live", "live", "budding", "dead", "dead", "budding", "live", "live"]
    result = analysed(model, dots.picture(kinds, 9))
    assert [each.label for each in result.objects] == kinds
    assert [result.summary[key] for key in ("count", "live", "class_budding", "viability")] == [10, 7, 3, 0.7]
    assert analysed(model, dots.picture(["live"] * 3, 9)).summary["class_budding"] == 0
    assert analysed(model, dots.picture(kinds, 9), dye="no").summary["viability"] is None


def test_the_card_says_what_it_learnt_from_and_how_well(model):
    assert model.card.learnt_from == sorted(dots.field(seed).pixels_sha256 for seed in range(4))
    (check,) = model.card.checks
    assert (model.card.groups, check.held_out, check.accuracy) == (["0", "1", "2", "3"], "specimen", 1)


def test_a_picture_unlike_the_examples_keeps_the_assays_labels_and_has_no_count_of_a_class(model):
    pixels = np.full((300, 400, 3), (140, 0, 0), np.uint8)
    pixels[100:190, 100:130] = 0, 255, 0
    result = analysed(model, pixels)
    assert ([each.label for each in result.objects], result.summary["class_budding"]) == (["live"], None)
    assert "unlike the taught examples" in result.warnings[-1]


def test_a_label_with_too_few_examples_stays_the_assays(tmp_path):
    fields = [dots.field(seed, ["live", "budding", "budding", "dead", "live", "live"]) for seed in range(6)]
    model = taught(tmp_path, fields, budding="live")
    assert "Not learnt. Add 4 more examples of dead: it has 6." in model.card.notes
    assert [each.label for each in analysed(model, dots.picture(dots.USUAL, 9)).objects] == list(dots.USUAL)


def test_a_new_class_counts_as_the_safest_label_unless_its_name_says_that_it_is_no_cell(tmp_path):
    model = taught(tmp_path, [dots.field(seed, ["budding", "dust"] * 6) for seed in range(3)])
    assert {each.name: each.counts_as for each in model.card.own_classes} == {"budding": "cell", "dust": "debris"}
    summary = analysed(model, dots.picture(["dust", "budding", "dust"], 9)).summary
    assert [summary[key] for key in ("count", "class_budding", "class_dust", "viability")] == [1, 1, 2, None]


def test_a_file_brings_its_classes_to_another_box_unless_they_mean_something_else_there(model, tmp_path):
    here, there = DataFolder(tmp_path / "here"), DataFolder(tmp_path / "there")
    Shelf(ASSAY, here).save("theirs", model.path.read_bytes())
    assert kept_classes(ASSAY, here) == model.card.own_classes
    keep_classes(ASSAY, there, [Label("budding", "#ffffff", counts_as="debris")])
    with pytest.raises(UsageError, match="budding counts as debris here"):
        Shelf(ASSAY, there).save("theirs", model.path.read_bytes())
    assert list(Shelf(ASSAY, there)) == ["discs"]


def _shuffled(seed):
    return dots.field(seed, labels=np.random.default_rng(seed).permutation(["live", "dead"] * 6).tolist())


def _with_other_labels(field):
    return replace(field, name="copy.png", objects=[replace(each, label="dead") for each in field.objects])


def _labelled_twice(field, count):
    return replace(field, objects=[*field.objects, *_with_other_labels(field).objects[:count]])


def test_a_box_given_twice_counts_once_and_a_lone_contradiction_loses_its_class():
    doubled, disputed = replace(dots.field(0), objects=dots.field(0).objects * 2), _labelled_twice(dots.field(1), 1)
    (first, second), (note,) = without_copies([doubled, disputed])
    assert first.objects == dots.field(0).objects
    assert [each.label for each in second.objects] == ["", *dots.USUAL[1:]]
    assert note.endswith("dead and live at 53, 43 in 1.png.")


def test_a_retired_name_is_not_given_again(model, tmp_path):
    (retired := tmp_path / "taught" / ASSAY.name / "retired").mkdir(parents=True)
    (retired / "lab.onnx").write_bytes(model.path.read_bytes())
    with pytest.raises(UsageError, match="once had a method 'lab'"):
        Shelf(ASSAY, DataFolder(tmp_path)).save("lab", model.path.read_bytes())


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ([dots.field(0, ["live"] * 12)], "only one class, live. Add at least 10 examples of another"),
        ([dots.field(0), dots.field(1)], "Add 4 more examples of budding: it has 6. Add 4 more examples of dead"),
        ([dots.field(0, labels=[""] * 12)], "No object has a class"),
        ([*map(_shuffled, range(6))], "labels contradict each other.* check the labels of both"),
        ([dots.field(0), _with_other_labels(dots.field(0))], "Keep the right one of 0.png and copy.png"),
        ([*map(dots.field, range(6)), _with_other_labels(dots.field(0))], "same picture comes with others"),
        ([_labelled_twice(dots.field(seed), 12) for seed in range(4)], "right one of dead and live at 53, 43 in 0.png"),
        ([dots.field(0, labels=["a/b"] * 12)], "a class's name has up to 40"),
    ],
)
def test_examples_that_cannot_teach_get_what_to_add_and_nothing_is_kept(tmp_path, fields, told):
    with pytest.raises(UsageError, match=told):
        taught(tmp_path / "data", fields)
    assert not (tmp_path / "data").exists()


@pytest.fixture
def spot_folder(tmp_path):
    """Squares and bars, which the assay takes all for spots."""
    (tmp_path / "images").mkdir()
    index, objects = ["image,split,group"], ["image,x,y,width,height,label"]
    for number in range(4):
        pixels = np.random.default_rng(number).integers(0, 30, (60, 260), np.uint8)
        for place in range(12):
            x, (height, label) = 10 + 20 * place, (30, "Long bar") if place % 3 else (10, "spot")
            pixels[15 : 15 + height, x : x + 10] += 200
            objects.append(f"{number}.png,{x},15,10,{height},{label}")
        cv2.imwrite(str(tmp_path / "images" / f"{number}.png"), pixels)
        index.append(f"{number}.png,{'train' if number else 'val'},g{number}")
    (tmp_path / "index.csv").write_text("\n".join(index))
    (tmp_path / "objects.csv").write_text("\n".join(objects))
    return tmp_path


def test_the_command_teaches_an_assay_of_another_package_that_declares_nothing_for_it(scopeside, spot_folder):
    using = "--data", spot_folder / "data"
    lines = scopeside("teach", "spots", spot_folder, "--name", "lab", *using, "--progress", "--json").stdout
    *steps, card = map(json.loads, lines.splitlines())
    assert {"step": "Measuring examples", "done": 3, "total": 3} in steps
    assert (card["passed"], card["finder"], card["groups"]) == (True, None, ["g1", "g2", "g3"])
    assert card["notes"][-1] == "Finding was not learnt. Spots has no network to teach."

    image, out = spot_folder / "images" / "0.png", spot_folder / "out"
    result = json.loads(scopeside("analyze", "spots", image, "--method", "lab", *using, "--json", "--out", out).stdout)
    assert (result["summary"]["count"], result["summary"]["class_long bar"]) == (12, 8)
    assert "class_long bar" in next(out.glob("*.csv")).read_text()
    assert (
        json.loads(scopeside("evaluate", "spots", spot_folder, "--method", "lab", *using, "--json").stdout)["f1"] == 1
    )


@pytest.mark.parametrize("index", ["image\n1.png\n2.png\n3.png", None])
def test_a_folder_cut_from_a_larger_set_teaches(scopeside, spot_folder, index):
    (spot_folder / "images" / "0.png").unlink()
    if index:
        (spot_folder / "index.csv").write_text(index)
    taught = scopeside("teach", "spots", spot_folder, "--name", "lab", "--data", spot_folder / "data", "--json")
    assert len(json.loads(taught.stdout)["learnt_from"]) == 3


def test_the_folder_may_say_what_its_class_counts_as(scopeside, spot_folder):
    header, *rows = (spot_folder / "objects.csv").read_text().splitlines()
    rows = [row + (",rod" if "bar" in row else ",") for row in rows]
    (spot_folder / "objects.csv").write_text("\n".join([f"{header},counts_as", *rows]))
    ended = scopeside("teach", "spots", spot_folder, "--name", "lab", "--data", spot_folder / "data")
    assert (ended.exit_code, "long bar cannot count as 'rod'" in " ".join(ended.stderr.split())) == (2, True)


@pytest.mark.parametrize(
    ("option", "told"),
    [
        ("--counts-as=long bar", "takes CLASS=LABEL"),
        ("--counts-as=bar=spot", "no example has the class 'bar'; they have long bar, spot"),
        ("--counts-as=long bar=rod", "cannot count as 'rod'; choose from spot"),
        ("--learn=finding", "no network to teach"),
    ],
)
def test_a_wrong_option_is_named(scopeside, spot_folder, option, told):
    ended = scopeside("teach", "spots", spot_folder, "--name", "lab", "--data", spot_folder / "data", option)
    assert (ended.exit_code, told in " ".join(ended.stderr.split())) == (2, True)
