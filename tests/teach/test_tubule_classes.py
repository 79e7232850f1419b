"""A lab's own classes of tubules, beside the stages or alone."""

import json

import numpy as np
import pytest

from appliance.assays.own_classes import report_of
from appliance.assays.testis.assay import TESTIS
from appliance.errors import UsageError
from appliance.pipeline.review import Relabel, Step
from appliance.simulation.testis import Look, draw_tubule
from appliance.teach.from_store import confirmed_examples
from tests.daemon.rig import running
from tests.teach import drawn
from tests.teach.test_command import UM_PER_PX, save

ODD = "late VIII"  # drawn tubules that look like this stage are the lab's class


def examples(stages, odd=4):
    gathered = drawn.examples(stages=stages)
    gathered.own = {"degenerate": None}
    for section in range(3):
        looks = [ODD] * odd + ["I-V", "VI", "IX-XII"] * 3
        found = drawn.findings(looks, 10 + section)
        for tubule, look in zip(found.objects, looks, strict=True):
            gathered.add_class(found, tubule, "degenerate" if look == ODD else TESTIS.staging.others, section, "")
    return gathered


def reported(model, found):
    return report_of(TESTIS, model.apply(found, TESTIS.staging), TESTIS.parse_settings({}), None)


def test_one_method_gives_the_labs_class_and_stages_the_other_tubules(tmp_path):
    model = drawn.taught(tmp_path, examples(["I-V", "VI", "IX-XII"]))
    report = reported(model, drawn.findings(["I-V", ODD, "IX-XII"], 99))
    assert [each.label for each in report.objects] == ["early", "degenerate", "late"]
    assert [report.summary[key] for key in ("class_degenerate", "staged", "unstaged")] == [1, 2, 1]
    assert reported(model, drawn.findings(["I-V"], 99)).summary["class_degenerate"] == 0
    assert reported(model, drawn.findings(["I-V", ODD], 99, shift=40)).summary["class_degenerate"] is None


def test_too_few_of_the_class_says_what_to_add(tmp_path):
    with pytest.raises(UsageError, match="Add 4 more examples of degenerate"):
        drawn.taught(tmp_path, examples([], odd=2))


def test_the_others_are_the_tubules_of_checked_fields(tmp_path):
    with running(tmp_path) as rig:
        rig.post("/assays/testis/classes", name="degenerate", counts_as="unstaged")
        for seed in range(2):
            field = drawn.store(rig, [ODD, "I-V", "VI"], seed)
            rig.station.fields.edit(field, 1, Relabel(kind="relabel", object_id=1, label="degenerate"), "Ada")
        rig.station.fields.edit(field, 2, Step(kind="check"), "Ada")
        with rig.station.reading() as db:
            found = confirmed_examples(db, TESTIS)
    assert found.own == {"degenerate": "unstaged"}
    assert [each.label for each in found.classed.usable()] == ["degenerate"] * 2 + ["other tubules"] * 2


def test_a_folders_label_that_is_no_stage_is_learnt_and_scored_as_a_class(scopeside, tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.teach.class_lesson.FEWEST_EXAMPLES", 4)
    rows = ["image,split,group,label,um_per_px"]
    for number, (stage, label) in enumerate([("I-V", "unstaged"), ("IX-XII", "Arrested")] * 5):
        save(tmp_path, f"{number}.png", draw_tubule(stage, UM_PER_PX, np.random.default_rng(number), Look()).pixels)
        rows.append(f"{number}.png,{'train' if number < 8 else 'val'},{number // 2},{label},{UM_PER_PX}")
    (tmp_path / "index.csv").write_text("\n".join(rows))
    told = scopeside("teach", "testis", tmp_path, "--name", "lab", "--data", tmp_path / "data")
    assert "arrested is a class of your own, and counts as unstaged." in told.stdout, told.output
    scores = scopeside("evaluate", "testis", tmp_path, "--method", "lab", "--data", tmp_path / "data", "--json")
    assert json.loads(scores.stdout)["class_accuracy"] == 1
