"""A lab's classes through the shipped assays, on a few real pictures."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.assays.registry import load_assay
from appliance.assays.teaching import Analysis
from appliance.evaluation.dataset import read_dataset
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser, pages_of_file
from appliance.store.data_folder import DataFolder
from appliance.teach import from_folder
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf, with_taught


@pytest.mark.parametrize(
    ("name", "dataset", "classes"),
    [("sperm", "sperm-hushem", ("normal", "tapered")), ("hep2", "hep2-i3a-cells", ("homogeneous", "centromere"))],
)
def test_cut_out_cells_get_the_labs_class_as_their_label(shared_data, tmp_path, monkeypatch, name, dataset, classes):
    assay, folder, every = load_assay(name), DataFolder(tmp_path), read_dataset(shared_data / dataset, "train")
    images = [each for label in classes for each in [one for one in every if one.label == label][:14]]
    monkeypatch.setattr(from_folder, "images_to_learn_from", lambda *_: images)
    fields = [replace(each, label=f"our {each.label}") for each in from_folder.fields_of_folder(assay, tmp_path)]
    Shelf(assay, folder).save("lab", learn(assay, Lesson(fields[1:-1])))
    analyser = Analyser(with_taught(assay, folder), "lab", {"crop": True})
    for field in (fields[0], fields[-1]):
        summary = analyser.analyse(field.frame(), "a.png").summary
        assert (summary["label"], summary[f"class_{field.label}"], summary.get("icap")) == (field.label, 1, None)
    assert analyser.analyse(Frame(np.full((70, 70), 9, np.uint8)), "blank.png").summary["label"] is None


def test_what_turns_out_to_be_a_nucleus_is_measured_and_a_leukocyte_is_not(shared_data):
    analyser = Analyser("chromatin")
    frame = next(pages_of_file(read_dataset(shared_data / "chromatin-isbi-fields", "val")[0].path)).frame
    result = analyser.analyse(frame, "a.png")
    found, give = result.findings, analyser.assay.classing.give
    number = next(each.id for each in result.objects if each.measures.get("granules"))
    without = give(Analysis(frame, analyser.settings, [], found), {number: ("leukocyte", 1)})
    assert not without.parts_mask[without.id_mask == number].any()
    assert analyser.assay.report(without, analyser.settings, None).summary["count"] == result.summary["count"] - 1
    again = give(Analysis(frame, analyser.settings, [], without), {number: ("nucleus", 1)})
    assert again.objects == found.objects
    assert np.array_equal(again.parts_mask, found.parts_mask) and np.array_equal(again.levels_mask, found.levels_mask)
